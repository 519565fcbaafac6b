"""Drafts the facts from a sentence for each relation, by a judge that the answers correct."""

import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..doc.schema import RelationType, Schema
from ..errors import ConfigError, InputError
from ..formats.settings import read_schema
from ..labeling.claims import in_slots
from ..labeling.events import with_plans
from ..labeling.questions import EVERYDAY_SCHEMA
from ..mentions.numbers import NUMERIC_TYPES
from ..pipeline.candidates import RelationCandidates
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..util.words import words_of
from .audit import Prediction, distinct
from .cards import card
from .draft_claims import Judging
from .draft_questions import DraftChooser
from .draft_scores import DraftScores, score_claims
from .final_model import FinalModel, in_audit_order
from .fixed_terms import terms_with_fixes
from .store import RELATION, SETTING
from .wording import relation_type, stored_relation
from .workspace import NO_JUDGE, TRAINING_KINDS, Workspace

PAGE_SIZE = 30


class Draft:
    """Adds relations by their sentences, and lists what is found. This is `ReviewSession.draft`.

    While any relation has a sentence, the draft is also the review's final model.

    template: the folder of the review's pipeline, as it was before it read the corpus.
    """

    def __init__(self, workspace: Workspace, template: Path, uses_cache: bool) -> None:
        self._workspace, self._store, self._template = workspace, workspace.store, template
        self.is_possible = bool(judges := components_of(workspace.nlp, RelationJudge))
        if self.is_possible:
            self._judge = judges[0]
            self._judging = Judging(workspace, self._judge, lambda: self.schema, uses_cache)
            self._take_over(self._judge.candidates.schema)
            workspace.listeners.append(self._judging.job.wake)
            self._judging.job.start()

    @property
    def is_in_use(self) -> bool:
        """Return whether the judge finds the facts, and not a trained learner."""
        relations = self._workspace.relations.values()
        return self.is_possible and any("wording" in each for each in relations)

    @property
    def progress(self) -> tuple[int, int]:
        """Return a value that changes whenever more has been read or judged."""
        return self._workspace.texts.n_read, self._judging.n_reports if self.is_possible else 0

    @property
    def schema(self) -> Schema:
        """Return the relations that the judge looks for, each with its claim and its types."""
        revision = self._store.revision(*TRAINING_KINDS)
        return self._workspace.cached("draft's schema", revision, self._schema)

    def add(self, sentence: str) -> dict[str, Any]:
        """Add a relation, from a sentence such as "acquired: [organization] bought [organization]".

        The result has its `name`.
        """
        name, relation = self._workspace.read_sentence(sentence)
        return {**self._add({name: relation}), "name": self._workspace.relation_named(name)}

    def builtin(self) -> list[dict[str, Any]]:
        """List the built-in relations whose types the pipeline has, each with its sentence."""
        relations = self._builtin().items()
        return [{"name": name, "sentence": in_slots(each.claim, each)} for name, each in relations]

    def add_builtin(self, names: list[str]) -> dict[str, Any]:
        """Add some of the built-in relations."""
        builtin = self._builtin()
        if not names or not builtin.keys() >= set(names):
            raise InputError(f"Choose one or more of the built-in relations: {', '.join(builtin)}.")
        if not self.is_possible:
            raise ConfigError(NO_JUDGE)
        with self._workspace.parsing:
            chosen = with_plans(
                Schema({name: builtin[name] for name in names}), self._workspace.nlp
            )
        return self._add(chosen)

    def facts(self, relation: str | None = None, start: int = 0) -> dict[str, Any]:
        """Return the `counts` of facts found so far by relation, and a page of `hits`, best first.

        A fact counts once in each document.
        """
        if not self.is_in_use:
            return {"counts": {}, "total": 0, "hits": []}
        scored = self.scores()
        found = self._workspace.cached(
            "drafted facts", scored, partial(self._best_passages, scored)
        )
        own = [each for each in found if relation in (None, each.claim.label)]
        hits = [
            {
                **card(self._workspace, pair, forward, guess=label),
                "score": score,
                "modality": modality,
            }
            for (pair, label, forward), score, modality in own[start : start + PAGE_SIZE]
        ]
        counts = Counter(each.claim.label for each in found)
        return {"counts": counts, "total": len(own), "hits": hits}

    def predictions(self) -> list[Prediction]:
        """Return all that has been found so far."""
        scored = self.scores() if self.is_in_use else None
        return distinct(self._predictions(scored, scored.best_first)) if scored else []

    def status(self) -> dict[str, Any] | None:
        """Say how far the judge has got, or return None if the review has no judge."""
        if not self.is_possible:
            return None
        pending = self._judging.latest.is_pending if self._judging.latest else np.zeros(0, bool)
        return {
            "is_in_use": self.is_in_use,
            "is_judging": self.is_in_use and self._judging.job.is_busy,
            "n_claims": len(pending),
            "n_judged": int((~pending).sum()),
            "error": self._workspace.reading.error or self._judging.job.error,
        }

    def wait(self) -> None:
        """Wait until the whole corpus is read, and the judge has read every claim."""
        self._workspace.wait_until_read()
        if self.is_possible:
            self._judging.job.wait_until(self.is_ready)

    def raise_failure(self) -> None:
        """Raise if the reading or the judging has stopped with an error."""
        self._workspace.reading.raise_failure()
        if self.is_possible:
            self._judging.job.raise_failure()

    def close(self) -> None:
        if self.is_possible:
            self._judging.job.close()

    def scores(self) -> DraftScores:
        """Return the scores of the claims that have been read, by the answers as they stand."""
        revision = self._store.revision(*TRAINING_KINDS), self._judging.n_reports
        table = self._judging.table
        return self._workspace.cached(
            "draft's scores", (table, revision), partial(score_claims, self._workspace, table)
        )

    def has_judged(self, row: int) -> bool:
        """Return False if the draft takes a pair's entities to be too far apart to be related."""
        if not self.is_in_use:
            return True
        table = self._judging.table
        return bool(table.is_close[table.pool_of_row == table.pool_of_row[row]].any())

    def chooser(self) -> DraftChooser:
        return DraftChooser(self._workspace, self._judge, self.scores())

    def is_ready(self) -> bool:
        """Return whether `current` would return at once."""
        self.raise_failure()
        is_judged = not (self.is_in_use and self.scores().is_pending.any())
        return self._workspace.texts.is_read and is_judged

    def current(self) -> FinalModel:
        """Return the draft of the whole corpus as the final model, and wait for it if need be."""
        self.wait()
        scored = self.scores()
        return self._workspace.cached("draft's model", scored, partial(self._as_model, scored))

    def _take_over(self, schema: Schema) -> None:
        """Store the relations that the pipeline came with, where they differ from the last start's.

        So an edit to the schema's file takes effect, and so does one on the page.
        """
        given = {
            name: stored_relation(replace(relation, claim=self._judge.claim(name)))
            for name, relation in schema.items()
        }
        last = self._store.value(SETTING, "schema") or {}
        if changed := {(RELATION, k): v for k, v in given.items() if v != last.get(k)}:
            self._workspace.write({**changed, (SETTING, "schema"): given})

    def _builtin(self) -> dict[str, RelationType]:
        known = self._workspace.mention_types
        everyday = read_schema(EVERYDAY_SCHEMA).items()
        return {name: each for name, each in everyday if known >= {*each.head, *each.tail}}

    def _add(self, schema: Mapping[str, RelationType]) -> dict[str, Any]:
        workspace = self._workspace
        with self._store.lock:
            values = {workspace.relation_named(name): each for name, each in schema.items()}
            if taken := [name for name in values if "wording" in workspace.relations.get(name, {})]:
                raise InputError(f"There is a relation {taken[0]!r} already.")
            return workspace.write({(RELATION, k): stored_relation(v) for k, v in values.items()})

    def _schema(self) -> Schema:
        if not self.is_in_use:
            return Schema()
        relations = self._workspace.relations.items()
        schema = Schema({name: self._with_claim(name, relation_type(r)) for name, r in relations})
        self._judge.candidates.schema = schema  # the qualifier reads its roles there
        return schema

    def _with_claim(self, name: str, relation: RelationType) -> RelationType:
        """Give a relation that has no sentence a claim from its name, and its examples' types."""
        if relation.claim:
            return relation
        workspace = self._workspace
        seen = workspace.arguments[name].types if name in workspace.arguments else {}
        named = sorted(workspace.mention_types - NUMERIC_TYPES)
        head, tail = (tuple(sorted({types[n] for types in seen}) or named) for n in (0, 1))
        claim = workspace.cached(f"claim of {name}", None, partial(self._claim_from, name))
        return replace(relation, head=head, tail=tail, claim=claim)

    def _claim_from(self, name: str) -> str:
        if not any(word.isalpha() and len(word) > 1 for word in words_of(name).split()):
            return "{head} is related to {tail}."
        with self._workspace.parsing:
            return self._judge.claim(name)

    def _predictions(self, scored: DraftScores, numbers: np.ndarray) -> list[Prediction]:
        """Return what the pipeline would report of some claims."""
        numbers = numbers[scored.scores[numbers] >= scored.threshold]
        claims = zip(numbers.tolist(), scored.scores[numbers].tolist(), strict=True)
        return [each for claim in claims for each in scored.table.reported(self._judge, *claim)]

    def _best_passages(self, scored: DraftScores) -> list[Prediction]:
        numbers = scored.best_first
        firsts = np.sort(np.unique(scored.table.facts[numbers], return_index=True)[1])
        return distinct(self._predictions(scored, numbers[firsts]))

    def _as_model(self, scored: DraftScores) -> FinalModel:
        table, numbers = scored.table, scored.best_first
        is_taught, answers = scored.is_taught[numbers], set(self._workspace.answers())
        # An accepted claim is in the table whatever its score, with the modality that it had.
        accepted = (
            n for n in np.flatnonzero(scored.is_right).tolist() if table.claim(n) in answers
        )
        taught = [each for number in accepted for each in table.reported(self._judge, number, 1.0)]
        others = distinct(self._predictions(scored, numbers[~is_taught]))
        return FinalModel(
            partial(self._save, scored),
            scored.threshold,
            in_audit_order(self._workspace, others, by_relation=True),
            taught=distinct([*taught, *self._predictions(scored, numbers[is_taught])]),
        )

    def _save(self, scored: DraftScores, folder: Path, threshold: float) -> None:
        """Write the template into a folder, with the relations, the fixed names and the scores."""
        shutil.copytree(self._template, folder, dirs_exist_ok=True)
        nlp, used = self._workspace.nlp, self._judge.candidates
        terms = terms_with_fixes(self._workspace)
        candidates = RelationCandidates(nlp, used.name, used.settings)
        candidates.state = replace(used.state, schema=dict(scored.table.schema), terms=terms)
        judge = RelationJudge(nlp, self._judge.name, self._judge.settings)
        judge.state, judge.threshold = scored.calibration, threshold
        for component in (candidates, judge):
            component.to_disk(folder / component.name)
