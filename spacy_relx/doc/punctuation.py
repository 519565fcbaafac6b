"""The characters that end sentences, begin list items and separate words."""

import re

from spacy.pipeline import Sentencizer

#: The full stops, question marks and exclamation marks of any script.
STOPS = frozenset(Sentencizer.default_punct_chars)
#: The marks that can end a sentence.
FINAL = STOPS | {"…"}
#: The quotes and brackets that may follow such a mark.
CLOSING = "\"'”’»)]}`」』"
#: A citation mark in square brackets: [1], [2, 3], [a], [note 4], [citation needed].
CITATION = re.compile(
    r"\[(?:\^\w+|(?:(?:note|nb|ref\.?)\s)?\d{1,3}[a-z]?(?:\s?[,;–-]\s*\d{1,3})*"
    r"|(?<!\s\[)[a-c]|(?<=[.,;:\]]\[)[a-z]"  # not an editor's "[a] firm" or "work[s]"
    r"|edit|update|sic|(?:[a-z\s]{1,14}whom|wh[a-z]+)\?|[a-z\s]{1,20}\sneeded)\](?![^\W\d])"
)
#: The bullet or the number with which an item of a list begins.
BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶→✓✔☐\uf000-\uf0ff]|[-*+](?=\s|$)")
NUMBERING = re.compile(r"(\(?(\d{1,3}|[a-z]|[ivx]{2,4})\)|(\d{1,3}|[a-z])\.|\[\d+\])(?=\s|$)")

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese. Korean has spaces.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff00-\uff9f\U00020000-\U0003ffff]"
)


def ends_sentence(text: str) -> bool:
    """Return whether the text ends in final punctuation, but for closing quotes and citations."""
    return CITATION.sub("", text[-60:]).rstrip(CLOSING + " ")[-1:] in FINAL


def runs_on(line: str, following: str) -> bool:
    """Return whether the words alone show that a sentence goes on in the following line."""
    return following[:1].islower() and not ends_sentence(line) and not NUMBERING.match(following)


def is_unspaced(character: str) -> bool:
    """Return whether the character is of a script that has no spaces between its words."""
    return bool(UNSPACED.match(character))


def space(line: str, following: str) -> str:
    """Return what takes the place of the break between two lines when they are joined."""
    is_closed = not following or (is_unspaced(line[-1:]) and is_unspaced(following[0]))
    return "" if is_closed else " "
