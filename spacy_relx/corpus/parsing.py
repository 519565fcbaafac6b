"""Running the base pipeline in worker processes, on the text that is not in the cache."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from spacy import pipeline
from spacy.language import Language
from spacy.tokens import Doc

from ..config.options import FitOptions, WorkerOptions, options_of
from ..errors import warn
from ..util.cache import Cache, digest, optional_cache
from ..util.workers import Workers
from .fingerprint import is_transformer, parse_fingerprint
from .packing import Packed, content_of, pack, packed, unpack, unpacked
from .running import by_length, characters, run_components

# These pipes are known to depend only on the tokens, and to write only what `pack` keeps.
_PLAIN_PIPES = (
    *(pipeline.Tok2Vec, pipeline.Tagger, pipeline.Morphologizer, pipeline.AttributeRuler),
    *(pipeline.Lemmatizer, pipeline.EditTreeLemmatizer, pipeline.DependencyParser),
    *(pipeline.SentenceRecognizer, pipeline.Sentencizer),
    *(pipeline.EntityRecognizer, pipeline.EntityRuler),
)


@dataclass(frozen=True)
class Resources:
    """Says where the work is done, and whether its results are kept.

    cache: whether parses, features and encodings are kept on disk for later runs.
    salt: the base pipeline's `parse_fingerprint`, for a caller that parses many times.
    """

    cache: bool = False
    workers: Workers = field(default_factory=Workers)
    salt: bytes | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Resources":
        """Make the resources that a command's shared options ask for."""
        return cls(
            options_of(FitOptions, options)["cache"], Workers(**options_of(WorkerOptions, options))
        )


IN_PROCESS = Resources()


class _Batch(NamedTuple):
    """Some Docs, and those of them that must be parsed, each with its key in the cache."""

    docs: list[Doc]
    unseen: list[tuple[Doc, bytes]]


def process(
    nlp: Language, stages: Sequence[Sequence[Any]], docs: Iterable[Doc], resources: Resources
) -> Iterator[Doc]:
    """Yield the Docs in order, annotated by three lists of components in turn.

    stages: those before the base pipeline, its own, and those after it. Only its own are run by the
        workers and cached.
    """
    before, base, after = stages
    return run_components(after, _parse(nlp, base, run_components(before, docs), resources))


def _parse(
    nlp: Language, pipes: Sequence[Any], docs: Iterable[Doc], resources: Resources
) -> Iterator[Doc]:
    """Yield the Docs as the base pipeline annotates them, in this process if that is best."""
    batches = by_length(docs, characters)
    first = list(islice(batches, 2))
    custom = [pipe for pipe in pipes if not is_plain(pipe)]
    if custom and resources.workers.are_elsewhere:
        warn(f"The text is parsed in one process, since {custom[0]!r} is not a standard pipe.")
    # One batch is parsed sooner than a worker starts. Without a transformer, it is also parsed
    # sooner than the pipeline's fingerprint is taken.
    if len(first) < 2:
        is_worthwhile = resources.salt is not None or any(map(is_transformer, pipes))
        resources = Resources(resources.cache and is_worthwhile, salt=resources.salt)
    if custom or not pipes or resources == IN_PROCESS:
        yield from run_components(pipes, chain.from_iterable(chain(first, batches)))
        return
    with optional_cache(resources.cache) as cache:
        salt = (resources.salt or parse_fingerprint(nlp, pipes)) if cache else b""
        yield from _annotated(nlp, pipes, chain(first, batches), resources.workers, cache, salt)


def _annotated(
    nlp: Language,
    pipes: Sequence[Any],
    batches: Iterable[list[Doc]],
    workers: Workers,
    cache: Cache | None,
    salt: bytes,
) -> Iterator[Doc]:
    """Yield the Docs in order, with annotations from the cache or else from the workers."""
    recalled = (_recall(batch, cache, salt) for batch in batches)
    # No worker is started before the first Doc that the cache lacks.
    for first in recalled:
        if first.unseen:
            break
        yield from first.docs
    else:
        return
    waiting: deque[_Batch] = deque()

    def tasks() -> Iterator[list[Any]]:
        # Even a batch with nothing to parse is a task, or no limit would be set on those waiting.
        for batch in chain([first], recalled):
            waiting.append(batch)
            yield [packed(doc) if workers.are_elsewhere else doc for doc, _ in batch.unseen]

    parsed: Iterator[list[bytes]] = workers.map(_annotate, (nlp, pipes), tasks())
    for results in parsed:
        docs, unseen = waiting.popleft()
        for (doc, _), annotations in zip(unseen, results, strict=True):
            if workers.are_elsewhere:
                unpack(doc, annotations)
        if cache:
            cache.put(dict(zip((key for _, key in unseen), results, strict=True)))
        yield from docs


def _recall(docs: list[Doc], cache: Cache | None, salt: bytes) -> _Batch:
    """Give the Docs the annotations that the cache has for them."""
    keys = [digest(salt, content_of(doc)) for doc in docs]
    known, unseen = cache.get(keys) if cache else {}, []
    for doc, key in zip(docs, keys, strict=True):
        if key in known:
            unpack(doc, known[key])
        else:
            unseen.append((doc, key))
    return _Batch(docs, unseen)


def _annotate(shared: tuple[Language, Sequence[Any]], task: list[Doc | Packed]) -> list[bytes]:
    """Parse one batch, in a worker, and return each Doc's packed annotations."""
    nlp, pipes = shared
    docs = (each if isinstance(each, Doc) else unpacked(nlp.vocab, each) for each in task)
    return [pack(doc) for doc in run_components(pipes, docs)]


def is_plain(pipe: object) -> bool:
    """Return whether a pipe is a standard one, whose work can be cached and moved."""
    if is_transformer(pipe) or hasattr(pipe, "is_plain"):
        return True
    return isinstance(pipe, _PLAIN_PIPES) and type(pipe).__module__.startswith("spacy.")
