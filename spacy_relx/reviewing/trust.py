"""Trusting: the audit of the current model, and the threshold that follows from it."""

from dataclasses import asdict
from typing import Any

from ..aggregation.table import FactTable
from ..api.facts import facts
from ..errors import ConflictError, InputError
from .audit import LEAST_FOR_GUESS, Audit, Cut, Finding
from .cards import card
from .curve import learning_curve
from .models import Model, Models
from .places import Claim, Place
from .records import reviewed_records
from .store import ANSWER, SETTING, VERDICT
from .workspace import TEACHING, Workspace


class Trust:
    """Its methods wait until the model has learned all the answers; only `report` need not."""

    def __init__(self, workspace: Workspace, models: Models) -> None:
        self._workspace, self._store, self._models = workspace, workspace.store, models

    @property
    def model(self) -> Model:
        return self._models.current()

    def report(self, wait: bool = True) -> dict[str, Any]:
        """The precision of what the model finds and nobody has answered, and the threshold."""
        if not (wait or self._models.is_ready()):
            return {"is_training": True}
        model = self.model
        audit, target = self._audit(model), self._store.value(SETTING, "target")
        sure, likely = audit.cuts(target) if target else (None, None)
        strictest = max([model.threshold, *audit.thresholds])
        return {
            "is_training": False,
            "warnings": model.warnings,
            "least_checked": LEAST_FOR_GUESS,
            "all": asdict(audit.estimate),
            "relations": {
                name: asdict(audit.among(name).estimate) for name in self._workspace.relations
            },
            "n_facts": self._n_facts(model, model.threshold),
            "target": target,
            "threshold": self.threshold(model),
            "strictest": {"threshold": strictest},
            "sure": self._described(model, sure),
            "likely": self._described(model, likely),
        }

    def question(self, label: str | None = None, threshold: float = 0.0) -> dict[str, Any] | None:
        """The next finding to check: of all, of one relation, or of those that reach a score.

        It shows no score, which would sway the verdict.
        """
        if not (finding := self._audit(self.model).among(label, threshold).next):
            return None
        place, guess, forward = finding.claim
        shown = card(self._workspace, place, forward, is_long=True)
        return {**shown, "guess": guess, "modality": finding.modality}

    def judge(self, pair: str, label: str, forward: bool, is_right: bool) -> dict[str, Any]:
        """A verdict is never trained on."""
        with self._store.lock:
            place = self._workspace.pair(pair)[0]
            claim = Claim(place, self._workspace.relation_named(label), forward)
            verdict = {"label": claim.label, "forward": forward, "is_right": is_right}
            if str(place) in self._store[ANSWER] or claim in self._verdicts():
                raise ConflictError("This was answered in the meantime, perhaps in another tab.")
            verdicts = [*(self._store.value(VERDICT, str(place)) or ()), verdict]
            return self._workspace.write({(VERDICT, str(place)): verdicts}, digest=place.digest)

    def set_target(self, precision: float | None) -> dict[str, Any]:
        """Ask that at least this share of the findings be right."""
        if precision is not None and not 0 < precision <= 1:
            raise InputError(f"The share of right facts is above 0 and at most 1, not {precision}.")
        return self._workspace.write({(SETTING, "target"): precision})

    def threshold(self, model: Model) -> float:
        """That which surely meets the target, or else seems to, or else the model's own."""
        target = self._store.value(SETTING, "target")
        sure, likely = self._audit(model).cuts(target) if target else (None, None)
        cut = sure or likely
        return max(model.threshold, cut.threshold if cut else 0)

    def facts(self, model: Model, threshold: float, **options: Any) -> FactTable:
        findings = [each for each in self._unanswered(model) if each.score >= threshold]
        return facts(reviewed_records(self._workspace, findings, self._verdicts()), **options)

    def curve(self) -> dict[str, Any]:
        revision = self._store.revision(*TEACHING)
        return self._workspace.kept("curve", revision, lambda _: learning_curve(self._workspace))

    def _audit(self, model: Model) -> Audit:
        return Audit(self._unanswered(model), self._verdicts())

    def _unanswered(self, model: Model) -> list[Finding]:
        answered = {claim.place for claim in self._workspace.answers()}
        return [each for each in model.findings if each.claim.place not in answered]

    def _verdicts(self) -> dict[Claim, bool]:
        return {
            Claim(Place.read(subject), each["label"], each["forward"]): each["is_right"]
            for subject, (_, verdicts) in self._store[VERDICT].items()
            for each in verdicts
        }

    def _n_facts(self, model: Model, threshold: float) -> int:
        return len(self.facts(model, threshold))

    def _described(self, model: Model, cut: Cut | None) -> dict[str, Any] | None:
        if cut is None:
            return None
        threshold = max(cut.threshold, model.threshold)
        return {
            "threshold": threshold,
            "n_facts": self._n_facts(model, threshold),
            **asdict(cut.estimate),
        }
