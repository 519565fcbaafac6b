"""The settings of the two components that ask an entailment model."""

from dataclasses import dataclass

from ..ranges import Count, Probability
from .common import Settings

JUDGE_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SMALL_JUDGE_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"


@dataclass(frozen=True)
class VerifierSettings(Settings):
    """The settings of `relation_verifier`."""

    threshold: Probability = 0.25
    """The least score that a relation must get to be kept."""
    model: str = JUDGE_MODEL
    """A model with the label `entailment`: a name on the Hugging Face hub, or a folder."""


@dataclass(frozen=True)
class JudgeSettings(VerifierSettings):
    """The settings of `relation_judge`."""

    threshold: Probability = 0.5
    """The least score to report."""
    first_model: str | None = SMALL_JUDGE_MODEL
    """A quicker model that reads every claim. `model` gets only those that it does not refuse."""
    n_passages: Count = 3
    """In how many sentences, at most, two entities are judged: those where they are closest."""
