"""Giving each name the type that the evidence of a whole document speaks for.

The recognizer's label is one cue among others. A mention's score for a type is the sum of the
weights of its cues, and of the cues of the name's other mentions.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spacy.tokens import Doc, Span

from ..doc.wordnet import is_english
from .name_edges import unmarked_names
from .noun_types import ORGANIZATION, PERSON, PLACE, TYPES, WORK
from .spans import retyped
from .type_cues import Cue, cues_of_context, cues_of_form

#: The label of spaCy's English recognizers that a name gets when its type changes.
LABELS = {PERSON: "PERSON", ORGANIZATION: "ORG", PLACE: "GPE", WORK: "WORK_OF_ART"}
_TYPE_OF_LABEL = {label: kind for kind, label in LABELS.items()}
_TYPE_OF_LABEL |= {"LOC": PLACE, "FAC": PLACE, "PRODUCT": WORK}

#: The logarithm of the factor by which each cue makes its type likelier.
WEIGHTS = {
    # The recognizer's labels.
    "its own label": 1.0,
    "the label of a word": 0.7,
    "the label of a long name": 1.4,
    "is listed with": 0.6,
    # The name's own words.
    "begins with a first name": 2.1,
    "looks like a full name": 1.3,
    "is a first name": 1.0,
    "is a country": 5.0,
    "is a known place": 2.0,
    "is an acronym": 0.9,
    "has a head noun": 2.5,
    "has only common words": -0.7,
    # The document's other names.
    "ends a person's name": 4.0,
    "begins a person's name": 1.2,
    "begins a firm's name": 1.0,
    "its surname is a person's": 1.5,
    # The words around its mentions.
    "is described": 2.8,
    "has a trade": 1.5,
    "has a pronoun": 1.0,
    "is called it": 2.0,
    "has an article": -1.8,
    "is no person": -1.5,
    "is where something is": 0.9,
    "follows a place and of": 2.8,
    "acts": 0.9,
    "lives": 2.2,
    "trades": 2.2,
    "is traded": 3.4,
    "is based": 2.0,
    "is founded": 3.0,
    "is joined": 1.5,
    "has staff or shares": 1.0,
}
#: The score at which a name that the recognizer has missed becomes a mention. A nationality, or a
#: word of the dictionary, needs the higher one.
MIN_SCORE, MIN_SCORE_OF_WORD = 1.8, 3.5
# With one of these, a surname is that of a firm: "Henry Ford founded Ford", "Dell said it would".
_NAMED_AFTER_A_PERSON = frozenset(
    (name, ORGANIZATION) for name in ("is called it", "is founded", "is joined", "is described")
)

Words = tuple[str, ...]
#: How many times each cue counts.
Evidence = dict[Cue, float]


def weighed_types(doc: Doc, mentions: Sequence[Span], trust: float = 1.0) -> list[Span]:
    """Return the mentions with their likeliest types, and the missed names whose type is clear.

    trust: how many times the recognizer's labels count.
    """
    if not doc.has_annotation("DEP"):
        return list(mentions)
    names: dict[Words, list[Span]] = defaultdict(list)
    for span in (
        *filter(_is_name, mentions),
        *filter(_stands_alone, unmarked_names(doc, mentions)),
    ):
        names[_words(span)].append(span)
    by_start = {span.start: span for span in mentions}
    for words, scores in _scores_of_names(names, trust):
        labels = [span.label_ for span in names[words]]
        best = max(TYPES, key=scores.__getitem__)
        known = next((each for each in labels if _TYPE_OF_LABEL.get(each) == best), None)
        for span, label in zip(names[words], labels, strict=True):
            if own := _TYPE_OF_LABEL.get(label):
                needed = scores[own] + WEIGHTS["its own label"] * trust
            elif known and not label:
                needed = 0
            else:
                is_word = label or all(is_english(word.lower()) for word in words)
                needed = (MIN_SCORE_OF_WORD if is_word else MIN_SCORE) * trust
            if scores[best] > needed:
                by_start[span.start] = retyped(span, known or LABELS[best])
    return [by_start[start] for start in sorted(by_start)]


def _is_name(span: Span) -> bool:
    """Return whether a mention's type is open to doubt. A surname may pass for a nationality."""
    return span.label_ in _TYPE_OF_LABEL or (span.label_ == "NORP" and span[-1].tag_ == "NNP")


