"""The `described_ner` component, which finds the names of types that are given in words."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import scipy
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..config.settings.judge import DescribedSettings
from ..doc.hidden import visible_text
from ..encoder.entailment import entailment_model
from ..learn.exemplars import Exemplars
from ..mentions.phrases import Phrases, phrase_vectors, phrases_in
from ..mentions.reading import Reading
from ..mentions.spans import apart_from
from ..mentions.tagging import THRESHOLD, Guess, mentions_among
from ..util.progress import track
from ..util.words import words_of
from .candidates import RelationCandidates
from .stored import Stored

#: The graph is built on at most so many phrases, and not at all on fewer than the least.
MIN_PHRASES, MAX_PHRASES = 100, 3000
#: The model is not asked about a phrase that its neighbours put this far below the threshold.
HOPELESS = 1.5
#: What each further word adds to the log-odds of a phrase, against those that it overlaps.
WORD_BONUS = 0.3
#: The verdict on a phrase that the user has listed as a term of its type.
EXAMPLE_VERDICT = 8.0
#: A name is an outlier among the phrases: its log-odds are this many interquartile ranges above
#: their upper quartile. That threshold is kept within the range, and is its middle with no corpus.
FENCE, THRESHOLD_RANGE = 0.75, (-4.5, -1.5)
#: The number of phrases between two steps of the progress bar.
BATCH = 50
CLAIM = "This is the name of a specific {}."


class DescribedNER(Stored, Pipe):
    """Adds to `doc.ents` the noun phrases that an entailment model takes for a described type.

    The model's verdict on a phrase is noisy. Once fitted, the component smooths it with those on
    the most similar phrases of a corpus. It keeps their vectors, and none of their text.
    """

    settings: DescribedSettings
    state: Exemplars | None
    state_type = Exemplars

    def __init__(self, nlp: Language, name: str, settings: DescribedSettings) -> None:
        self.nlp, self.name, self.settings, self.state = nlp, name, settings, None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.settings.types)

    def fit(self, docs: Sequence[Doc]) -> None:
        """Build the graph of the commonest phrases in some parsed Docs."""
        found = self._phrases(docs).items()
        phrases = dict(islice(sorted(found, key=lambda each: -len(each[1])), MAX_PHRASES))
        self.state = None
        if len(phrases) >= MIN_PHRASES and (vectors := phrase_vectors(phrases)).size:
            names, all_types = _names(phrases), np.ones((BATCH, len(self.labels)), bool)
            batches = track(list(minibatch(names, BATCH)), "Reading the phrases", "batches")
            verdicts = [self._verdicts(batch, all_types[: len(batch)]) for batch in batches]
            self.state = Exemplars.fit(vectors, np.concatenate(verdicts))

    def types_absent_from(self, docs: Sequence[Doc]) -> list[str]:
        """Return the types of which it finds no name in some parsed Docs, and has no example."""
        absent = set(self.labels) - {label for _, label in self._examples}
        for doc in docs:
            if absent:
                absent -= {span.label_ for span in self(doc).ents}
        return sorted(absent)

    def __call__(self, doc: Doc) -> Doc:
        if phrases := self._phrases([doc]):
            reading = Reading(doc)
            guesses = list(self._guesses(reading, phrases, self._scores(phrases)))
            found = list(mentions_among(reading, guesses, self.labels))
            found = apart_from((e for e in doc.ents if e.label_ in self._kept_types), found)
            doc.set_ents([*found, *apart_from(found, doc.ents)])
        return doc

    @property
    def _kept_types(self) -> frozenset[str]:
        """Return the recognizer's types that the schema uses, whose entities are left alone."""
        schema = RelationCandidates.of(self.nlp).schema
        return (schema.mention_types | schema.qualifier_types) - set(self.labels)

    @property
    def _examples(self) -> set[tuple[str, str]]:
        """Return the user's terms in lower case, each with its type."""
        terms = RelationCandidates.of(self.nlp).finder.terms.names
        return {(term.lower(), label) for term, label in terms if label in self.labels}

    @property
    def _thresholds(self) -> np.ndarray:
        """Return the least log-odds of each type. The model is stricter about some than others."""
        if self.state is None:
            return np.full(len(self.labels), np.mean(THRESHOLD_RANGE))
        lower, upper = np.quantile(self.state.scores, [0.25, 0.75], axis=0)
        return (upper + FENCE * (upper - lower)).clip(*THRESHOLD_RANGE)

    def _phrases(self, docs: Sequence[Doc]) -> Phrases:
        """Return the candidates. A description's own words, such as "drugs", name nothing."""
        own = {word for label in self.labels for word in words_of(label).split()}
        found = phrases_in(docs, self._kept_types).items()
        return {
            text: spans for text, spans in found if not {t.lemma_.lower() for t in spans[0]} <= own
        }

    def _scores(self, phrases: Phrases) -> np.ndarray:
        """Return the smoothed log-odds that each phrase has each type, (phrases, types)."""
        least, shape = self._thresholds, (len(phrases), len(self.labels))
        around, share = np.zeros(shape), np.zeros((len(phrases), 1))
        if self.state is not None:
            around, share = self.state.of_neighbors(phrase_vectors(phrases))
        is_asked = share * (least - around) < HOPELESS
        return share * around + (1 - share) * self._verdicts(_names(phrases), is_asked)

    def _verdicts(self, names: Sequence[str], is_asked: np.ndarray) -> np.ndarray:
        """Return the model's log-odds, (names, types), and -inf where it is not asked."""
        claims = [CLAIM.format(words_of(label)) for label in self.labels]
        cases = [(names[row], claims[column]) for row, column in np.argwhere(is_asked).tolist()]
        verdicts = np.full(is_asked.shape, -np.inf)
        verdicts[is_asked] = entailment_model(self.settings.model)(cases)
        examples = self._examples
        is_example = [
            [(name.lower(), label) in examples for label in self.labels] for name in names
        ]
        return np.where(is_example, EXAMPLE_VERDICT, verdicts)

    def _guesses(self, reading: Reading, phrases: Phrases, scores: np.ndarray) -> Iterator[Guess]:
        """Yield each occurrence of the phrases that reach the threshold, with its likeliest type.

        A phrase does not swallow a name of another type, as "aspirin allergy" would.
        """
        margins, types = (above := scores - self._thresholds).max(axis=1), above.argmax(axis=1)
        passed = [
            (span, margin, number)
            for spans, margin, number in zip(phrases.values(), margins, types, strict=True)
            if margin >= 0
            for span in spans
        ]
        type_of_word = {span.start: number for span, _, number in passed if len(span) == 1}
        for span, margin, number in passed:
            if all(type_of_word.get(token.i, number) == number for token in span[:-1]):
                odds = scipy.special.logit(THRESHOLD) + margin + WORD_BONUS * len(span)
                start, end = reading.places.searchsorted([span.start, span.end]).tolist()
                by_type = scipy.special.expit(odds) * np.eye(len(self.labels))[number]
                yield Guess(start, end, by_type)


def _names(phrases: Phrases) -> list[str]:
    """Return the spelling of each phrase that has the fewest capitals."""
    return [max(map(visible_text, spans)) for spans in phrases.values()]
