"""Rules in plain words: typed templates, and marked example sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from spacy.lang.en import STOP_WORDS
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span

from ..doc.schema import read_example
from ..errors import InputError
from ..syntax.graph import COPULAS, Graph
from ..syntax.labels import AGENT_PREPOSITION
from ..util.words import one_line
from .paths import HEAD, TAIL, path_between

GAP, MAX_GAP, MAX_WORDINGS = "...", 5, 200
_SLOT = re.compile(r"\[([^\[\]]*)\]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_ARTICLE = "(?: the| an?)?"
_FUNCTION_WORDS = ("DET", "PUNCT", "AUX", "PART", "PRON", "SPACE", "CCONJ")
# Names that parsers read rightly, for the first slot and the second.
_STAND_INS = {"PERSON": ("John Smith", "Mary Jones"), "GPE": ("Boston", "Canada")}
_OTHERS = ("Microsoft", "Google")

#: From a text to its parsed Doc.
Parser = Callable[[str], Doc]


@dataclass(frozen=True)
class Wording:
    """The text before, between and after two slots, and the types of these, in that order.

    example: a whole sentence, and the characters of its earlier and its later argument.
    """

    parts: tuple[str, str, str]
    types: tuple[tuple[str, ...], tuple[str, ...]]
    head_first: bool
    example: tuple[str, tuple[int, int], tuple[int, int]] | None = None

    def regexes(self, tokenizer: Tokenizer) -> list[re.Pattern[str]]:
        """For text as `spelled` gives it. A mention's article need not be written."""
        before, between, after = (
            "".join(
                rf"(?: \S+){{0,{MAX_GAP}}}" if word == GAP else f" {re.escape(word)}"
                for word in spelled(tokenizer(part.strip())[:]).split()
            )
            for part in self.parts
        )
        # "acquired Quillon's rival" is not about Quillon.
        ending = rf"{after}(?!\S)" if after else r"(?! 's?(?!\S) \w)"
        return list(map(re.compile, (f"{before}{_ARTICLE}$", between + _ARTICLE, ending)))

    def parsed(self, parse: Parser) -> tuple[str | None, bool]:
        """Its path, if one says all that it does; and whether the first slot is a subject."""
        text, *places = self.example or self._filled()
        doc = parse(text)
        if not doc.has_annotation("DEP") or (GAP in text and not self.example):
            return None, False
        first, second = slots = [doc.char_span(*place, alignment_mode="expand") for place in places]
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
        head, tail = (first.root.i, second.root.i)[:: 1 if self.head_first else -1]
        linked = [token.i for token in words if token.i in graph.steps]
        path = path_between(graph, head, tail, through=linked) or ""
        said = set(re.findall(r"[^\W_]+", path))
        is_whole = all(token.i in linked or token.lower_ in said for token in words)
        is_telling = "conj" not in said and bool(said - {HEAD, TAIL, "appos", "mod", "is"})
        return path if is_whole and is_telling else None, first.root.dep_.startswith("nsubj")

    def _filled(self) -> tuple[str, tuple[int, int], tuple[int, int]]:
        text, places = "", []
        for number, (part, types) in enumerate(zip(self.parts, self.types, strict=False)):
            name = _STAND_INS.get((*types, "")[0], _OTHERS)[number]
            text += part + name
            places.append((len(text) - len(name), len(text)))
        return f"{(text + self.parts[2]).rstrip('. ')}.", places[0], places[1]


def spelled(span: Span) -> str:
    """Lower-case tokens, each after one space."""
    return "".join(f" {token.lower_}" for token in span if not token.is_space).replace("’", "'")


def read_template(template: str) -> list[Wording]:
    """One wording for each choice of its (alternatives|like these)."""
    pieces = _SLOT.split(template)
    if len(pieces) != 5 or set("[]") & set("".join(pieces)):
        raise InputError("A template has two slots, as in '[ORG] has a hub at [GPE]'.")
    (first, first_role), (second, second_role) = map(_read_slot, pieces[1::2])
    if first_role and first_role == second_role:
        raise InputError(f"Both slots are the {first_role}.")
    head_first = first_role != TAIL and second_role != HEAD
    choices = list(islice(product(*map(_choices, pieces[0::2])), MAX_WORDINGS + 1))
    if len(choices) > MAX_WORDINGS:
        raise InputError(f"Its alternatives give over {MAX_WORDINGS} wordings. Write it as a path.")
    if any("|" in part for parts in choices for part in parts):
        raise InputError("Alternatives stand in round brackets, not nested: (bought|took over).")
    return [Wording((a, b, c), (first, second), head_first) for a, b, c in choices]


def read_marked(marked: str) -> Wording:
    text, head, tail = read_example(marked)
    first, second = sorted((head, tail))
    between, after = text[first[1] : second[0]], ""
    if between.strip().lower() in ("and", "or", "&"):  # what links them comes after: "are married"
        words = re.findall(r"\w+", text[second[1] :])
        last = next((n for n, word in enumerate(words) if word.lower() not in STOP_WORDS), None)
        if last is None:
            raise InputError("Nothing but a conjunction links the two. Write it as a template.")
        after = " ".join(words[: last + 1])
    return Wording(("", between, after), ((), ()), head < tail, (text, first, second))


def write_template(parts: Sequence[str], types: Sequence[str], head_first: bool) -> str | None:
    """Of one wording. None if its words have a meaning in templates."""
    if any(set("[]|") & set(text) or GAP in text for text in (*parts, *types)):
        return None
    roles = ("", "") if head_first else (f"|{TAIL}", f"|{HEAD}")
    first, second = (f"[{name or '*'}{role}]" for name, role in zip(types, roles, strict=True))
    return one_line(f"{parts[0]} {first} {parts[1]} {second} {parts[2]}")


def _read_slot(slot: str) -> tuple[tuple[str, ...], str | None]:
    """ "ORG,GPE|tail" has two types and a role. Either may be left out."""
    names = [name.strip() for name in re.split("[,|]", slot)]
    roles = [name for name in names if name in (HEAD, TAIL)]
    if len(roles) > 1 or not all(names):
        raise InputError(f"A slot is like [ORG], [ORG,GPE], [ORG|tail] or [*], not [{slot}].")
    return tuple(name for name in names if name not in (HEAD, TAIL, "*")), (*roles, None)[0]


def _choices(text: str) -> Iterator[str]:
    pieces = [p.split("|") if n % 2 else [p] for n, p in enumerate(_CHOICE.split(text))]
    return (re.sub(" +", " ", "".join(each)) for each in islice(product(*pieces), MAX_WORDINGS + 1))
