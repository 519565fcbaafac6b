"""The settings that several components have, and what a class of settings is made from."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

from ...errors import ConfigError
from ..ranges import CountOrZero, NonNegative, Probability, Seed

Value = TypeVar("Value")

#: A weight for each feature group, by its name.
Weights = dict[str, NonNegative]
#: A config block whose `name` chooses a part, and whose other keys are that part's settings.
PartBlock = dict[str, Any]


def default(value: Value) -> Value:
    """Declare a list or a mapping as a field's default, of which each instance gets a copy."""
    return field(default_factory=lambda: deepcopy(value))


@dataclass(frozen=True)
class Retired:
    """A setting that an earlier release had, and that stored configs may still hold.

    default: its last default. A config that has this value did not choose it, and is not refused.
    advice: what to use instead.
    """

    default: Any
    advice: str

    def refuse(self, name: str, value: Any, where: object) -> None:
        """Raise if a config that is used for training has chosen a value for this setting."""
        if value not in (None, self.default):
            raise ConfigError(f"The setting `{name}` no longer exists. {self.advice}", where)


@dataclass(frozen=True)
class Settings:
    """The base of every component's settings."""

    retired: ClassVar[dict[str, Retired]] = {}


@dataclass(frozen=True)
class SupervisedSettings(Settings):
    """The settings of every component that learns from labels."""

    threshold: Probability | None = None
    """The least score to report. Null leaves it to the model: see `threshold_in_force`."""
    seed: Seed = 0
    """The random seed."""
    rescorer: Any = None
    """A block that names a registered `Rescorer`, which scores the learner's relations again before
    the threshold applies."""


@dataclass(frozen=True)
class FeatureBasedSettings(SupervisedSettings):
    """The settings of the components that learn from labels on the featurizer's vectors."""

    weights: Weights = default({})
    """Weights of feature groups for this learner alone, which override the featurizer's."""
    max_unlabeled: CountOrZero = 20_000
    """The size of the random sample of unlabeled pairs that the model is fitted on."""
