"""The settings of the components that ask an entailment model."""

from dataclasses import dataclass

from ..ranges import Count, Probability
from .common import Settings, default

JUDGE_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SMALL_JUDGE_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
#: By default, `ask` puts so many questions to an LLM, and waits so many seconds for each reply.
LLM_BUDGET, LLM_TIMEOUT = 1000, 60.0


@dataclass(frozen=True)
class JudgeSettings(Settings):
    """The settings of `relation_judge`."""

    threshold: Probability | None = 0.5
    """The least score to report."""
    model: str = JUDGE_MODEL
    """A model with the label `entailment`: a name on the Hugging Face hub, or a folder."""
    first_model: str | None = SMALL_JUDGE_MODEL
    """A quicker model that reads every claim. `model` gets only those that it does not refuse."""
    n_passages: Count = 3
    """In how many sentences, at most, two entities are judged: those where they are closest."""


@dataclass(frozen=True)
class VerifierSettings(JudgeSettings):
    """The settings of `relation_verifier`."""

    threshold: Probability | None = None
    """The least score to keep. Null is 0.15; once it is fitted, 0.35 with labels, else 0.5."""


@dataclass(frozen=True)
class DescribedSettings(Settings):
    """The settings of `described_ner`."""

    types: list[str] = default([])
    """The types to find. Each one's name is its description, such as `drug` or `job title`."""
    model: str = JUDGE_MODEL
    """A model with the label `entailment`: a name on the Hugging Face hub, or a folder."""
