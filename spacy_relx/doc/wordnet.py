"""Look up English words in the excerpt of WordNet that ships in the package."""

import gzip
import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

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


@cache
def words_in(*classes: str) -> frozenset[str]:
    """Return the lemmas whose commonest sense is in one of the classes.

    A class is one of WordNet's lexicographer files, such as "noun.act", or a whole part of speech:
    "noun" or "verb".
    """
    found = (
        lemmas
        for name, lemmas in _lemmas_by_class().items()
        if name in classes or name.partition(".")[0] in classes
    )
    return frozenset(" ".join(found).split())


@cache
def _lemmas_by_class() -> dict[str, str]:
    """Return the lemmas of each lexicographer file, separated by spaces."""
    packed = files("spacy_relx").joinpath("features/data/wordnet.tsv.gz").read_bytes()
    synsets = defaultdict(list)
    for line in gzip.decompress(packed).decode().splitlines():
        _, name, _, lemmas = line.split("\t")
        synsets[name].append(lemmas)
    return {name: " ".join(lemmas) for name, lemmas in synsets.items()}
