"""Trusting: the audit of the current model, and the threshold that follows from it."""

from dataclasses import asdict
from typing import Any

from ..aggregation.table import FactTable
from ..api.facts import facts
from ..errors import ConflictError, InputError
from .audit import LEAST_FOR_GUESS, Audit, Cut, Finding, read_verdicts
from .cards import card
from .curve import learning_curve
from .models import Model, Models
from .places import Claim
from .records import reviewed_records
from .store import ANSWER, SETTING, THRESHOLD, VERDICT
from .thresholds import Choice, choose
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
        choice = self._choice(model)
        strictest = max([model.threshold, *audit.thresholds])
        return {
            "is_training": False,
            "warnings": model.warnings,
            "least_checked": LEAST_FOR_GUESS,
            "all": asdict(audit.estimate),
            "n_waiting": audit.n_judged - audit.estimate.n_checked,
            "relations": {
                name: asdict(audit.among(name).estimate) for name in self._workspace.relations
            },
            "n_facts": self._n_facts(model, model.threshold),
            "target": target,
            "threshold": choice.threshold,
            "strictest": {"threshold": strictest},
            "sure": self._described(model, choice.sure),
            "likely": self._described(model, choice.likely),
            "kept": self._kept(model, choice),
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
            place, *spans = self._workspace.pair(pair)
            claim = Claim(place, self._workspace.relation_named(label), forward)
            types = [span.label_ for span in spans]
            verdict = {
                "label": claim.label,
                "forward": forward,
                "is_right": is_right,
                "types": types,
            }
            if str(place) in self._store[ANSWER] or claim in self._verdicts():
                raise ConflictError("This was answered in the meantime, perhaps in another tab.")
            verdicts = [*(self._store.value(VERDICT, str(place)) or ()), verdict]
            return self._workspace.write({(VERDICT, str(place)): verdicts})

    def set_target(self, precision: float | None) -> dict[str, Any]:
        """Ask that at least this share of the findings be right."""
        if precision is not None and not 0 < precision <= 1:
            raise InputError(f"The share of right facts is above 0 and at most 1, not {precision}.")
        return self._workspace.write({(SETTING, "target"): precision})

    def threshold(self, model: Model) -> float:
        """Return the threshold that the facts and the exported pipeline get."""
        return self._choice(model).threshold

    def facts(self, model: Model, threshold: float, **options: Any) -> FactTable:
        findings = [each for each in self._unanswered(model) if each.score >= threshold]
        return facts(reviewed_records(self._workspace, findings), **options)

    def curve(self) -> dict[str, Any]:
        revision = self._store.revision(*TEACHING)
        return self._workspace.kept("curve", revision, lambda _: learning_curve(self._workspace))

    def _choice(self, model: Model) -> Choice:
        """Choose the threshold for the target, and remember it for the models to come."""
        store = self._store
        with store.lock:
            if not (target := store.value(SETTING, "target")):
                return Choice(model.threshold)
            earlier = store.value(*(key := (THRESHOLD, str(target))))
            choice = choose(self._audit(model), target, model.threshold, earlier)
            if choice.stored != earlier:
                store.write({key: choice.stored})
        return choice

    def _kept(self, model: Model, choice: Choice) -> dict[str, Any] | None:
        if not (choice.is_kept and choice.stored):
            return None
        return {**choice.stored, "n_facts": self._n_facts(model, choice.threshold)}

    def _audit(self, model: Model) -> Audit:
        return Audit(self._unanswered(model), self._verdicts())

    def _unanswered(self, model: Model) -> list[Finding]:
        answered = {claim.place for claim in self._workspace.answers()}
        return [each for each in model.findings if each.claim.place not in answered]

    def _verdicts(self) -> dict[Claim, bool]:
        return read_verdicts(self._store.entries, self._workspace.schema.symmetric)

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
