"""Reads rules that are written in plain words: typed templates, and marked example sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from spacy.lang.en import STOP_WORDS
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span

from ..doc.schema import QualifierType, check_roles, read_example, without_qualifier_slots
from ..errors import InputError
from ..syntax.graph import COPULAS, Graph
from ..syntax.labels import AGENT_PREPOSITION
from ..util.words import one_line
from .paths import HEAD, TAIL, path_between

#: In a template this stands for up to `MAX_GAP` words.
GAP, MAX_GAP = "...", 5
#: The most surface patterns that a template's alternatives may expand to.
MAX_EXPANSIONS = 200
SLOT = re.compile(r"\[([^\[\]]*)\]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_ARTICLE = "(?: the| an?)?"
_FUNCTION_WORDS = ("DET", "PUNCT", "AUX", "PART", "PRON", "SPACE", "CCONJ")
# A template is parsed with these names in its first and second slot, as parsers get them right.
_PLACEHOLDERS = {"PERSON": ("John Smith", "Mary Jones"), "GPE": ("Boston", "Canada")}
_DEFAULT_PLACEHOLDERS = ("Microsoft", "Google")

#: A function that parses a text.
Parser = Callable[[str], Doc]


@dataclass(frozen=True)
class SurfacePattern:
    """Holds one sequence of words with two slots for mentions, without alternatives.

    parts: the text before, between and after the slots.
    types: the entity types that each slot allows. An empty tuple allows any.
    head_first: whether the first slot is the head.
    example: the sentence that it was taken from, if any, and the offsets of its arguments in text
        order.
    """

    parts: tuple[str, str, str]
    types: tuple[tuple[str, ...], tuple[str, ...]]
    head_first: bool
    example: tuple[str, tuple[int, int], tuple[int, int]] | None = None

    def regexes(self, tokenizer: Tokenizer) -> list[re.Pattern[str]]:
        """Return the expressions for the text before, between and after the mentions.

        They match text in the form of `lowercase_tokens`. A mention's article need not be written
        in the pattern.
        """
        before, between, after = (
            "".join(
                rf"(?: \S+){{0,{MAX_GAP}}}" if word == GAP else f" {re.escape(word)}"
                for word in lowercase_tokens(tokenizer(part.strip())[:]).split()
            )
            for part in self.parts
        )
        # "acquired Quillon's rival" is not about Quillon.
        ending = rf"{after}(?!\S)" if after else r"(?! 's?(?!\S) \w)"
        return list(map(re.compile, (f"{before}{_ARTICLE}$", between + _ARTICLE, ending)))

    def dependency_path(self, parse: Parser) -> tuple[str | None, bool]:
        """Return the pattern as a dependency path, and whether its first slot is a subject.

        The path is None if it would lose a content word of the pattern, or would match too much, as
        a bare apposition or a conjunction does.
        """
        text, *ranges = self.example or self._as_sentence()
        doc = parse(text)
        if not doc.has_annotation("DEP") or (GAP in text and not self.example):
            return None, False
        first, second = slots = [
            doc.char_span(*bounds, alignment_mode="expand") for bounds in ranges
        ]
        assert first is not None and second is not None
        graph = Graph(doc[:], [first, second])
        graph.names = {first.root.i: first, second.root.i: second}
        words = [
            token
            for token in (() if self.example else doc)
            if token.pos_ not in _FUNCTION_WORDS
            and token.dep_ != AGENT_PREPOSITION
            and token.lemma_ not in COPULAS
            and not any(slot and slot.start <= token.i < slot.end for slot in slots)
        ]
        head, tail = (first, second) if self.head_first else (second, first)
        linked = [token.i for token in words if token.i in graph.steps]
        path = path_between(graph, head.root.i, tail.root.i, through=linked) or ""
        path_words = set(re.findall(r"[^\W_]+", path))
        is_complete = all(token.i in linked or token.lower_ in path_words for token in words)
        is_specific = "conj" not in path_words and bool(
            path_words - {HEAD, TAIL, "appos", "mod", "is"}
        )
        is_subject = first.root.dep_.startswith("nsubj")
        return (path if is_complete and is_specific else None), is_subject

    def _as_sentence(self) -> tuple[str, tuple[int, int], tuple[int, int]]:
        """Return the pattern with a name in each slot, and the offsets of the two names."""
        text, ranges = "", []
        for number, (part, types) in enumerate(zip(self.parts, self.types, strict=False)):
            name = _PLACEHOLDERS.get(types[0] if types else "", _DEFAULT_PLACEHOLDERS)[number]
            text += part + name
            ranges.append((len(text) - len(name), len(text)))
        return f"{(text + self.parts[2]).rstrip('. ')}.", ranges[0], ranges[1]


def lowercase_tokens(span: Span) -> str:
    """Return a span's tokens in lower case, each after one space, for surface patterns to match."""
    return "".join(f" {token.lower_}" for token in span if not token.is_space).replace("’", "'")


