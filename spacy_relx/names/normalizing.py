"""The normal forms of a name, from the strictest to the loosest.

| Function    | Ignores, besides what the rows above do                                           |
|-------------|-----------------------------------------------------------------------------------|
| `visible`   | Invisible characters, the width of spaces, and the Unicode normal form            |
| `canonical` | Punctuation that is no sign, ligatures and character width; "&" is "and"          |
| `name_key`  | A leading "the", stops after initials, and letter case, except in a short symbol  |
| `skeleton`  | Accents, all letter case, gaps between words, minus signs and decimal points      |

Names with equal keys are one. Equal skeletons only propose a match, which `matching` then checks.
"""

import re
import unicodedata

from ..util.words import folded, one_line

#: In a canonical name, it stands for a gap that another writer might close, as in "Wal-Mart".
SOFT_GAP = "\t"
#: In a name of up to so many letters, case has meaning: CO is a gas, and Co is a metal.
MAX_SYMBOL = 3
HYPHENS, APOSTROPHES = "-‐‑‒–−", "'’‘‛ʼ`´′"

_UNSEEN = "\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
# These shape the letters of Persian and of Indic scripts, and do nothing among Latin ones.
_JOINERS = "\u200c\u200d"
_TRADE_MARKS = "®™©℠"
_INVISIBLE = re.compile(f"\xad[ \t\r]*\n\\s*|[{_UNSEEN}]|(?<![\u0600-\U0010ffff])[{_JOINERS}]")
_MEANINGLESS = re.compile(f"\xad[ \t\r]*\n\\s*|[{_UNSEEN}{_JOINERS}{_TRADE_MARKS}]")
#: Matches the line break of a word that is cut after a hyphen.
CUT_WORD = re.compile(r"(?<=\w[-‐‑])[ \t\r]*\n[\s>]*(?=\w)")
# A quoted mail begins each of its lines with ">".
_LINE_BREAK = re.compile(r"\n[\s>]*")

_HYPHEN, _APOSTROPHE = (re.compile(f"[{marks}]") for marks in (HYPHENS, APOSTROPHES))
# Without a gap, 10² would become 102.
_RAISED_DIGIT = re.compile(r"(?<=\d)(?=[²³¹⁰⁴-⁹¼-¾⅐-⅞])")
_SEPARATORS = r"\s_.,!'\"“”„«»()\[\]—―\-"
_SIGN = r"""
    (?<=\d)[.,](?=\d)                      # 1.5
  | (?<![\w.-])(?:-(?=\.?\d)|\.(?=\w))     # -5 and .5
  | (?<=[\w(])-(?![\w-])                   # CD4- and (-)-menthol
  | (?<=\d)'(?!\w)                         # 5'
"""
_WORD = re.compile(f"((?:[^{_SEPARATORS}]+|{_SIGN})+)", re.VERBOSE)
_GAP_IN_NUMBER = re.compile(r"(?<=\d)\s(?=\d)")
_GAP_IN_INITIALS = re.compile(r"(?<=\b[^\W\d])\t(?=[^\W\d]\b)")
_NOT_IN_SKELETON = re.compile(
    f"[>{_SEPARATORS}{re.escape(HYPHENS + APOSTROPHES)}{_UNSEEN}{_JOINERS}]+"
)
_BEFORE_FOLDING = re.compile(f"[{_TRADE_MARKS}´]")
_FORMULA = re.compile(r"(?=.*[a-z])(?=.*\d)(?:[A-Z][a-z]?\d*)+")
_ARTICLE = re.compile(r"\s*the[\s_]+(?=\S)", re.IGNORECASE)


def visible(name: str) -> str:
    """Return the characters that a reader sees, on one line."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", _INVISIBLE.sub("", name))
    return one_line(_LINE_BREAK.sub(" ", name) if "\n" in name else name)


def canonical(name: str) -> str:
    """Return the name's words, with a space or a `SOFT_GAP` between each two.

    The words keep their case, their accents and their signs, as in "C++", "CD4-" and ".5".
    """
    if not name.isascii():
        name = _RAISED_DIGIT.sub(" ", _APOSTROPHE.sub("'", _MEANINGLESS.sub("", name)))
        name = _HYPHEN.sub("-", unicodedata.normalize("NFKC", name))
    if not name.replace(" ", "").isalnum():
        parts = _WORD.split(_LINE_BREAK.sub(" ", CUT_WORD.sub("", name)).replace("&", " and "))
        for index in range(2, len(parts) - 1, 2):
            parts[index] = _gap(*parts[index - 1 : index + 2])
        if words := "".join(parts[1:-1]):
            return _GAP_IN_NUMBER.sub("-", words)
    return _GAP_IN_NUMBER.sub("-", one_line(name))


def name_key(name: str) -> str:
    """Return a key that two spellings share only if nothing tells them apart."""
    words = " ".join(with_initials_joined(canonical(without_article(name))).split())
    return symbol_case(words) or words.casefold()


def skeleton(text: str) -> str:
    """Return a key that all spellings of a name share, and some other names too.

    The skeleton of a text is that of its parts put together, so it can be built token by token.
    """
    return without_gaps(text, "")


def without_gaps(text: str, replacement: str) -> str:
    """Return the text's skeleton, with `replacement` where a gap was."""
    if not text.isascii():
        text = _BEFORE_FOLDING.sub(" ", text)
    return _NOT_IN_SKELETON.sub(replacement, folded(text).replace("&", " and "))


def symbol_case(words: str) -> str:
    """Return a short symbol or a formula in the case that tells it from others, or else "".

    A word of three letters may owe its capital to the start of a sentence, so "Flu" gives "flu".
    """
    n_letters = sum(map(str.isalpha, words))
    if n_letters > MAX_SYMBOL:
        return words if _FORMULA.fullmatch(words) else ""
    return words.lower() if n_letters == MAX_SYMBOL and words.istitle() else words


def without_article(name: str) -> str:
    """Return the name without a leading "the"."""
    return name[article.end() :] if (article := _ARTICLE.match(name)) else name


def with_initials_joined(words: str) -> str:
    """Join the single letters in a canonical name, so that "U.S." reads as "US"."""
    return _GAP_IN_INITIALS.sub("", words) if SOFT_GAP in words else words


def _gap(before: str, separator: str, after: str) -> str:
    is_in_initials = separator == ". " and len(before) == len(after) == 1
    return SOFT_GAP if is_in_initials or separator in ("-", "'", ".") else " "
