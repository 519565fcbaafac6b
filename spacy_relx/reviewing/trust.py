"""Audits the final model, and applies the threshold that follows from the audit."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import compress
from typing import Any

from ..aggregation.table import FactTable
from ..api.facts import facts
from ..errors import ConflictError, InputError
from .advice import advice_on
from .aliases import alias_rows
from .audit import (
    MIN_CHECKED,
    Audit,
    Cutoff,
    Prediction,
    ThresholdChoice,
    choose_threshold,
    read_verdicts,
)
from .cards import card
from .draft import Draft
from .final_model import FinalModel, FinalModelTrainer
from .learning_curve import answered_pairs, learning_curve
from .pair_ids import PairClaim, PairId
from .records import reviewed_records
from .selection import candidate_pair
from .store import ALIAS, ANSWER, SETTING, THRESHOLD, VERDICT, EntryKey
from .workspace import TRAINING_KINDS, Workspace

PAGE_SIZE = 30


class Trust:
    """Measures the final model's precision by the user's verdicts. This is `ReviewSession.trust`.

    Whatever needs the model waits until it is trained on all the answers.
    """

    def __init__(self, workspace: Workspace, trainer: FinalModelTrainer, draft: Draft) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._trainer, self._draft = trainer, draft

    @property
    def model(self) -> FinalModel:
        """Return the final model, once it is trained on the answers as they stand."""
        return self._models.current()

    def report(self, wait: bool = True) -> dict[str, Any]:
        """Return the precision of the predictions on unanswered pairs, and the threshold.

        "n_kept" counts the verdicts that are about a present prediction. "advice" has the lowest
        threshold that is within reach, and about how many more verdicts it needs.

        wait: if false, return `{"is_training": True}` at once while the model is being trained.
        """
        if not (wait or self._models.is_ready()):
            return {"is_training": True}
        model = self.model
        audit, target = self._audit(model), self._store.value(SETTING, "target")
        choice = self._choice(model)
        return {
            "is_training": False,
            "warnings": list(advice_on(self._workspace, model)),
            "log": model.log,
            "least_checked": MIN_CHECKED,
            "all": asdict(audit.estimate),
            "n_verdicts": len(read_verdicts(self._store.entries)),
            "n_kept": audit.n_judged,
            "n_waiting": audit.n_judged - audit.estimate.n_checked,
            "relations": {
                name: asdict(audit.among(name).estimate) for name in self._workspace.relations
            },
            "n_facts": self._n_facts(model, model.threshold),
            "target": target,
            "threshold": choice.threshold,
            "advice": self._advice_data(model, audit, target, choice) if target else None,
            "sure": self._cutoff_data(model, choice.confirmed),
            "likely": self._cutoff_data(model, choice.likely),
            "kept": self._kept_threshold_data(model, choice),
        }

    def question(self, label: str | None = None, threshold: float = 0.0) -> dict[str, Any] | None:
        """Return the next prediction to check, or None if all are checked.

        It has no score, which would sway the verdict.

        label, threshold: audit only this relation, or only the predictions that reach this score.
        """
        if not (prediction := self._audit(self.model).among(label, threshold).next):
            return None
        pair_id, guess, forward = prediction.claim
        shown = card(self._workspace, pair_id, forward, is_long=True, guess=guess)
        return {**shown, "modality": prediction.modality}

    def judge(self, pair: str, label: str, forward: bool, is_right: bool) -> dict[str, Any]:
        """Record whether a prediction is right. A verdict is never trained on."""
        with self._store.lock:
            verdict = self.verdict_on(pair, label, forward, is_right)
            return self._workspace.write(self.with_verdict(PairId.parse(pair), verdict))

    def verdicts(self, start: int = 0) -> dict[str, Any]:
        """Return the `total` number of verdicts, and a page of `hits`, the newest first."""
        texts, entries = (
            self._workspace.texts,
            sorted(self._store[VERDICT].items(), key=lambda e: -e[1].version),
        )
        listed = [
            (pair_id, version, verdict)
            for subject, (version, own) in entries
            if (pair_id := PairId.parse(subject)).digest in texts.indices
            for verdict in own
        ]
        hits = [
            card(self._workspace, pair_id, verdict["forward"], guess=verdict["label"])
            | {"is_right": verdict["is_right"], "version": version}
            for pair_id, version, verdict in listed[start : start + PAGE_SIZE]
        ]
        return {"total": len(listed), "hits": hits}

    def correct(
        self, pair: str, label: str, forward: bool, is_right: bool | None, version: int
    ) -> dict[str, Any]:
        """Change a verdict, or with None take it back.

        version: that of the pair's verdicts, as the caller read them.
        """
        key = VERDICT, str(PairId.parse(pair))
        with self._store.lock:
            self._store.require({key: version})
            stored = self._store.value(*key) or []
            own = [each for each in stored if (each["label"], each["forward"]) == (label, forward)]
            if not own:
                raise InputError(f"This pair has no verdict on {label!r}.")
            now = [] if is_right is None else [{**own[-1], "is_right": is_right}]
            return self._workspace.write(
                {key: [*(v for v in stored if v not in own), *now] or None}
            )

    def verdict_on(self, pair: str, label: str, forward: bool, is_right: bool) -> dict[str, Any]:
        """Return a verdict on a candidate pair, as the database holds it."""
        selection = candidate_pair(self._workspace, pair, forward)
        return {**selection.decision(self._workspace.relation_named(label)), "is_right": is_right}

    def with_verdict(
        self, pair_id: PairId, verdict: dict[str, Any], unwritten: Mapping[EntryKey, Any] = {}
    ) -> dict[EntryKey, Any]:
        """Return the entry that adds a verdict to a pair's others, or raise a ConflictError.

        unwritten: other entries of the same change.
        """
        key, claim = (
            (VERDICT, str(pair_id)),
            PairClaim(pair_id, verdict["label"], verdict["forward"]),
        )
        if str(pair_id) in self._store[ANSWER] or claim in self._verdicts():
            raise ConflictError("This was answered already, in Teach or perhaps in another tab.")
        return {key: [*(unwritten.get(key) or self._store.value(*key) or ()), verdict]}

    def existing(self, label: str) -> str:
        """Return a relation's name as it is spelled, or raise if there is no such relation."""
        if (name := self._workspace.relation_named(label)) not in self._workspace.relations:
            raise InputError(f"There is no relation {name!r}.")
        return name

    def set_target(self, precision: float | None) -> dict[str, Any]:
        """Ask that at least this share of the predictions be right. None removes the target."""
        if precision is not None and not 0 < precision <= 1:
            raise InputError(f"The precision must be above 0 and at most 1, not {precision}.")
        return self._workspace.write({(SETTING, "target"): precision})

    def threshold(self, model: FinalModel) -> float:
        """Return the threshold that the facts and the exported pipeline get."""
        return self._choice(model).threshold

    def facts(self, model: FinalModel, threshold: float, **options: Any) -> FactTable:
        """Return the facts that reach a threshold, corrected by the user's answers and verdicts.

        options: those of `spacy_relx.facts`.
        """
        records = reviewed_records(
            self._workspace, [*self._unanswered(model), *model.taught], threshold
        )
        return facts(records, aliases=alias_rows(self._store.entries) or None, **options)

    def reported(self, model: FinalModel, with_taught: bool = False) -> list[Prediction]:
        """Return the predictions that reach the threshold in force."""
        threshold, taught = self.threshold(model), model.taught if with_taught else ()
        return [each for each in (*self._unanswered(model), *taught) if each.score >= threshold]

    def curve(self) -> dict[str, Any]:
        """Return the learning curve of the draft, or else of the active learner."""
        workspace, draft = self._workspace, self._draft
        if draft.is_in_use:
            scored = draft.scores()
            return workspace.cached("curve", scored, lambda: learning_curve(scored.labeled_items()))
        revision = self._store.revision(*TRAINING_KINDS)
        return workspace.cached(
            "curve", revision, lambda: learning_curve(answered_pairs(workspace))
        )

    @property
    def _models(self) -> Draft | FinalModelTrainer:
        return self._draft if self._draft.is_in_use else self._trainer

    def _advice_data(
        self, model: FinalModel, audit: Audit, target: float, choice: ThresholdChoice
    ) -> dict[str, Any] | None:
        if not (advice := audit.advice(target, choice.threshold if choice.stored else None)):
            return None
        threshold = max(advice[0], model.threshold)
        n_facts = self._n_facts(model, threshold)
        return {"threshold": threshold, "n_needed": advice[1], "n_facts": n_facts}

    def _choice(self, model: FinalModel) -> ThresholdChoice:
        """Choose the threshold for the target, and remember it for the models to come."""
        store = self._store
        with store.lock:
            if not (target := store.value(SETTING, "target")):
                return ThresholdChoice(model.threshold)
            key = THRESHOLD, str(target)
            earlier = store.value(*key)
            choice = choose_threshold(self._audit(model), target, model.threshold, earlier)
            if choice.stored != earlier:
                store.write({key: choice.stored})
        return choice

    def _kept_threshold_data(
        self, model: FinalModel, choice: ThresholdChoice
    ) -> dict[str, Any] | None:
        """Return the earlier threshold for the page, if it is the one in force."""
        if not (choice.is_kept and choice.stored):
            return None
        return {**choice.stored, "n_facts": self._n_facts(model, choice.threshold)}

    def _audit(self, model: FinalModel) -> Audit:
        return Audit(self._unanswered(model), self._verdicts())

    def _unanswered(self, model: FinalModel) -> list[Prediction]:
        answered = {claim.pair_id for claim in self._workspace.answers()}
        catalog, pairs = self._workspace.catalog, (each.claim.pair_id for each in model.predictions)
        is_open = (pair in catalog and pair not in answered for pair in pairs)
        return list(compress(model.predictions, is_open))

    def _verdicts(self) -> dict[PairClaim, bool]:
        return read_verdicts(self._store.entries, self._workspace.schema.symmetric)

    def _n_facts(self, model: FinalModel, threshold: float) -> int:
        revision = model, self._store.revision(*TRAINING_KINDS, VERDICT, ALIAS)
        counts = self._workspace.cached("numbers of facts", revision, dict[float, int])
        if threshold not in counts:
            counts[threshold] = len(self.facts(model, threshold))
        return counts[threshold]

    def _cutoff_data(self, model: FinalModel, cutoff: Cutoff | None) -> dict[str, Any] | None:
        if cutoff is None:
            return None
        threshold = max(cutoff.threshold, model.threshold)
        return {
            "threshold": threshold,
            "n_facts": self._n_facts(model, threshold),
            **asdict(cutoff.estimate),
        }
