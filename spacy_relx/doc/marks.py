"""What stands in a sentence without being part of it: citation marks, tickers and credits."""

import re
from collections.abc import Iterator

from .punctuation import CITATION

# Possessive, or a long list that is no ticker would be tried in exponentially many ways.
_SYMBOL = r"[A-Z\d][A-Za-z\d]{0,2}+[A-Z\d.\-]{0,9}+(?:\s[A-Z]{1,2}\b)?"
_LISTING = rf"[A-Za-z][\w.&/\s]{{1,28}}:\s*[\"“]?{_SYMBOL}[\"”]?"
_EXCHANGE = r"(?i:NYSE|NASDAQ|AMEX|LSE|TSX|ASX|OTC\w*|Euronext|ticker(?:\ssymbol)?)"
_TICKER = (
    rf"{_LISTING}(?:\s*(?:[,;/]|and)\s*(?:{_LISTING}|{_SYMBOL})){{0,5}}(?:\s-\s[\w\s-]{{1,30}})?"
    rf"|{_EXCHANGE}[\s,-]+[A-Z]{{1,5}}|[A-Z\d]{{1,6}}[a-z]?\.[A-Z]{{1,2}}(?<![A-Z]\.[A-Z]\.[A-Z])"
    r"|\$[A-Z]{1,5}"
)
# Elsewhere in a sentence, a firm in brackets may well matter: "Mira Voss (Quillon Labs)".
_AGENCY = (
    r"(?i:Reuters|Bloomberg|Xinhua|Kyodo|Yonhap|Interfax|Dow\sJones|(?:The\s)?Associated\sPress"
    r"|PR\s?Newswire|Business\sWire|Globe\s?Newswire|Getty\sImages)|AP|AFP|UPI|dpa|DPA|ANSA|TASS|PTI"
)
_CREDIT = (
    rf"(?:{_AGENCY})(?:\sPhoto)?(?:\s?[/,]\s?[A-Z\d][\w\s.'’-]{{1,30}}){{0,4}}"
    r"|(?i:(?:sources?|photos?|images?|pictures?|credits?):|via\s|(?:additional\s)?"
    r"(?:reporting|editing|writing|photo)\sby\s)[^()\[\]]{1,200}"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|June?|July?|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|ust|\w*ber)?\b"
_AUTHOR = rf"(?!{_MONTH})[A-Z][\w'’-]+"
_REFERENCE = rf"{_AUTHOR}(?:\set\sal\.?|\s(?:and|&)\s{_AUTHOR})?,?\s(?:19|20)\d\d[a-z]?"
_REFERENCES = rf"(?:see\s)?{_REFERENCE}(?:;\s{_REFERENCE})*(?:,\spp?\.\s?[\d–-]+)?"

# Signs, emoji, and characters that take no room, such as the soft hyphen.
_SIGNS = r"†‡™®℠\u26a0-\u27bf\U0001f1e6-\U0001faff\ufe0f\xad\u200b\u2060\ufeff"
# Every alternative begins with a rare character, so that the search is quick.
_MARK = re.compile(
    rf"(?=[\[(<*^⁰¹²³⁴-⁹\d{_SIGNS}])(?:"
    rf"{CITATION.pattern}"
    rf"|[(\[<]\s*(?:{_TICKER}|{_CREDIT}|{_REFERENCES})\s*[)\]>]"
    rf"|\*{{2,3}}|[{_SIGNS}][{_SIGNS}\u200d]*"
    # A raised number after a word marks a note. In km² or 10⁶ it does not.
    r"|(?:(?<=[^\W\d]{3})|(?<=[.,;:!?\"”’)]))(?:[⁰¹²³⁴-⁹]+|\*(?!\w))"
    r"|(?<=[a-z]{4}\.)\d{1,3}(?=\s+[A-Z]|\s*$)"
    r"|(?<=[^\W\d][.,])\(\d{1,3}\)|(?:(?<=[^\W\d]{3})|(?<=[.,]))\^\d{1,3}\b"
    r")"
)
_BARE_TICKER = re.compile(rf",\s{_EXCHANGE}:\s?{_SYMBOL}(?:,|(?=\.))")
_DASH = r"(?:--?|[–—])"
# After a dateline any name in brackets is a credit: "OSLO, May 4 (Nordpress) - Brantex bought".
_PLACE = r"[A-Z]{2}[A-Z.\s/]{0,30}?(?:,[\w.\s]{1,20}?){0,4}"
_DATELINES = [
    re.compile(opening)
    for opening in (
        rf"(?:{_PLACE})??(\s*(?:\(\s?[A-Z][\w\s]{{1,25}}\)|/[A-Z]\w+/)\s*(?:{_DASH}|:)\s*)(?=\S)",
        rf"{_PLACE}((?:\s{_DASH}\s|\s?—\s?))(?=[A-Z\"“])",
        rf"((?:{_AGENCY})\s?(?:{_DASH}\s|:)\s*)(?=\S)",
    )
]
# At a block's end: a credit, or what leads on to the next item of a list.
_ENDING = re.compile(rf"(?:\s{_DASH}\s?(?:{_AGENCY})\.?|[,;](?:\sand)?)$")


def marks(block: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each mark in a block. They may overlap."""
    yield from (found.span() for found in _MARK.finditer(block))
    if ":" in block:
        yield from (found.span() for found in _BARE_TICKER.finditer(block))
    if ending := _ENDING.search(block, max(len(block) - 30, 0)):
        yield ending.span()


def dateline_credit(block: str) -> tuple[int, int] | None:
    """Return the place of the credit or dash that parts a dateline from the first sentence."""
    found = next(filter(None, (dateline.match(block) for dateline in _DATELINES)), None)
    return found.span(1) if found else None
