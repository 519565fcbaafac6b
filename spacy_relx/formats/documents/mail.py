"""Reads e-mail messages."""

import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import MIMEPart
from typing import Any

from ..decoding import decode
from .blocks import blocks, parse
from .content import Content, Unreadable
from .prose import BREAK, paragraphs_of, running_text, tidy

_TAGS = r"(\s|\[[^\]]*\]|ext(ernal)?:)*"  # which lists and gateways put before a subject
_FORWARD = re.compile(_TAGS + r"(fwd?|wg|tr|rv)\s*:", re.IGNORECASE)
_REPLY = re.compile(_TAGS + r"(res?|aw|sv|antw|odp|回复|答复)(\[\d+\])?\s*[:：]", re.IGNORECASE)
# Lines behind ">", with the "On Monday, Mira wrote:" above them, which may itself be wrapped.
_QUOTE = re.compile(
    r"(^((On|Am|Le|El) .{0,200}\n)?"
    r".{0,200}\b(wrote|writes|schrieb|écrit|escribió).{0,100}:[ \t]*\n+)?"
    r"(^>.*\n*)+",
    re.MULTILINE,
)
# Outlook does not mark what it quotes: it appends it, below the old message's headers.
_HISTORY = re.compile(
    r"^(-{2,} ?Original Message ?-{2,}"
    r"|(From|Von|De) ?: .*\n+(Sent|Date|Gesendet|Envoyé|Enviado) ?: )",
    re.MULTILINE,
)
_QUOTING = "//blockquote[@type='cite' or contains(@class, 'gmail_quote')]/descendant-or-self::*"


def read_mail(data: bytes) -> tuple[Content, dict[str, bytes]]:
    """Return a message's text, without the earlier mail it quotes, and its attachments by name."""
    message = message_from_bytes(data.replace(b"\r\n", b"\n"), policy=policy.default)
    if not message.keys():
        raise Unreadable("damaged documents")
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("encrypted e-mails")
    bodies, attachments = [], dict[str, bytes]()
    for part in _parts(message):
        if _is_body(part):
            bodies.append(_text(part))
        else:
            attachments[_unused_name(part, attachments)] = _payload(part)
    subject, text = _subject(message), BREAK.join(bodies)
    # What is forwarded is the point of the message, and new to whoever gets it.
    if _FORWARD.match(subject):
        new_text = text = re.sub(r"(?m)^>(?!\d)[> ]*", "", text)
    elif _REPLY.match(subject) or "in-reply-to" in message or "references" in message:
        new_text = _QUOTE.sub(BREAK, _HISTORY.split(text, maxsplit=1)[0])
    else:
        new_text = text
    sent = getattr(message.get("date"), "datetime", None)
    content = _content(new_text, subject, sent and sent.date().isoformat())
    if new_text != text:
        content.left_out.append(("quotations of earlier e-mails in replies", ""))
    return content, attachments


def read_attached_text(data: bytes) -> Content:
    return _content(decode(data))


def _content(text: str, subject: str = "", date: str | None = None) -> Content:
    return Content(running_text(paragraphs_of(text)), subject, date)


def _subject(message: Any) -> str:
    """Decode the subject, reading charset labels as a browser does and Python does not."""
    raw = next((value for key, value in message.raw_items() if key.lower() == "subject"), "")
    if not raw.isascii():  # it is in the body's charset, and was not encoded for mail
        raw = decode(raw.encode("ascii", "surrogateescape"), message.get_content_charset())
        return str(policy.default.header_factory("subject", raw))
    try:
        parts = decode_header(tidy(raw))
    except HeaderParseError:
        return raw
    return "".join(part if isinstance(part, str) else decode(part, label) for part, label in parts)


def _parts(part: Any) -> Iterator[Any]:
    """Yield the leaf parts of a message, with only one of each set of alternatives."""
    if part.get_content_maintype() != "multipart":
        yield part
    elif not part.is_multipart():
        raise Unreadable("damaged documents")
    elif part.get_content_subtype() == "alternative":
        # HTML marks its paragraphs, and the plain twin may be a mere "view this in a browser".
        choices = [list(_parts(choice)) for choice in part.iter_parts()]
        yield from max(choices, key=lambda leaves: (_has(leaves, "html"), _has(leaves, "plain")))
    else:
        for child in part.iter_parts():
            yield from _parts(child)


def _has(parts: list[Any], subtype: str) -> bool:
    return any(part.get_content_subtype() == subtype for part in parts)


def _is_body(part: MIMEPart) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment()


def _text(part: Any) -> str:
    """Return a body as plain text, with ">" before what it quotes."""
    text = decode(part.get_payload(decode=True), part.get_content_charset())
    if part.get_content_subtype() == "html":
        tree = parse(text)
        quoting = set(tree.xpath(_QUOTING))
        return BREAK.join("> " * (block.element in quoting) + block.text for block in blocks(tree))
    text = text.replace("\r\n", "\n")
    if part.get_param("format") == "flowed":
        joint = "" if part.get_param("delsp") == "yes" else " "
        text = re.sub(r"(?<!^--) \n(?=[^>\n])", joint, text, flags=re.MULTILINE)
    return text


def _payload(part: Any) -> bytes:
    if part.get_content_type() == "text/plain":
        return _text(part).encode("utf-8-sig")
    if part.get_content_maintype() == "text" and (label := part.get_content_charset()):
        return decode(part.get_payload(decode=True), label).encode("utf-8-sig")
    return part.get_payload(0).as_bytes() if part.is_multipart() else part.get_payload(decode=True)


def _unused_name(part: MIMEPart, taken: dict[str, bytes]) -> str:
    name = tidy(part.get_filename("")) or "attachment"
    if "." not in name or part.get_content_type() == "message/rfc822":
        suffix = mimetypes.guess_extension(part.get_content_type()) or ""
        name = name.removesuffix(suffix) + suffix
    return f"{len(taken) + 1}-{name}" if name in taken else name
