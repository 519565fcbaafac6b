"""Opens a review as a Python object, which does all that the page does."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from spacy.glossary import GLOSSARY
from spacy.language import Language
from spacy.util import is_package

from ..api.annotating import as_records
from ..api.building import PathLike, Recipe
from ..api.overrides import FEATURE_BASED
from ..config.components import PROPAGATION
from ..config.options import (
    BuildOptions,
    RecipeOptions,
    WorkerOptions,
    options_of,
    with_shared_options,
)
from ..corpus.fingerprint import fingerprint
from ..corpus.parsing import Resources
from ..errors import ConfigError, OutputError, TrainingError
from ..formats.files import REVIEW_MARKER, cannot_write
from ..formats.record import Record
from ..formats.sources import Reader, Source, describe
from ..labeling.claims import in_slots
from ..pipeline.candidates import RelationCandidates
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..util.words import count
from ..viz.plain_words import type_in_words
from .answering import Answering
from .background import Job
from .clusters import Clusters
from .documents import Documents
from .draft import Draft
from .entities import Entities
from .exploring import Exploring
from .exports import Exports
from .final_model import FinalModelTrainer
from .importing import import_answers
from .lapsed_decisions import describe_lapsed, lapsed_decisions
from .mentions import MentionEditor
from .migration import upgrade
from .pipelines import review_pipeline
from .recall import Recall
from .relations import RelationEditor
from .store import ANSWER, SKIP, VERDICT, Store
from .texts import Texts
from .trust import Trust
from .workspace import ANSWERED, TRAINING_KINDS, Workspace

LAPSED = "decisions that no longer apply, which the page lists"


class ReviewSession:
    """Opens a review project, or starts one. docs/review.md describes its attributes.

    Whatever changes the project returns `{"change": id}`, for `undo`, once that is on disk.

    project: the folder that holds the answers and the exports.
    import_answers: whether the relations that come with the input become answers (`--import`).
    wait: if false, a review that has a judge opens at once, and reads its corpus in the background.
    """

    @with_shared_options
    def __init__(
        self,
        source: Source,
        *,
        project: PathLike,
        import_answers: bool = False,
        wait: bool = True,
        **options: Unpack[BuildOptions],
    ) -> None:
        if options.get("rules") is not None:
            raise ConfigError("A review takes no file of rules. Add each with `explore.add_rule`.")
        self.project = Path(project).absolute()
        recipe = _with_full_paths(options_of(RecipeOptions, options))
        resources = Resources.of(options)
        reader, plan = Reader.of(options), Recipe(**recipe)
        self.skipped, learner = reader.skipped, plan.learner(FEATURE_BASED)
        items = list(reader.read(source))
        if not any(item.text.strip() for item in items):
            raise TrainingError("There is no text to review.", describe(source))
        with ExitStack() as stack:
            store = Store(_prepare_folder(self.project) / REVIEW_MARKER)
            stack.callback(store.close)
            template, exports_folder = self.project / ".draft", self.project / "exports"
            shutil.rmtree(template, ignore_errors=True)
            stack.callback(shutil.rmtree, template, ignore_errors=True)
            nlp = review_pipeline(plan, learner, items, resources, template)
            models_folder, seed = self.project / ".models", nlp.get_pipe_config(PROPAGATION)["seed"]
            upgrade(store, models_folder, exports_folder, RelationCandidates.of(nlp).schema, seed)
            texts = Texts(
                nlp, records := list(as_records(nlp, items)), store, resources, self.skipped
            )
            self._workspace = workspace = Workspace(nlp, texts, store)
            input_hash = _input_hash(nlp, texts, plan.merged({"seed": plan.seed}, learner))
            self.clusters = Clusters(workspace)
            workspace.reading = Job("Reading", partial(self._read_on, input_hash, resources))
            self._read_first(describe(source), wait or not components_of(nlp, RelationJudge))
            if texts.is_read:
                self.clusters.discover(input_hash, resources)
            self.draft = Draft(workspace, template, resources.cache)
            stack.callback(self.draft.close)
            self._take_labels(records, import_answers)
            self.mentions, self.relations = MentionEditor(workspace), RelationEditor(workspace)
            self.explore, self.entities = Exploring(workspace, self.clusters), Entities(workspace)
            self.teach = Answering(workspace, self.draft)
            stack.callback(self.teach.close)
            self.documents = Documents(workspace, self.teach, self.draft)
            training = {**recipe, "cache": resources.cache, **options_of(WorkerOptions, options)}
            models = FinalModelTrainer(workspace, models_folder, learner, training, input_hash)
            stack.callback(models.close)
            self.trust = trust = Trust(workspace, models, self.draft)
            self.recall = Recall(workspace, trust, self.draft)
            self.exports = Exports(workspace, trust, self.draft, exports_folder, learner, training)
            self.skipped[LAPSED] += len(lapsed_decisions(workspace))
            stack.callback(workspace.reading.close)
            stack.callback(texts.close)
            workspace.reading.start()
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop any training, and release the project's database."""
        self._closing.close()

    def undo(self, change: int) -> None:
        """Undo a change, or raise a ConflictError if a later one has built on it."""
        self._workspace.store.undo(change)
        self._workspace.announce()

    def lapsed(self) -> list[dict[str, Any]]:
        """List the decisions that are kept but no longer apply, each with its words and cause."""
        return [
            describe_lapsed(self._workspace, each) for each in lapsed_decisions(self._workspace)
        ]

    def status(self) -> dict[str, Any]:
        """Return the counts and the relations that every view of the page shows.

        "n_lapsed" counts the decisions that no longer apply, and "n_unused" the answers that the
        model is not trained on.
        """
        workspace, store = self._workspace, self._workspace.store
        catalog, last = workspace.catalog, self.teach.latest
        n_unused = workspace.cached("unused", store.revision(*TRAINING_KINDS), self._n_unused)
        types = {name: each.usual_types for name, each in workspace.arguments.items()}
        sentences = {name: in_slots(each.claim, each) for name, each in self.draft.schema.items()}
        return {
            "project": self.project.resolve().name,
            "n_documents": len(workspace.texts.corpus),
            "n_pairs": int(catalog.is_listed.sum()),
            "n_answers": len(store[ANSWER]),
            "n_unused": n_unused,
            "n_lapsed": len(lapsed_decisions(workspace)),
            "n_skipped": len(store[SKIP]),
            "n_audited": len(store[VERDICT]),
            "relations": [
                {**each, "types": types.get(name), "sentence": sentences.get(name)}
                for name, each in workspace.relations.items()
            ],
            "types": {
                name: GLOSSARY.get(name, "") for name, _ in workspace.type_counts.most_common()
            },
            "type_words": {name: type_in_words(name) for name in sorted(workspace.mention_types)},
            "read_share": workspace.texts.n_read / len(workspace.texts.records),
            "is_reading": workspace.reading.is_busy,
            "draft": self.draft.status(),
            "is_retraining": self.teach.is_retraining,
            "retraining_seconds": last.seconds,
        }

    def _read_first(self, where: str, is_all_wanted: bool) -> None:
        """Read what must be read before the page opens, or raise if there is no pair at all."""
        workspace, texts = self._workspace, self._workspace.texts
        texts.read(range(len(texts.records)) if is_all_wanted else ())
        texts.read_decided()
        while not (texts.is_read or workspace.catalog.is_learnable.any()):
            texts.read_more()
        _require_pairs(workspace, where)

    def _read_on(self, input_hash: str, resources: Resources) -> bool:
        """Read more of the corpus, and at last cluster it. Return whether there is more to do."""
        if (texts := self._workspace.texts).is_read:
            self.clusters.discover(input_hash, resources)
            return False
        texts.read_more()
        self._workspace.announce()
        return True

    def _take_labels(self, records: Sequence[Record], are_wanted: bool) -> None:
        if are_wanted:
            import_answers(self._workspace, records, self.skipped)
        for record in () if are_wanted else records:
            self.skipped.add("relations that came with the input", record.id, len(record.labels))

    def _n_unused(self) -> int:
        workspace = self._workspace
        n_answers, labels = len(workspace.store[ANSWER]), workspace.labels(workspace.catalog)
        return max(n_answers - sum(label.source == ANSWERED for label in labels), 0)