def without_qualifiers(template: str) -> tuple[str, dict[str, QualifierType]]:
    """Take slots such as "for [MONEY|price]" out of a template, and return them by their roles."""
    declared: dict[str, QualifierType] = {}
    for slot in SLOT.finditer(template) if len(SLOT.findall(template)) > 2 else ():
        _, bar, role = (part.strip() for part in slot[1].rpartition("|"))
        types, argument = read_slot(slot[1])
        if bar and not argument and not role.isupper():  # [ORG|GPE] has two types
            check_roles([*declared, role])
            declared[role] = QualifierType(types[:-1])
            template = template.replace(slot[0], f"{{{role}}}", 1)
    return without_qualifier_slots(template, declared)


def read_template(template: str) -> list[SurfacePattern]:
    """Parse a template into a surface pattern for each choice of its (alternatives|like these)."""
    pieces = SLOT.split(template)
    if len(pieces) != 5 or set("[]") & set("".join(pieces)):
        raise InputError(
            "A template has two slots, as in '[ORG] has a hub at [GPE]'. Any further slot needs "
            "a role, as in 'for [MONEY|price]'."
        )
    (first, first_role), (second, second_role) = map(read_slot, pieces[1::2])
    if first_role and first_role == second_role:
        raise InputError(f"Both slots are the {first_role}.")
    head_first = first_role != TAIL and second_role != HEAD
    choices = list(islice(product(*map(_expand, pieces[0::2])), MAX_EXPANSIONS + 1))
    if len(choices) > MAX_EXPANSIONS:
        raise InputError(
            f"Its alternatives give over {MAX_EXPANSIONS} patterns. Write it as a path."
        )
    if any("|" in part for parts in choices for part in parts):
        raise InputError("Alternatives stand in round brackets, not nested: (bought|took over).")
    return [SurfacePattern((a, b, c), (first, second), head_first) for a, b, c in choices]


def read_marked(marked: str) -> SurfacePattern:
    """Return the surface pattern of an example sentence whose head and tail are marked."""
    text, head, tail = read_example(marked)
    first, second = sorted((head, tail))
    between, after = text[first[1] : second[0]], ""
    if between.strip().lower() in ("and", "or", "&"):  # what links them comes after: "are married"
        words = re.findall(r"\w+", text[second[1] :])
        last = next((n for n, word in enumerate(words) if word.lower() not in STOP_WORDS), None)
        if last is None:
            raise InputError("Nothing but a conjunction links the two. Write it as a template.")
        after = " ".join(words[: last + 1])
    return SurfacePattern(("", between, after), ((), ()), head < tail, (text, first, second))


def write_template(parts: Sequence[str], types: Sequence[str], head_first: bool) -> str | None:
    """Return a surface pattern as a template, or None if it has characters that templates reserve.

    types: one for each slot. An empty one allows any.
    """
    if any(set("[]|") & set(text) or GAP in text for text in (*parts, *types)):
        return None
    roles = ("", "") if head_first else (f"|{TAIL}", f"|{HEAD}")
    first, second = (f"[{name or '*'}{role}]" for name, role in zip(types, roles, strict=True))
    return one_line(f"{parts[0]} {first} {parts[1]} {second} {parts[2]}")


def read_slot(slot: str) -> tuple[tuple[str, ...], str | None]:
    """Return the types and the role in a slot such as "ORG,GPE|tail". Either may be left out."""
    names = [name.strip() for name in re.split("[,|]", slot)]
    roles = [name for name in names if name in (HEAD, TAIL)]
    if len(roles) > 1 or not all(names):
        raise InputError(f"A slot is like [ORG], [ORG,GPE], [ORG|tail] or [*], not [{slot}].")
    types = tuple(name for name in names if name not in (HEAD, TAIL, "*"))
    return types, (roles[0] if roles else None)


def _expand(text: str) -> Iterator[str]:
    """Yield a text with each choice of its alternatives, up to one more than the limit."""
    pieces = [p.split("|") if n % 2 else [p] for n, p in enumerate(_CHOICE.split(text))]
    return (
        re.sub(" +", " ", "".join(each)) for each in islice(product(*pieces), MAX_EXPANSIONS + 1)
    )