def _stands_alone(span: Span) -> bool:
    """Return whether some proper nouns are a whole name, and not a part of a longer one."""
    doc = span.doc
    before, after = doc[max(span.start - 1, 0) : span.start], doc[span.end : span.end + 1].text
    is_continued = after[:1].isupper() or (after == "-" and not span[-1].whitespace_)
    return not (is_continued or any(t.ent_type or t.text_with_ws == "-" for t in before))


def _words(span: Span) -> Words:
    """Return a name's words, without a leading article or a trailing possessive."""
    words = tuple(token.text for token in span if token.tag_ not in ("POS", "_SP")) or ("",)
    return words[1:] if len(words) > 1 and words[0] in ("the", "The") else words


def _scores_of_names(
    names: Mapping[Words, Sequence[Span]], trust: float
) -> Iterator[tuple[Words, dict[str, float]]]:
    """Yield each name with its score for each type, going by its mentions and its other forms."""
    types = {s.end - 1: _TYPE_OF_LABEL.get(s.label_) for spans in names.values() for s in spans}
    evidence = {words: _evidence(words, spans, types, trust) for words, spans in names.items()}
    # The long names come first, since the short ones take after them.
    for words in sorted(names, key=len, reverse=True):
        own, last, is_long = evidence[words], words[-1:], len(words) > 1
        if is_long and last in evidence and "of" not in words and _best(evidence[last]) == PERSON:
            own["its surname is a person's", PERSON] = 1
        yield words, _scores(own)
        best = _best(own) if is_long else None
        if best == PERSON:
            if _NAMED_AFTER_A_PERSON.isdisjoint(surname := evidence.get(last, {})):
                surname["ends a person's name", best] = 1
            evidence.get(words[:1], {})["begins a person's name", best] = 1
        elif best == ORGANIZATION:
            evidence.get(words[:1], {})["begins a firm's name", best] = 1


def _evidence(
    words: Words, spans: Sequence[Span], types: Mapping[int, str | None], trust: float
) -> Evidence:
    """Return the cues of one spelling. Each counts once, and n labels count as their square root.

    types: what the recognizer makes of each name, by its last token.
    """
    evidence = dict.fromkeys(cues_of_form(words), 1.0)
    name = "the label of a long name" if len(words) > 1 else "the label of a word"
    for span in spans:
        root = span.root
        evidence.update(dict.fromkeys(cues_of_context(span, root), 1.0))
        listed = [root.head] if root.dep_ == "conj" else []
        listed += [child for child in root.rights if child.dep_ == "conj"]
        evidence.update((("is listed with", k), 1.0) for t in listed if (k := types.get(t.i)))
        if kind := types[span.end - 1]:
            evidence[name, kind] = evidence.get((name, kind), 0) + trust / len(spans) ** 0.5
    if (name, PERSON) in evidence and len(words) > 1 and not is_english(words[-1].lower()):
        evidence["looks like a full name", PERSON] = 1
    return evidence


def _scores(evidence: Evidence) -> dict[str, float]:
    scores = dict.fromkeys(TYPES, 0.0)
    for (name, kind), count in evidence.items():
        scores[kind] += WEIGHTS[name] * count
    return scores


def _best(evidence: Evidence) -> str | None:
    """Return the type with the highest score, or None if nothing speaks for any."""
    kind, score = max(_scores(evidence).items(), key=lambda each: each[1])
    return kind if score > 0 else None
