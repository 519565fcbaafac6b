"""The settings of `relation_ruler`."""

from dataclasses import dataclass

from ..ranges import Probability
from .common import Settings


@dataclass(frozen=True)
class RulerSettings(Settings):
    """The settings of `relation_ruler`."""

    threshold: Probability | None = None
    """The least score that a rule must have to be used. Null uses all."""
