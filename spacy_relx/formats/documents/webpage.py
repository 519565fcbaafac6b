"""Reads the main text of web pages.

Trafilatura finds the main text, but on short or unusual pages it drops or repeats paragraphs.
So the text is taken from the page itself, and trafilatura has a vote on each block.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from ...doc.punctuation import ends_sentence
from ...util import extras
from ..decoding import decode
from .blocks import Block, blocks, parse
from .content import Content, declared_date, declared_url
from .prose import running_text, tidy, without_marker

_BOILERPLATE = (
    "//nav | //dialog | //footer[not(ancestor::blockquote)] | //*[@role='navigation'"
    " or @role='contentinfo' or @role='dialog' or @role='alertdialog' or @role='search']"
    " | //a[@class='headerlink'] | //sup[contains(@class, 'reference')]"
)
# Words in a class or an id that mark what surrounds an article, though not reliably.
_BOILERPLATE_NAME = re.compile(
    r"(?<![a-z])(ads?|advert\w*|aside|banner|breadcrumbs?|comments?|consent\w*|cookies?\w*|copyright"
    r"|footer|gdpr|masthead|menu|nav|navbar|navigation|newsletter|noscript|promo|related|share"
    r"|sidebar|social|subscribe)(?![a-z])"
)
_NOTICE = re.compile(r"©|copyright (©|\(c\)|\d{4})|(we|this (web)?site) uses? cookies", re.I)
_DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date'"
    " or @name='DC.date' or @name='dc.date' or @name='citation_publication_date']/@content"
    " | //time[@itemprop='datePublished' or @pubdate]/@datetime"
    " | /*[count(//article) = 1]//article//header//time/@datetime"
)
_URLS = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
_CHARSET = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?:meta|\?xml)\s[^<>]*?\b(?:charset|encoding)\s*=[\s\"']*([\w:.-]+)",
    re.IGNORECASE | re.DOTALL,
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# An article is never just one of these, so what stands beside it belongs to the article too.
_PARTS = {*_HEADINGS, "p", "pre", "blockquote", "ul", "ol", "li", "dl", "dt", "dd"}
_PARTS |= {"table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"}
_IN_ITEM = "ancestor-or-self::*[self::li or self::dd or self::td]"
_STATEMENT = 3  # words: as few as can state a relation
_LONG = 300  # characters: more than a notice or a teaser has
_TITLES = ("//meta[@property='og:title']/@content", "//head/title", "//h1")


def read_webpage(data: bytes) -> Content:
    tree = parse(decode(data, _charset(data)))
    title = next(filter(None, (tree.xpath(f"normalize-space({path})") for path in _TITLES)), None)
    url, date = declared_url(tree.xpath(_URLS)), declared_date(_dates(tree))
    for element in tree.xpath(_BOILERPLATE):
        # One that was never closed has swallowed the article.
        if not element.xpath(".//main | .//h1[not(ancestor::dialog)]/following-sibling::p"):
            element.drop_tree()
    found = [b for b in blocks(tree) if len(b.text) > _LONG or not _NOTICE.match(b.text)]
    main = list(_main_text(tree, found))
    content = Content(running_text(block.text for block in main), title, date, url)
    if any(len(block.text) > _LONG and not block.is_link for block in set(found) - set(main)):
        content.left_out.append(("comments and sidebars of web pages", ""))
    return content


def _charset(data: bytes) -> str | None:
    """Return the label that a page declares. One that can be read as ASCII is not truly UTF-16."""
    labels = (found[1].decode() for found in _CHARSET.finditer(data) if found[1])
    return next((label for label in labels if not label.lower().startswith("utf-16")), None)


def _dates(tree: Any) -> list[str]:
    """Return only dates that the markup declares. Trafilatura would also guess from the text."""
    linked_data = " ".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    return [*tree.xpath(_DATES), *re.findall(r'"datePublished"\s*:\s*"(.{10})', linked_data)]


def _main_text(tree: Any, found: list[Block]) -> Iterator[Block]:
    extract = extras.require("trafilatura").extract
    extracted = extract(deepcopy(tree), fast=True, include_comments=False) or ""
    votes = {without_marker(tidy(line)) for line in re.split(r"[\n|]", extracted)}
    boilerplate = _boilerplate_elements(tree, found)
    chosen = [
        b for b in found if b.text in votes and not b.is_link and b.element not in boilerplate
    ]
    container = _common_ancestor(chosen, tree)
    while container.tag in _PARTS:
        container = container.getparent()
    article = set(container.iter())
    is_short_page = sum(len(block.text) for block in chosen) <= _LONG
    for block in found:
        tag, is_inside, is_chosen = block.element.tag, block.element in article, block.text in votes
        if block.element in boilerplate:
            is_kept = is_inside and is_chosen and not block.is_link
        elif block.is_link:
            is_kept = is_chosen and (tag in ("td", *_HEADINGS) or ends_sentence(block.text))
        else:
            # Items and cells often have no stop, and on a short page the votes mean little.
            may_lack_stop = is_short_page or block.element.xpath(_IN_ITEM)
            is_statement = may_lack_stop and len(block.text.split()) >= _STATEMENT
            is_kept = is_inside or tag == "h1" or ends_sentence(block.text) or is_statement
        if is_kept:
            yield block


def _boilerplate_elements(tree: Any, found: list[Block]) -> set[Any]:
    """Return the elements in menus, sidebars and the like, going by their classes and ids.

    A wrapper such as "has-sidebar" is none of these: it holds the headline or most of the text.
    """
    lengths = dict.fromkeys(tree.iter(), 0)
    for block in found:
        lengths[block.element] += 0 if block.is_link else len(block.text)
    for element in reversed(list(tree.iterdescendants())):
        lengths[element.getparent()] += lengths[element]
    wrappers = set(tree.xpath("(//h1 | //main)/ancestor-or-self::*"))
    boilerplate: set[Any] = set()
    for element in tree.iterdescendants():
        # The id of a section or a heading is made from its title, such as "related-work".
        identifier = "" if element.tag in ("section", *_HEADINGS) else element.get("id", "")
        names = f"{element.tag} {element.get('class', '')} {identifier}".lower()
        is_wrapper = element in wrappers or lengths[element] > 0.8 * lengths[tree]
        if element.getparent() in boilerplate or (
            _BOILERPLATE_NAME.search(names) and not is_wrapper
        ):
            boilerplate.add(element)
    return boilerplate


def _common_ancestor(chosen: list[Block], tree: Any) -> Any:
    if not chosen:
        return tree
    around_first = {chosen[0].element, *chosen[0].element.iterancestors()}
    return next((e for e in chosen[-1].element.iterancestors() if e in around_first), tree)
