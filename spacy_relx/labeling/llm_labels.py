"""Labels from a schema and a fixed number of an LLM's answers.

The entailment models read every claim, and the LLM gets those of which they are least sure. After
each round, a `Calibration` learns from the answers how far to trust them on each relation,
which decides the next round's questions. That is uncertainty sampling (Lewis and Gale, 1994).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..encoder.entailment import Case
from ..learn.sampling import urgency
from ..util.progress import NOTICE, logger, track
from .calibration import Calibration
from .claims import case_of
from .descriptions import Descriptions
from .evidence import JUDGE_WEIGHTS, fact_numbers, judge_features
from .judge import Claims, Judge

N_ROUNDS = 10
#: A fact's chance to be asked about grows with this power of the variance of its truth.
SHARPNESS = 1.5


@dataclass(kw_only=True)
class LlmLabels(Descriptions):
    """Corrects the entailment models' labels with the answers of an LLM.

    llm: says whether each text states its claim, or gives None.
    budget: the most questions to put to it.
    answers: gets its answer for each of the entailment models' cases that one settles.
    """

    llm: Callable[[Sequence[Case]], list[bool | None]]
    budget: int
    answers: dict[Case, bool] = field(default_factory=dict)

    def scores(self, judge: Judge, claims: Claims, verdicts: np.ndarray) -> np.ndarray:
        features, facts = judge_features(claims, verdicts), fact_numbers(claims, True)
        # A fact is asked about once, and its most convincing passage stands for it.
        by_support = np.argsort(-(features @ JUDGE_WEIGHTS), kind="stable")
        best = by_support[np.unique(facts[by_support], return_index=True)[1]]
        truth, is_asked = np.full(len(best), np.nan), np.zeros(len(best), bool)

        def calibrated() -> np.ndarray:
            rows, is_right = best[known := ~np.isnan(truth)], truth[known]
            labels = claims.labels[rows].tolist()
            calibration = Calibration.fit(None, features[rows], labels, is_right, len(rows))
            return calibration.predict_proba(features, claims.labels.tolist())

        n_questions, random = min(self.budget, len(best)), np.random.default_rng(self.seed)
        logger.log(
            NOTICE, "The LLM will get %s calls, less any that are cached", f"{n_questions:,}"
        )
        rounds = np.array_split(np.arange(n_questions), N_ROUNDS)
        for size in track([len(each) for each in rounds if len(each)], "Asking the LLM", "rounds"):
            urgencies = urgency(calibrated()[best], SHARPNESS, random)
            chosen = np.argsort(np.where(is_asked, np.inf, -urgencies))[:size]
            questions = [_question(judge, claims[facts == fact]) for fact in chosen.tolist()]
            truth[chosen], is_asked[chosen] = np.array(self.llm(questions), float), True
        # A "no" holds for all the passages of a fact, but a "yes" for only one of them.
        is_best = np.isin(np.arange(len(claims)), best)
        is_settled = (truth[facts] == 0) | ((truth[facts] == 1) & is_best)
        settled = judge.cases(claims[is_settled])
        self.answers.update(zip(settled, map(bool, truth[facts[is_settled]]), strict=True))
        return np.where(is_settled, truth[facts], calibrated())


def _question(judge: Judge, claims: Claims) -> Case:
    """Return all the passages of one fact as one text, and its claim."""
    cases, plan = judge.cases(claims), judge.relations[str(claims.labels[0])].plan
    or_plan = f" Or: {case_of(*claims.pairs.spans(0), plan)[1]}" if plan else ""
    return " […] ".join(dict.fromkeys(premise for premise, _ in cases)), cases[0][1] + or_plan
