"""Audits the final model, and applies the threshold that follows from the audit."""

from dataclasses import asdict
from typing import Any

from ..aggregation.table import FactTable
from ..api.facts import facts
from ..errors import ConflictError, InputError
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
from .final_model import FinalModel, FinalModelTrainer
from .learning_curve import learning_curve
from .pair_ids import PairClaim
from .records import reviewed_records
from .store import ANSWER, SETTING, THRESHOLD, VERDICT
from .workspace import TRAINING_KINDS, Workspace


class Trust:
    """Measures the final model's precision by the user's verdicts. This is `ReviewSession.trust`.

    Whatever needs the model waits until it is trained on all the answers.
    """

    def __init__(self, workspace: Workspace, models: FinalModelTrainer) -> None:
        self._workspace, self._store, self._models = workspace, workspace.store, models

    @property
    def model(self) -> FinalModel:
        """Return the final model, once it is trained on the answers as they stand."""
        return self._models.current()

    def report(self, wait: bool = True) -> dict[str, Any]:
        """Return the precision of the predictions on unanswered pairs, and the threshold.

        wait: if false, return `{"is_training": True}` at once while the model is being trained.
        """
        if not (wait or self._models.is_ready()):
            return {"is_training": True}
        model = self.model
        audit, target = self._audit(model), self._store.value(SETTING, "target")
        choice = self._choice(model)
        strictest = max([model.threshold, *audit.thresholds])
        return {
            "is_training": False,
            "warnings": model.warnings,
            "least_checked": MIN_CHECKED,
            "all": asdict(audit.estimate),
            "n_waiting": audit.n_judged - audit.estimate.n_checked,
            "relations": {
                name: asdict(audit.among(name).estimate) for name in self._workspace.relations
            },
            "n_facts": self._n_facts(model, model.threshold),
            "target": target,
            "threshold": choice.threshold,
            "strictest": {"threshold": strictest},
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
        shown = card(self._workspace, pair_id, forward, is_long=True)
        return {**shown, "guess": guess, "modality": prediction.modality}

    def judge(self, pair: str, label: str, forward: bool, is_right: bool) -> dict[str, Any]:
        """Record whether a prediction is right. A verdict is never trained on."""
        with self._store.lock:
            pair_id, *spans = self._workspace.pair(pair)
            claim = PairClaim(pair_id, self._workspace.relation_named(label), forward)
            types = [span.label_ for span in spans]
            verdict = {
                "label": claim.label,
                "forward": forward,
                "is_right": is_right,
                "types": types,
            }
            if str(pair_id) in self._store[ANSWER] or claim in self._verdicts():
                raise ConflictError("This was answered in the meantime, perhaps in another tab.")
            verdicts = [*(self._store.value(VERDICT, str(pair_id)) or ()), verdict]
            return self._workspace.write({(VERDICT, str(pair_id)): verdicts})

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
        predictions = [each for each in self._unanswered(model) if each.score >= threshold]
        return facts(reviewed_records(self._workspace, predictions), **options)

    def curve(self) -> dict[str, Any]:
        """Return the learning curve of the active learner."""
        revision = self._store.revision(*TRAINING_KINDS)
        return self._workspace.cached("curve", revision, lambda: learning_curve(self._workspace))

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
        return [each for each in model.predictions if each.claim.pair_id not in answered]

    def _verdicts(self) -> dict[PairClaim, bool]:
        return read_verdicts(self._store.entries, self._workspace.schema.symmetric)

    def _n_facts(self, model: FinalModel, threshold: float) -> int:
        return len(self.facts(model, threshold))

    def _cutoff_data(self, model: FinalModel, cutoff: Cutoff | None) -> dict[str, Any] | None:
        if cutoff is None:
            return None
        threshold = max(cutoff.threshold, model.threshold)
        return {
            "threshold": threshold,
            "n_facts": self._n_facts(model, threshold),
            **asdict(cutoff.estimate),
        }