def _with_full_paths(recipe: dict[str, Any]) -> dict[str, Any]:
    """Return the recipe with absolute paths, as it is used again later and from other folders."""
    recipe = dict(recipe)
    for key in ("base", "config", "schema", "terms"):
        value = recipe.get(key)
        if not isinstance(value, str | os.PathLike) or not Path(value).exists():
            continue
        is_name = is_package(str(value)) if key == "base" else Path(value).is_dir()
        if not is_name:
            recipe[key] = Path(value).absolute()
    return recipe


def _prepare_folder(project: Path) -> Path:
    """Create the project's folder for this user alone, or refuse one that holds other files."""
    try:
        project.mkdir(0o700, parents=True, exist_ok=True)
        if not os.path.lexists(project / REVIEW_MARKER):
            if any(not entry.name.startswith(".") for entry in project.iterdir()):
                raise OutputError("This is neither empty nor a review. Name a new folder.", project)
            project.chmod(0o700)  # it will hold the corpus
    except OSError as error:
        raise cannot_write(error, project) from None
    return project


def _require_pairs(workspace: Workspace, where: str) -> None:
    if not (catalog := workspace.catalog).is_learnable.any():
        documents, mentions = len(workspace.texts.corpus), len(catalog.pairs.mentions)
        raise TrainingError(
            f"There is nothing to review: {count(documents, 'document')} with "
            f"{count(mentions, 'mention')}, and no two in one sentence. If your arguments are not "
            "names, try --mentions chunks or --terms.",
            where,
        )


def _input_hash(nlp: Language, texts: Texts, config: dict[str, Any]) -> str:
    """Return a hash of the pipeline, its config and the corpus."""
    digest = hashlib.sha256(fingerprint(nlp, (pipe for _, pipe in nlp.pipeline)))
    for part in (config, *(record.data for record in texts.corpus)):
        digest.update(json.dumps(part, default=str).encode())
    return digest.hexdigest()
