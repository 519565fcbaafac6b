"""Where mentions come from: the interface of that registered part, and the built-in sources."""

from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc, Span
from spacy.util import registry

from ..config.components import CANDIDATES
from ..doc.candidates import PLAIN_CHUNK
from ..errors import ConfigError
from .spans import retyped


class MentionSource:
    """Proposes the mentions of a Doc. A subclass needs only `__call__`.

    Terms, the names in tables and the types that labels use are applied to its output afterwards.
    """

    #: The mention types that it can find, besides those of the pipeline's entity recognizers.
    labels: Collection[str] = ()
    #: Whether the mentions are predictions, whose edges are repaired and which the linker may add
    #: to. If not, they are the user's own and stay as they are.
    is_predicted = True
    #: Whether it reads tags or the parse. If so, `extract --fast` cannot run it before the parser.
    needs_parse = True
    #: The span group that it reads, if it reads one.
    spans_key: str | None = None

    def __call__(self, doc: Doc) -> Iterable[Span]:
        """Return the mentions, each with its type as its label. They may nest and overlap."""
        raise NotImplementedError

    def is_stored_in(self, doc: Doc) -> bool:
        """Return whether a Doc that the user passes in already has this source's mentions."""
        return self.spans_key is not None and self.spans_key in doc.spans

    def fit(self, docs: Sequence[Doc], mentions: Sequence[Sequence[Span]]) -> None:
        """Learn from parsed Docs and the mentions that are marked in each, replacing what it knew.

        The Docs and the hashes of their strings are valid only during training.
        """

    def to_bytes(self) -> bytes:
        """Return what `fit` has learned, to be saved with the pipeline."""
        return b""

    def from_bytes(self, data: bytes) -> None:
        """Restore what `to_bytes` returned."""


@registry.misc("spacy_relx.EntityMentions.v1")
class EntityMentions(MentionSource):
    """Takes the named entities, `doc.ents`, as mentions."""

    needs_parse = False

    def __call__(self, doc: Doc) -> Iterable[Span]:
        return doc.ents

    def is_stored_in(self, doc: Doc) -> bool:
        return bool(doc.ents)


@registry.misc("spacy_relx.ChunkMentions.v1")
class ChunkMentions(MentionSource):
    """Takes the noun chunks as mentions, except pronouns. A chunk has its root's entity type."""

    def __call__(self, doc: Doc) -> Iterable[Span]:
        if not len(doc):
            return []
        if doc.vocab.get_noun_chunks is None or not doc.has_annotation("DEP"):
            raise ConfigError(
                "Noun chunks need a pipeline with a parser, in a language that has them."
            )
        chunks = (chunk for chunk in doc.noun_chunks if chunk.root.pos_ != "PRON")
        return [retyped(chunk, chunk.root.ent_type_ or PLAIN_CHUNK) for chunk in chunks]


@registry.misc("spacy_relx.SpanGroupMentions.v1")
class SpanGroupMentions(MentionSource):
    """Takes the spans of `doc.spans[spans_key]` as mentions, exactly as they are."""

    is_predicted = needs_parse = False
    spans_key: str

    def __init__(self, spans_key: str) -> None:
        self.spans_key = spans_key

    def __call__(self, doc: Doc) -> Iterable[Span]:
        return doc.spans.get(self.spans_key, ())


def as_source(mentions: object) -> MentionSource:
    """Return the source that the `mentions` setting stands for: a string names a built-in one."""
    if isinstance(mentions, MentionSource):
        return mentions
    if not isinstance(mentions, str):
        raise ConfigError(
            "`mentions` must be ents, chunks, the key of a span group, or a block whose `@misc` "
            f"function returns a spacy_relx.MentionSource, not {mentions!r}.",
            CANDIDATES,
        )
    named = {"ents": EntityMentions, "chunks": ChunkMentions}
    return named[mentions]() if mentions in named else SpanGroupMentions(mentions)
