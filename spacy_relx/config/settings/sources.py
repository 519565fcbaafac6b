"""The settings of the sources of labels, which are a config's `[sources]`."""

from dataclasses import dataclass

from ..ranges import Count, CountOrZero, Fraction, NonNegative
from .common import PartBlock, Settings, default


@dataclass(frozen=True)
class SeedSettings(Settings):
    """The settings of bootstrapping from example pairs."""

    rounds: CountOrZero = 2
    """The most rounds of finding patterns and then pairs."""
    min_support: Count = 1
    """How many known pairs of names a pattern must match."""
    min_confidence: Fraction = 0.5
    """The confidence from which a pair is adopted, and a pattern is saved as a rule."""
    growth: NonNegative = 4.0
    """A round adds at most this many times the pairs that a relation has."""
    caution: NonNegative = 0.5
    """A pattern's confidence is right ÷ (right + wrong + `caution`)."""
    one_tail: bool = False
    """Whether a match that gives a known head another tail counts as wrong."""
    teach: bool = False
    """Whether the adopted pairs are labels too, one for each phrase."""
    patterns: PartBlock = default({"name": "paths"})
    """By `name`: `paths`; `dipre`, with `window` and `specificity`; or `snowball`, with `window`,
    `between_weight` and `min_match`."""


@dataclass(frozen=True)
class KbSettings(Settings):
    """The settings of distant supervision from known facts."""

    doubt: NonNegative = 1.0
    """How much less a mention counts for being further apart than the closest mention of its two
    names. It holds for seeds too."""
    negatives: NonNegative = 0.0
    """For each known pair of names, how many that the table lacks are taken as unrelated."""


@dataclass(frozen=True)
class SourcesSettings(Settings):
    """The settings of the sources of labels, with a section for each source that has any."""

    seeds: SeedSettings = default(SeedSettings())
    """How the example pairs of `--seeds` become labels."""
    kb: KbSettings = default(KbSettings())
    """How the known facts of `--kb` become labels."""
