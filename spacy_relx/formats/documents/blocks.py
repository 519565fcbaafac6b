"""Splits HTML into its blocks of visible text, in order."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .content import Unreadable
from .prose import paragraphs_of, superscript, unwrap

_BLOCK = re.compile(
    r"address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption"
    r"|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|t[dhr]|table"
)
_HIDDEN = (
    "//script | //style | //template | //svg | //title | //iframe | //select | //textarea"
    " | //button | //video | //audio | //rt | //rp | //annotation | //body//*[@hidden='']"
    " | //del | //s | //strike | //sup[.//a[contains(@href, '#')]]"
    " | //a[contains(@href, '#')][sup][normalize-space() = normalize-space(sup)]"
    " | //body//*[contains(@style, 'line-through')]"
    " | //body//*[@hidden='hidden' or contains(translate(@style, ' ', ''), 'display:none')]"
)
_LINE_BREAK = "\x00"  # which no parsed text holds


class Block(NamedTuple):
    """A paragraph, the element that it stands in, and whether it is nearly all links."""

    text: str
    element: Any
    is_link: bool


def parse(html: str) -> Any:
    """Parse a page or a fragment into an lxml tree."""
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    if "\0" in html:
        raise Unreadable("damaged documents")
    # Browsers read on after the end tags, and lxml does not.
    html = re.sub(r"</(body|html)\s*>", "", html, flags=re.IGNORECASE)
    tree = document_fromstring(f"{html}<p>".encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable("web pages that are nested too deeply")
    return tree


def blocks(tree: Any) -> Iterator[Block]:
    """Yield the paragraphs of a tree, without what a reader would not see as text."""
    from lxml.etree import iterwalk

    hidden = set(tree.xpath(_HIDDEN))
    open_blocks, pieces = [tree], list[str]()
    n_linked_letters = link_depth = pre_depth = 0
    pattern = ""  # for each piece with words, "a" if it is in a link and "-" if not
    walk = iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        step = 1 if event == "start" else -1
        if element in hidden and event == "start":
            walk.skip_subtree()
            continue
        if element not in hidden:
            if _BLOCK.fullmatch(element.tag) or element is tree:
                text = "".join(pieces)
                # Words between links make a statement: "<a>Voss</a> founded <a>Quillon</a>".
                is_link = n_linked_letters > 0.8 * _letters(text) and not re.search("a-+a", pattern)
                lines = "\n".join(map(unwrap, text.split(_LINE_BREAK)))
                yield from (
                    Block(paragraph, open_blocks[-1], is_link) for paragraph in paragraphs_of(lines)
                )
                pieces, n_linked_letters, pattern = [], 0, ""
                if event == "start":
                    open_blocks.append(element)
                else:
                    open_blocks.pop()
            elif element.tag == "br" and event == "start":
                pieces.append(_LINE_BREAK)
            link_depth += step * (element.tag == "a" and "href" in element.attrib)
            pre_depth += step * (element.tag == "pre")
        text = (element.text if event == "start" else element.tail) or ""
        if element.tag == "sup" and event == "start":
            text = superscript("".join(pieces[-5:]), text)
        pieces.append(text.replace("\n", _LINE_BREAK) if pre_depth else text)
        n_linked_letters += _letters(text) if link_depth else 0
        pattern += ("a" if link_depth else "-") * any(map(str.isalpha, text))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
