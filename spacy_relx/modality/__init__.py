"""Read what a sentence claims of a relation: that it holds, does not, may, or once did.

A relation is asserted only if everything above it in the parse, and everything attached to that,
is known to keep it true. `scope` finds those words, `governors` judges each step up the tree,
`modifiers` judges what hangs on a word (with `denials`, `sources` and `tense`), and `framing`
judges what stands around the clause. Each yields cues, which `modality_of` weighs.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from spacy.tokens import Span

from ..doc.relation import Modality
from .scope import cues_of, cues_of_clause
from .words import GOVERNING, Cue, lemmas_in

__all__ = ["modality_of", "modality_of_clause"]


def modality_of(head: Span, tail: Span, label: str) -> Modality:
    """Return what the text claims of the relation `label` between two mentions.

    It is "unknown" if the text is not English, has no parse, or has the two in separate sentences.
    """
    if head.doc.lang_ != "en" or not head.root.dep_ or (cues := cues_of(head, tail)) is None:
        return "unknown"
    return _weighed(cues, label)


def modality_of_clause(mention: Span, label: str) -> Modality:
    """Return what the clause of one argument claims, where the other is only implied."""
    if mention.doc.lang_ != "en" or not mention.root.dep_:
        return "unknown"
    return _weighed(cues_of_clause(mention), label)


def _weighed(cues: Sequence[Cue], label: str) -> Modality:
    if not cues:
        return "asserted"
    kinds = Counter(kind for _, kind in {each[:2] for each in _without_own_words(cues, label)})
    if kinds["open"] or kinds["negated"] > 1:  # "did not deny" is no assertion
        return "uncertain"
    if kinds["negated"]:  # "has not left" is one
        return "asserted" if kinds["ended"] and not kinds["uncertain"] else "negated"
    if kinds["uncertain"]:
        return "uncertain"
    return "former" if kinds["former"] or kinds["ended"] else "asserted"


def _without_own_words(cues: Iterable[Cue], label: str) -> list[Cue]:
    """Drop the cues that the label itself names: "Mira quit Quillon" asserts `left`."""
    own = lemmas_in(label)
    names_an_end = any(GOVERNING.get(word) == "ended" for word in own)
    return [c for c in cues if c.word not in own and not (names_an_end and c.kind == "ended")]
