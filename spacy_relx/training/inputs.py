"""What a fit starts from: the user's data, and the components of a pipeline that take part."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from spacy.language import Language

from ..errors import ConfigError
from ..formats.sources import Reader, Source
from ..labeling.source import LabelSource
from ..labeling.tables import Tables
from ..pipeline.candidates import RelationCandidates
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.learner import PairLearner
from ..pipeline.qualifier import RelationQualifier
from ..pipeline.ruler import RelationRuler
from ..pipeline.stored import Stored
from ..pipeline.supervised import SupervisedComponent
from ..pipeline.verifier import RelationVerifier
from ..pipeline.writer import RelationWriter


@dataclass(frozen=True)
class TrainingData:
    """Holds all that the user has given to learn from, before any of it is read.

    sources: the user's own sources of labels.
    reader: reads the documents, and counts what is left out.
    """

    labeled: Source | None = None
    unlabeled: Source | None = None
    dev: Source | None = None
    tables: Tables = field(default_factory=Tables)
    sources: Sequence[LabelSource] = ()
    reader: Reader = field(default_factory=Reader)

    def __post_init__(self) -> None:
        if not isinstance(self.sources, list | tuple):
            raise ConfigError(f"`sources` takes a list of `LabelSource`s, not {self.sources!r}.")
        for source in self.sources:
            if not (isinstance(source, LabelSource) and getattr(source, "name", None)):
                raise ConfigError(
                    "Each of `sources` must be an instance of a subclass of "
                    f"`spacy_relx.LabelSource` that has a `name`, not {source!r}."
                )

    @property
    def has_text(self) -> bool:
        return self.labeled is not None or self.unlabeled is not None


@dataclass(frozen=True)
class Components:
    """Holds the components of a pipeline by the part that each has in a fit.

    learners: those to fit, in the order of the pipeline.
    named_clusterers: those that are kept as they are, because their named clusters are labels.
    skip: the names of the components that are turned off.
    """

    learners: Sequence[PairLearner]
    named_clusterers: Sequence[SpectralClusterer] = ()
    skip: Collection[str] = ()

    @classmethod
    def of(
        cls, nlp: Language, skip: Collection[str], only: PairLearner | None = None
    ) -> "Components":
        """Find a pipeline's learners, and check that each has the components that it needs.

        only: the one learner to fit, if not all.
        """
        learners = []
        for name, component in nlp.components:
            if isinstance(component, RelationCandidates | RelationWriter | RelationQualifier):
                component.nlp = nlp  # it may have been sourced from another pipeline
            if isinstance(component, PairLearner) and name not in skip:
                component.check_pipeline()
                learners.append(component)
        if not learners:
            raise ConfigError(
                "The pipeline has nothing to fit. Add `relation_candidates`, "
                "`relation_featurizer`, and a learner, such as `label_propagation_rel` or "
                "`spectral_rel_clusterer`."
            )
        to_fit = [only] if only else learners
        if not any(isinstance(each, SupervisedComponent) for each in to_fit):
            return cls(to_fit, (), skip)
        named = [c for c in learners if isinstance(c, SpectralClusterer) and c.named_types]
        return cls([each for each in to_fit if each not in named], named, skip)

    @property
    def nlp(self) -> Language:
        return self.learners[0].nlp

    @property
    def candidates(self) -> RelationCandidates:
        return self.learners[0].candidates

    @property
    def enabled(self) -> list[object]:
        """Return all of the pipeline's components that are not turned off."""
        return [pipe for name, pipe in self.nlp.components if name not in self.skip]

    @property
    def supervised(self) -> list[SupervisedComponent]:
        """Return the learners that need labels, which are all but the clusterers."""
        return [each for each in self.learners if isinstance(each, SupervisedComponent)]

    @property
    def main_learner(self) -> PairLearner:
        """Return the learner that the report is about."""
        return self.supervised[-1] if self.supervised else self.learners[0]

    @property
    def rulers(self) -> list[RelationRuler]:
        """Return the rulers whose matches are labels, if any learner needs labels."""
        rulers = [pipe for pipe in self.enabled if isinstance(pipe, RelationRuler) and len(pipe)]
        return rulers if self.supervised else []

    @property
    def verifier(self) -> RelationVerifier | None:
        """Return the verifier that follows the main learner, if it can be fitted along with it."""
        later = self.enabled[self.enabled.index(self.main_learner) :]
        verifiers = (pipe for pipe in later if isinstance(pipe, RelationVerifier))
        return (
            next(verifiers, None) if isinstance(self.main_learner, FeatureBasedComponent) else None
        )

    @property
    def qualifiers(self) -> list[RelationQualifier]:
        """Return the components that learn from labeled qualifiers."""
        return [pipe for pipe in self.enabled if isinstance(pipe, RelationQualifier)]

    @property
    def seed(self) -> int:
        """Return the random seed for the sources of labels."""
        return self.supervised[-1].seed if self.supervised else 0

    @contextmanager
    def restored_on_failure(self) -> Iterator[None]:
        """Put the components' states and rules back as they were, if the block raises."""
        stateful: list[Stored] = [self.candidates, *self.learners, *self.qualifiers]
        stateful += filter(None, [self.verifier])
        states = [(component, component.state) for component in stateful]
        rules = [(ruler, ruler.rules) for ruler in self.rulers]
        try:
            yield
        except BaseException:
            for component, state in states:
                component.state = state
            for ruler, own in rules:
                ruler.rules = own
            raise
