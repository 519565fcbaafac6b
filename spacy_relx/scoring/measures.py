"""Turns counts into the precision, recall and other shares that the scorers report."""

from spacy.scorer import PRFScore


def prf(score: PRFScore) -> dict[str, float]:
    """Return the precision, recall and F1 of some counts, and the numbers behind them."""
    n_gold, n_predicted = score.tp + score.fn, score.tp + score.fp
    return {
        "precision": share(score.tp, n_predicted),
        "recall": share(score.tp, n_gold),
        "f1": share(2 * score.tp, n_gold + n_predicted),
        "gold": n_gold,
        "predicted": n_predicted,
    }


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
