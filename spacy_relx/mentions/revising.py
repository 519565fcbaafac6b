"""Revising the entities that a recognizer has guessed: their edges, and their types."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.pipeline import EntityRecognizer, EntityRuler, SpanRuler
from spacy.tokens import Doc, Span

from ..doc.hidden import Visible
from .name_edges import whole_names
from .name_types import LABELS, weighed_types
from .numbers import DATE, MONEY, whole_amounts, whole_dates
from .punctuation import tidied
from .spans import apart_from, in_text_order

#: The span group in which `text_cleaner` notes the entities that a Doc had before the recognizer.
PRESET = "relx_preset"
#: The name of the revision that weighs types, and finds the names that the recognizer missed.
TYPES = "types"
#: A recognizer on a transformer errs far less often, so its labels count so many times.
TRUST_IN_TRANSFORMER = 2.0


class Revision(NamedTuple):
    """One way to revise a Doc's entities, which it takes and returns in text order.

    types: those that the recognizer must have for it to apply.
    """

    revise: Callable[..., list[Span]]
    types: frozenset[str]


REVISIONS = {
    "amounts": Revision(whole_amounts, frozenset([MONEY])),
    "dates": Revision(whole_dates, frozenset([DATE])),
    "names": Revision(whole_names, frozenset(LABELS.values())),
    TYPES: Revision(weighed_types, frozenset(LABELS.values())),
}


class Reviser:
    """Applies the `REVISIONS` to what an English recognizer finds. The user's entities stay.

    overruled: the names of the revisions that the labels contradict.
    """

    def __init__(self, nlp: Language, is_enabled: bool = True) -> None:
        self.nlp, self.is_enabled, self.overruled = nlp, is_enabled, list[str]()
        self._key, self._types, self._trust = list[tuple[int, int]](), set[str](), 1.0

    def __call__(self, doc: Doc, entities: Iterable[Span]) -> list[Span]:
        """Return a Doc's entities, revised and in text order."""
        return self._revised(doc, list(entities), self.in_force)

    @property
    def in_force(self) -> list[str]:
        """Return the names of the revisions that it applies."""
        return [name for name in self._applicable() if name not in self.overruled]

    def fit(self, docs: Sequence[Doc], marked: Sequence[Sequence[Span]]) -> None:
        """Overrule each revision that makes the Docs' entities less like the marked mentions."""
        self.overruled, found = [], [list(doc.ents) for doc in docs]
        for name in self._applicable():
            revised = [self._revised(*each, [name]) for each in zip(docs, found, strict=True)]
            if _agreement(revised, marked) < _agreement(found, marked):
                self.overruled.append(name)
            else:
                found = revised

    def _applicable(self) -> list[str]:
        """Return the names of the revisions whose types the pipeline's recognizers have."""
        if not self.is_enabled or self.nlp.lang != "en":
            return []
        pipes = [pipe for _, pipe in self.nlp._components if isinstance(pipe, EntityRecognizer)]
        # A recognizer's labels are slow to list, and change only with the number of its moves.
        if (key := [(id(pipe), pipe.moves.n_moves) for pipe in pipes]) != self._key:
            self._key, self._types = key, {label for pipe in pipes for label in pipe.labels}
            is_large = any("transformer" in layer.name for p in pipes for layer in p.model.walk())
            self._trust = TRUST_IN_TRANSFORMER if is_large else 1.0
        return [name for name, revision in REVISIONS.items() if revision.types <= self._types]

    def _revised(self, doc: Doc, entities: list[Span], names: Sequence[str]) -> list[Span]:
        if not names or not doc.has_annotation("ENT_IOB"):
            return entities
        visible = Visible(doc)  # so that a line's end does not part the words of a name
        revised = [span for span in map(visible.inward, tidied(entities)) if len(span)]
        for name in names:
            options = {"trust": self._trust} if name == TYPES else {}
            revised = REVISIONS[name].revise(visible.doc, revised, **options)
        revised = list(map(visible.outward, revised))
        if not (own := self.users_own(doc, entities)):
            return revised
        return in_text_order([*own, *apart_from(own, revised)])

    def users_own(self, doc: Doc, entities: Sequence[Span]) -> list[Span]:
        """Return the entities that the Doc came with, or that one of the user's patterns found."""
        places = {(span.start, span.end) for span in doc.spans.get(PRESET, ())}
        for _, pipe in self.nlp._components:
            if isinstance(pipe, EntityRuler):
                places.update((start, end) for _, start, end in pipe.match(doc))
            elif isinstance(pipe, SpanRuler) and pipe.annotate_ents:
                places.update((span.start, span.end) for span in pipe.match(doc))
        return [span for span in entities if (span.start, span.end) in places] if places else []


def _agreement(found: Sequence[Sequence[Span]], marked: Sequence[Sequence[Span]]) -> int:
    """Count the marked mentions that are found, if each found type stands for one marked type."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for own, wanted in zip(found, marked, strict=True):
        types = {(span.start, span.end): span.label_ for span in wanted}
        for span in own:
            if (label := types.get((span.start, span.end))) is not None:
                votes[span.label_][label] += 1
    return sum(max(counts.values()) for counts in votes.values())
