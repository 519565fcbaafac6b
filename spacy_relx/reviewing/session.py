"""Opens a review as a Python object, which does all that the page does."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, Unpack

from spacy.glossary import GLOSSARY
from spacy.language import Language
from spacy.tokens import Span
from spacy.util import is_package

from ..api.annotating import as_records
from ..api.building import PathLike, Recipe, add_component
from ..api.overrides import FEATURE_BASED
from ..config.components import CLUSTERER, FEATURIZER, PROPAGATION, RULER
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
from ..formats.sources import Reader, Source, describe
from ..pipeline.candidates import RelationCandidates
from ..util.words import count
from .answering import Answering
from .clusters import Clusters
from .exploring import Exploring
from .exports import Exports
from .final_model import FinalModelTrainer
from .lapsed_decisions import describe_lapsed, lapsed_decisions
from .mentions import MentionEditor
from .migration import upgrade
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
    """

    @with_shared_options
    def __init__(
        self,
        source: Source,
        *,
        project: PathLike,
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
        nlp = _pipeline(plan, learner)
        with ExitStack() as stack:
            store = Store(_prepare_folder(self.project) / REVIEW_MARKER)
            stack.callback(store.close)
            models_folder, exports_folder = self.project / ".models", self.project / "exports"
            seed = nlp.get_pipe_config(PROPAGATION)["seed"]
            upgrade(store, models_folder, exports_folder, RelationCandidates.of(nlp).schema, seed)
            texts = Texts(nlp, list(as_records(nlp, items)), store, resources, self.skipped)
            self._workspace = workspace = Workspace(nlp, texts, store)
            _require_pairs(workspace, describe(source))
            input_hash = _input_hash(nlp, texts, plan.merged({"seed": plan.seed}, learner))
            self.clusters = Clusters(workspace)
            self.clusters.discover(input_hash, resources)
            self.mentions, self.relations = MentionEditor(workspace), RelationEditor(workspace)
            self.explore, self.teach = Exploring(workspace, self.clusters), Answering(workspace)
            stack.callback(self.teach.close)
            training = {**recipe, "cache": resources.cache, **options_of(WorkerOptions, options)}
            models = FinalModelTrainer(workspace, models_folder, training, input_hash)
            stack.callback(models.close)
            self.trust = Trust(workspace, models)
            self.exports = Exports(workspace, self.trust, exports_folder, learner, training)
            self.skipped[LAPSED] += len(lapsed_decisions(workspace))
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
        self._workspace.changed.set()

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
                {**each, "types": types.get(name)} for name, each in workspace.relations.items()
            ],
            "types": workspace.cached(
                "types", catalog, lambda: _entity_types(catalog.pairs.mentions)
            ),
            "is_retraining": self.teach.is_retraining,
            "retraining_seconds": last.seconds,
        }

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


def _pipeline(plan: Recipe, learner: str) -> Language:
    """Build the review's own pipeline: the recipe's mentions, with the default components.

    The learner and the features that the recipe chooses may be slow, so only the final model has
    them.
    """
    nlp = plan.build(learner)
    for name in (learner, FEATURIZER):
        nlp.remove_pipe(name)
    blocks = Recipe(optimize=plan.optimize).merged({}, PROPAGATION)["components"]
    for name in (RULER, FEATURIZER, CLUSTERER, PROPAGATION):
        seed = {"seed": plan.seed} if plan.seed is not None and "seed" in blocks[name] else {}
        add_component(nlp, name, {**blocks[name], **seed})
    return nlp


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
    if not (catalog := workspace.catalog).is_listed.any():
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


def _entity_types(mentions: Iterable[Span]) -> dict[str, str]:
    """Return the mentions' types, the commonest first, each with spaCy's explanation of it."""
    counts = Counter(span.label_ for span in mentions)
    return {name: GLOSSARY.get(name, "") for name, _ in counts.most_common()}
