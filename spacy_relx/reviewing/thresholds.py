"""The threshold that an audit chooses. It stays in force until the audit bears out another."""

from dataclasses import dataclass
from typing import Any

from .audit import Audit, Cut


@dataclass(frozen=True)
class Choice:
    """What an audit says about a target precision.

    threshold: the one to apply.
    sure, likely: the lowest cuts that surely, and that seemingly, reach the target.
    stored: what to remember for later models: a `threshold`, and whether it `is_confirmed`.
    is_kept: whether the threshold rests on an earlier state of the audit, and not on this one.
    """

    threshold: float
    sure: Cut | None = None
    likely: Cut | None = None
    stored: dict[str, Any] | None = None
    is_kept: bool = False


def choose(audit: Audit, target: float, least: float, earlier: dict[str, Any] | None) -> Choice:
    """Choose the threshold for a target. Only a confirmed one replaces a confirmed one.

    least: the model's own threshold, below which it has no findings.
    earlier: `stored` of the last choice for this target.
    """
    sure, likely = audit.cuts(target, earlier["threshold"] if earlier else None)
    cut = sure or likely
    found = max(least, cut.threshold if cut else 0)
    if cut and (sure or not (earlier and earlier["is_confirmed"])):
        return Choice(found, sure, likely, {"threshold": found, "is_confirmed": bool(sure)})
    if earlier and earlier["threshold"] > found:
        return Choice(earlier["threshold"], sure, likely, earlier, is_kept=True)
    return Choice(found, sure, likely, earlier)
