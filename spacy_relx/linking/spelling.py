"""Grouping the mentions of one document that spell a name alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

from spacy.tokens import Span

from ..features.lexicons import built_in_lists
from ..names.gender import TITLES, UNKNOWN, gender_of
from ..names.matching import MAX_ACRONYM, group_spellings
from ..names.normalizing import CUT_WORD, canonical, skeleton, visible
from .name import Name, read_name, whole_name
from .resolver import PERSON

_SMALL_WORDS = frozenset(("of", "the", "and", "for", "in", "on", "to", "de", "la", "du", "fur"))
_NO_NAME = "no name"
# So many tokens on each side of a name may show how a word that is cut is spelled.
_CONTEXT = 1000


@dataclass(eq=False)
class Spelling:
    """Holds one way of spelling a name, with the mentions that spell it so.

    fullness: sorts the spellings of one entity, with the most complete last.
    """

    name: Name
    category: str
    mentions: list[Span] = field(default_factory=list)

    def __post_init__(self) -> None:
        _, words, title, suffix, _ = self.name
        self.fullness = len(words), sum(map(len, words)), bool(suffix), bool(title)

    @property
    def text(self) -> str:
        """Return the name to show. It has a title only where it needs one, as in Ms Voss."""
        words = shown_name(self.mentions[0]).split()
        title, first = self.name.title, self.name.words[0]
        if title:
            words = words[words[0].rstrip(".").lower() == title and len(words) > 1 :]
        is_needed = title and (len(self.name.words) == 1 or TITLES[title] * gender_of(first) < 0)
        return " ".join([title.title(), *words] if is_needed else words)

    @cached_property
    def gender(self) -> int:
        """Return the gender that the title or first name suggests. A lone word suggests none."""
        if self.category != PERSON:
            return UNKNOWN
        words = self.name.words
        return TITLES.get(self.name.title) or (gender_of(words[0]) if len(words) > 1 else UNKNOWN)

    @cached_property
    def is_acronym(self) -> bool:
        is_short = len(self.name.words) == 1 and 1 < len(self.name.words[0]) <= MAX_ACRONYM
        return is_short and self.category != PERSON and self.mentions[0][-1].text.isupper()

    @cached_property
    def initials(self) -> set[str]:
        """Return the name's possible acronyms, with and without small words and legal form."""
        words = self.name.words
        main = [word for word in words if word not in _SMALL_WORDS]
        found = {"".join(word[0] for word in each) for each in (words, main) if len(each) > 1}
        return found | {letters + self.name.suffix[:1] for letters in found}


def spellings_of(mentions: Sequence[Span], categories: Sequence[str]) -> list[Spelling]:
    """Return each mention's Spelling."""
    keys = [
        _read(mention, category) for mention, category in zip(mentions, categories, strict=True)
    ]
    spellings = {key: Spelling(*key) for key in dict.fromkeys(keys)}
    alike: dict[tuple[str, ...], list[tuple[Name, str]]] = defaultdict(list)
    for name, category in spellings:
        alike["".join(name.words), name.title, name.suffix, category].append((name, category))
    for group in (group for group in alike.values() if len(group) > 1):
        firsts = group_spellings([(name.stem, "") for name, _ in group])
        for key, first in zip(group, firsts, strict=True):
            spellings[key] = spellings[group[first]]
    own = [spellings[key] for key in keys]
    for mention, spelling in zip(mentions, own, strict=True):
        spelling.mentions.append(mention)
    return own


def shown_name(mention: Span) -> str:
    """Return a mention's words on one line, with a word that a line's end has cut made whole."""
    if "\n" not in (text := mention.text) or not CUT_WORD.search(text):
        return visible(text)
    around = mention.doc[max(mention.start - _CONTEXT, 0) : mention.end + _CONTEXT]
    start = mention.start_char - around.start_char
    return whole_name(around.text, start, start + len(text))


def _read(mention: Span, category: str) -> tuple[Name, str]:
    """Return a mention's name in its parts, and its category.

    A recognizer leaves the title out of "Ms Voss", and may take the rest for a firm.
    """
    text = mention.text
    if "\n" in text:
        text = shown_name(mention)
    if text.islower() or (category == PERSON and _is_a_relative(mention, text)):
        return Name(canonical(text), (skeleton(text),)), _NO_NAME
    before = mention.doc[max(mention.start - 1, 0)]
    if not (before.is_title and mention.start and (title := before.lower_.rstrip(".")) in TITLES):
        return read_name(text, category), category
    return read_name(text, PERSON)._replace(title=title), PERSON


def has_article(mention: Span) -> bool:
    """Return whether a mention begins with "the", or follows it."""
    return "the" in (mention[0].lower_, mention.doc[max(mention.start - 1, 0)].lower_)


def is_introduced_as_kin(mention: Span) -> bool:
    """Return whether a word for a relative leads up to a name, as in "the son of Oren Voss"."""
    before = mention.doc[max(mention.start - 4, 0) : mention.start]
    return any(token.lower_.removesuffix("s") in _kin() for token in before)


def _is_a_relative(mention: Span, text: str) -> bool:
    """Return whether a lone name is that of a relative, who may share it with someone else.

    Examples are "her husband, Dr Voss", "his son Tom" and "Voss, his wife".
    """
    if len(read_name(text, PERSON).words) > 1:
        return False
    doc, start, end = mention.doc, mention.start, mention.end
    words = [doc[index].lower_ for index in range(max(start - 5, 0), min(end + 3, len(doc)))]
    if _kin().isdisjoint(words):
        return False
    before, after = words[: min(mention.start, 5)], words[min(mention.start, 5) + len(mention) :]
    is_introduced = any(word in _kin() and then == "," for word, then in pairwise(before))
    is_introduced |= len(before) > 1 and before[-1] in _kin() and before[-2] in ("his", "her")
    return is_introduced or (after[:1] == [","] and after[-1] in _kin())


@cache
def _kin() -> frozenset[str]:
    return frozenset(built_in_lists()["kin"])
