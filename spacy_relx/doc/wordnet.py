"""Look up English words in the excerpt of WordNet that ships in the package."""

import gzip
import re
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

#: WordNet's part of speech for each of the universal tags that the excerpt covers.
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v"}

_ENDING = re.compile(r"(?:s|es|ies|ed|ied|ing|ly)$")
# WordNet lists only lemmas, and no ending leads to these.
_IRREGULAR = re.compile(
    "(?:be|for|fore|mis|out|over|re|un|under|up|with)?(?:"
    "arisen|arose|ate|awoke|bade|began|begun|bent|bid|bidden|bit|bitten|bled|blew|blown|bore|"
    "borne?|bought|bound|bred|broken?|brought|built|burnt|came|caught|chosen?|clung|crept|dealt|"
    "did|done|drank|drawn|dreamt|drew|driven|drove|dug|dwelt|eaten|fallen|fed|fell|felt|fled|"
    "flew|flown|flung|fought|frozen?|gave|given|gone|got|gotten|grew|grown|heard|held|hid|"
    "hidden|hung|kept|knelt|knew|known|laid|lain|leant|leapt|learnt|led|left|lent|lit|lost|"
    "made|meant|met|paid|pled|ran|rang|ridden|risen|rode|rose|said|saken|sang|sank|sat|saw|"
    "seen|sent|shaken|shone|shook|shot|shown|shrank|slain|slept|slew|slid|slung|smote|sold|sook|"
    "sought|spat|sped|spent|spilt|spoken?|sprang|sprung|spun|stolen?|stood|strode|strove|struck|"
    "strung|stuck|stung|sung|sunk|swam|swept|swore|sworn|swung|taken|taught|thought|threw|thrown|"
    "told|took|tore|torn|trod|went|wept|woken?|won|wore|worn|wove|written|wrote|wrung)"
)


@lru_cache(20_000)
def is_english(word: str) -> bool:
    """Return whether a lower-case word is a form of an English noun or verb."""
    stem = _ENDING.sub("", word)
    undoubled = stem[:-1] if stem[-1:] == stem[-2:-1] else stem
    forms = (
        (word, word.removesuffix("s"), stem, f"{stem}e", f"{stem}y", undoubled)
        if stem != word
        else (word,)
    )
    is_listed = any(len(form) > 2 and form in words_in("noun", "verb") for form in forms)
    return is_listed or bool(_IRREGULAR.fullmatch(word))


@lru_cache(20_000)
def sense(lemma: str, pos: str) -> tuple[str, ...]:
    """Return a word's class, such as noun.person, then its commonest sense and its hypernyms.

    The result is empty for a word that WordNet lacks.

    pos: "n" or "v".
    """
    synsets, line = _synsets(), _line_of_lemma(pos).get(lemma)
    found = [synsets.classes[line]] if line else []
    while line:
        found.append(synsets.names[line])
        line = int(synsets.hypernyms[line])
    return tuple(found)


@cache
def words_in(*classes: str) -> frozenset[str]:
    """Return the lemmas whose commonest sense is in one of the classes.

    A class is one of WordNet's lexicographer files, such as "noun.act", or a whole part of speech:
    "noun" or "verb".
    """
    synsets = _synsets()
    wanted = {name for name in set(synsets.classes) if {name, name.partition(".")[0]} & {*classes}}
    lemmas = compress(synsets.lemmas, map(wanted.__contains__, synsets.classes))
    return frozenset(" ".join(lemmas).split())


class _Synsets(NamedTuple):
    """The columns of the file that scripts/build_wordnet.py wrote, indexed by line from 1."""

    names: list[str]
    classes: list[str]
    hypernyms: list[str]
    lemmas: list[str]


@cache
def _synsets() -> _Synsets:
    packed = Path(__file__).with_name("data").joinpath("wordnet.tsv.gz").read_bytes()
    cells = gzip.decompress(packed).decode().removesuffix("\n").replace("\n", "\t").split("\t")
    width = len(_Synsets._fields)
    return _Synsets(*(["", *cells[column::width]] for column in range(width)))


@cache
def _line_of_lemma(pos: str) -> dict[str, int]:
    synsets = _synsets()
    return {
        lemma: line
        for line, name in enumerate(synsets.classes)
        if name[:1] == pos
        for lemma in synsets.lemmas[line].split()
    }
