"""The mentions of one document that read alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

from spacy.tokens import Span

from ..features.lexicons import built_in_lists
from .gender import TITLES, UNKNOWN, gender_of
from .name import PERSON, Name, read_name

_SMALL_WORDS = frozenset(("of", "the", "and", "for", "in", "on", "to", "de", "la", "du", "fur"))
MAX_ACRONYM = 8
_NO_NAME = "no name"


@dataclass(eq=False)
class Spelling:
    name: Name
    kind: str
    mentions: list[Span] = field(default_factory=list)

    @property
    def text(self) -> str:
        """With a title only where that alone tells who it is: Ms Voss, Mrs Oren Hale."""
        words = self.mentions[0].text.split()
        title, first = self.name.title, self.name.words[0]
        if title:
            words = words[words[0].rstrip(".").lower() == title and len(words) > 1 :]
        is_needed = title and (len(self.name.words) == 1 or TITLES[title] * gender_of(first) < 0)
        return " ".join([title.title(), *words] if is_needed else words)

    @cached_property
    def fullness(self) -> tuple[int, ...]:
        words, title, suffix = self.name
        return len(words), sum(map(len, words)), bool(suffix), bool(title)

    @cached_property
    def gender(self) -> int:
        """A lone word may be a surname, which says nothing."""
        if self.kind != PERSON:
            return UNKNOWN
        words = self.name.words
        return TITLES.get(self.name.title) or (gender_of(words[0]) if len(words) > 1 else UNKNOWN)

    @cached_property
    def is_acronym(self) -> bool:
        is_short = len(self.name.words) == 1 and 1 < len(self.name.words[0]) <= MAX_ACRONYM
        return is_short and self.kind != PERSON and self.mentions[0][-1].text.isupper()

    @cached_property
    def initials(self) -> set[str]:
        """With and without its small words and its legal form."""
        words = self.name.words
        main = [word for word in words if word not in _SMALL_WORDS]
        found = {"".join(word[0] for word in each) for each in (words, main) if len(each) > 1}
        return found | {letters + self.name.suffix[:1] for letters in found}


def spellings_of(mentions: Sequence[Span], kinds: Sequence[str]) -> list[Spelling]:
    """One for each mention."""
    spellings: dict[tuple[Name, str], Spelling] = {}
    own = []
    for mention, kind in zip(mentions, kinds, strict=True):
        key = _read(mention, kind)
        own.append(spellings.setdefault(key, Spelling(*key)))
        own[-1].mentions.append(mention)
    return own


def _read(mention: Span, kind: str) -> tuple[Name, str]:
    """A recognizer leaves the title out of "Ms Voss", and may take the rest for a firm."""
    if (text := mention.text).islower() or (kind == PERSON and _is_a_relative(mention)):
        return Name((text,)), _NO_NAME
    before = mention.doc[max(mention.start - 1, 0)]
    title = before.lower_.rstrip(".") if before.is_title and mention.start else ""
    if title not in TITLES:
        return read_name(text, kind), kind
    return read_name(text, PERSON)._replace(title=title), PERSON


def _is_a_relative(mention: Span) -> bool:
    """In "her husband, Dr Voss" and "Voss, his wife", the surname is shared."""
    if len(read_name(mention.text, PERSON).words) > 1:
        return False
    words = [token.lower_ for token in mention.doc[max(mention.start - 5, 0) : mention.end + 3]]
    before, after = words[: min(mention.start, 5)], words[min(mention.start, 5) + len(mention) :]
    is_introduced = any(word in _kin() and then == "," for word, then in pairwise(before))
    return is_introduced or (after[:1] == [","] and after[-1] in _kin())


@cache
def _kin() -> frozenset[str]:
    return frozenset(built_in_lists()["kin"])
