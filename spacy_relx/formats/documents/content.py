"""What the reader of one kind of document gives back."""

from dataclasses import dataclass, field


@dataclass
class Content:
    """A document's running text, and what it says of itself.

    left_out: parts that are not in the text, each as a cause and a place such as ", page 3".
    """

    text: str
    title: str | None = None
    date: str | None = None
    url: str | None = None
    page_starts: list[int] | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)


class Unreadable(Exception):
    """A document that is passed over. The message is the cause, in the plural."""
