"""Tell whether a sentence is in another language than the pipeline's.

Names say nothing about a sentence's language, so only the words without a capital letter are read.
Nearly every sentence is cleared by looking those words up. The language identifier, which takes
most of a second and 100 MB to load, sees only the rest.
"""

import re
import runpy
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import spacy
from spacy.attrs import IS_LOWER, IS_STOP, LENGTH
from spacy.tokens import Doc, Span

from ..util.arrays import running_totals
from .wordnet import is_english

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# By how much another language's log-likelihood must exceed that of the pipeline's language. English
# can do with less, since its common words are cleared beforehand and it has no close relative.
_MARGIN, _ENGLISH_MARGIN = 10.0, 3.5
# Brackets often hold a name in its own language. Amounts, addresses and codes are in no language.
_NOT_PROSE = re.compile(
    r"\([^()]{0,200}\)|(?<!\S)(?:\W?[\d.,-]+ [a-zµ]{1,2}\b|[!-~]*?(?:[/@\d_]|\w\.\w)[!-~]*)"
)
_WORD = re.compile(r"[^\W\d_](?:[^\s!-&(-@\[-`{-~“”„«»–—…])*")
# These stand in names in any text: "Banco de la Nación", "Ursula von der Leyen", "Hale et al."
_NAME_PARTICLE = re.compile(
    "af|aka|al|am|an|bint?|d[aeiou]|dal|d[aeo]s|degli|de[ilnr]|dell[ae]|e|e[lnt]|für|i|ibn|l[ae]s?|"
    "los|née?|och|og|op|te[nr]|und|v|v[ao]n|voor|vs|y|zur?"
)
# Scientific English is full of Latin, and the identifier has a class for text in no language.
_NEVER_FOREIGN = ("la", "zxx")
_IDENTIFIER_CODES = {"nb": "no"}


def is_foreign(sentence: Span) -> bool:
    """Return whether the sentence is clearly in another language than its pipeline's.

    The answer is False where that cannot be told: for a multilingual pipeline, for a language that
    the identifier lacks, and for a sentence in which every word has a capital letter.
    """
    language = sentence.doc.lang_
    if language in ("xx", "mul", ""):
        return False
    stop_words = _stop_words(language)
    words = _common_words(sentence.text)
    if all(len(word) < 3 and word.isascii() for word in words):
        return False
    if language == "en" and 2 * sum(map(_is_latin, words)) < len(words) > 2:
        return True
    known = sum(word in stop_words or (language == "en" and is_english(word)) for word in words)
    if 3 * known > 2 * len(words):
        return False
    return _is_identified_as_foreign(words, _IDENTIFIER_CODES.get(language, language))


def has_own_stop_words(doc: Doc, edges: np.ndarray) -> np.ndarray:
    """Return for the tokens between each two edges whether their stop words show them as native.

    This saves most sentences a closer look. Stop words of one or two letters do not count, since
    many languages share them.
    """
    is_stop, is_lower, lengths = doc.to_array([IS_STOP, IS_LOWER, LENGTH]).T
    is_word = (is_lower == 1) & (lengths > 2)
    words, stops = (running_totals(each)[edges] for each in (is_word, is_word & (is_stop == 1)))
    n_words, n_stops = words[1:] - words[:-1], stops[1:] - stops[:-1]
    return (n_stops >= 2) & (4 * n_stops >= n_words)


def _is_latin(word: str) -> bool:
    return any(map(str.isascii, word))


def _common_words(text: str) -> list[str]:
    """Return the words that are not names or parts of names."""
    words = (word.rstrip("'’") for word in _WORD.findall(_NOT_PROSE.sub(" ", text)))
    return [word for word in words if word == word.lower() and not _NAME_PARTICLE.fullmatch(word)]


def _is_identified_as_foreign(words: Sequence[str], language: str) -> bool:
    """Return whether the words look foreign as a whole, and few of them look native alone."""
    if language not in _identifier().labels:
        return False
    other, margin = _likeliest_other(" ".join(words), language)
    if margin < (_ENGLISH_MARGIN if language == "en" else _MARGIN):
        return False
    # A foreign name or quotation may outweigh the rest: "Médecins sans frontières hires Hale".
    theirs = [word for word in words if word in _stop_words(other)]
    ours = [word for word in words if word not in theirs and _looks_native(word, language)]
    return 4 * len(ours) < len(words) or len(theirs) > len(ours)


def _looks_native(word: str, language: str) -> bool:
    if language == "en" and not _is_latin(word):
        return False
    margin = _likeliest_other(word, language)[1]
    is_listed = language == "en" and is_english(word)
    return len(word) > 2 and (
        margin < 0 or (is_listed and (margin < _ENGLISH_MARGIN or len(word) > 6))
    )


@lru_cache(maxsize=1024)
def _likeliest_other(text: str, language: str) -> tuple[str, float]:
    """Return the likeliest other language, and its log-likelihood ratio to this one."""
    scores = dict(_identifier().rank(f" {text} "))
    own = scores.pop(language)
    other = next(code for code in scores if code not in _NEVER_FOREIGN)
    return other, scores[other] - own


@cache
def _stop_words(language: str) -> Collection[str]:
    """Return spaCy's stop words for a language, or none if it lacks the language.

    The file is run by itself, since importing a language such as French takes seconds.
    """
    path = Path(spacy.__file__).parent / "lang" / language / "stop_words.py"
    return runpy.run_path(str(path))["STOP_WORDS"] if path.is_file() else ()


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
