"""Reads Markdown, by rendering it as HTML and taking that page's blocks."""

import functools
import re
import tomllib
from bisect import bisect_right
from html import escape
from typing import Any

import srsly
from srsly.ruamel_yaml.error import YAMLError

from ...doc import layout
from .blocks import blocks, parse
from .content import Content, declared_date, declared_url
from .prose import running_text

SUFFIXES = (".md", ".markdown")
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(\S.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
# What programs for notes add to Markdown: [[page]], [[page|words]], ![[picture]] and > [!NOTE].
_WIKI_MARKUP = re.compile(r"!\[\[.*?\]\]|^\[!\w+\][+-]?|\[\[(?:[^][|]*\|)?([^][]+)\]\](?![(\[])")
_BLOCK_END = "\u2029"  # Unicode's paragraph separator
_NEED_NO_CLOSING_TAG = ("a", "br", "hr", "img", "input", "li", "p", "span", "wbr")
_HIDDEN_TOKENS = ("fence", "footnote_ref", "footnote_anchor")


def read_markdown(text: str) -> Content:
    """Return the prose of a Markdown text, and what its front matter says of it."""
    fields, body = _split_front_matter(re.sub("\r\n?", "\n", text))
    parser, notes = _parser(), dict[str, Any]()
    tokens = parser.parse(body, notes)
    html = parser.renderer.render(tokens, parser.options, notes)
    tree = parse(html.replace(_BLOCK_END, "<br><br>"))
    return Content(
        running_text(block.text for block in blocks(tree)),
        str(fields.get("title") or tree.xpath("normalize-space(//h1)")),
        declared_date([str(fields.get("date"))]),
        declared_url([str(fields.get("url"))]),
        left_out=[("blocks of code in Markdown", "") for token in tokens if token.type == "fence"],
    )


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the YAML or TOML fields above a text, and the rest. Prose between rules is text."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        fields = srsly.yaml_loads(found[2]) if found[1] == "---" else tomllib.loads(found[2])
    except (ValueError, YAMLError):  # a title with a colon is enough to break YAML
        fields = {} if re.match(r"[\w-]+ ?[:=]", found[2]) else None
    if not isinstance(fields, dict):
        return {}, text
    return {str(key).lower(): value for key, value in fields.items()}, text[found.end() :]


@functools.cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    # People indent prose more often than they mark code by indenting it.
    parser = MarkdownIt("js-default", {"html": True}).disable("code")
    parser.use(footnote_plugin, always_match_refs=True).use(tasklists_plugin)
    parser.core.ruler.before("inline", "standalone_lines", _prepare_lines)
    for kind in _HIDDEN_TOKENS:
        parser.add_render_rule(kind, lambda *_: "")
    parser.add_render_rule("html_inline", _render_tag)
    return parser


def _render_tag(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """Show a tag that its paragraph never closes as text, or "<title>" would hide what follows."""
    tag = tokens[index].content
    name = re.match(r"<([\w-]*)", tag)[1].lower()  # type: ignore[index]
    closings = (token.content.lower().startswith(f"</{name}") for token in tokens[index:])
    return tag if not name or name in _NEED_NO_CLOSING_TAG or any(closings) else escape(tag)


def _prepare_lines(state: Any) -> None:
    """Mark the lines that stand alone, which Markdown would run together.

    That is judged before the markup goes, since an editor wraps lines with their markup in them.
    """
    line_ends = [found.end() for found in re.finditer("\n", state.src)]
    wrapped: set[int] = set()  # the numbers of the lines that go on with the line before
    for start, end in layout.blocks(state.src):
        wrapped.update(
            range(bisect_right(line_ends, start) + 1, bisect_right(line_ends, end - 1) + 1)
        )
    for token in state.tokens:
        if token.type == "inline" and token.map:
            first, *rest = token.content.split("\n")
            marked = (
                line if number in wrapped else f"{_BLOCK_END} {line}"
                for number, line in enumerate(rest, token.map[0] + 1)
            )
            token.content = _WIKI_MARKUP.sub(r"\1", "\n".join([first, *marked]))
