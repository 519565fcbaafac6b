"""The `text_cleaner` and `text_restorer` components, which stand around the base pipeline."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..doc.cleaning import clean
from ..doc.retokenizing import set_group
from ..doc.token_vectors import drop_transformer_output, get_token_vectors
from ..errors import ConfigError
from ..mentions.revising import PRESET
from .candidates import RelationCandidates

_ALIGNMENT = "relx_alignment"


class TextCleaner(Pipe):
    """Hands the components after it a Doc of clean sentences, with each block set apart.

    It leaves a Doc alone if that is already parsed, or if no `text_restorer` is enabled.
    """

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp, self.name = nlp, name

    def __call__(self, doc: Doc) -> Doc:
        if doc.has_annotation("DEP") or not self._will_be_restored():
            return doc
        revises = RelationCandidates.of(self.nlp).settings.revise_entities
        if revises and doc.has_annotation("ENT_IOB") and doc.ents:
            set_group(doc, PRESET, doc.ents)
        if (cleaned := clean(doc, self.nlp.tokenizer, split=revises)) is None:
            return doc
        doc, alignment = cleaned
        doc.user_data[_ALIGNMENT] = alignment
        return doc

    def _will_be_restored(self) -> bool:
        """Return whether the restorer is enabled. Raise if the pipeline has none in its place."""
        components = self.nlp._components
        following = components[[pipe for _, pipe in components].index(self) + 1 :]
        name, next_of_ours = next((each for each in following if is_ours(each[1])), ("", None))
        if not isinstance(next_of_ours, TextRestorer):
            cause = "Add `text_restorer` after the base pipeline, before any relation component."
            raise ConfigError(cause, self.name)
        return name not in self.nlp._disabled


class TextRestorer(Pipe):
    """Moves the annotations of a Doc that `text_cleaner` made onto the original text."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        if get_token_vectors(doc) is not None:  # they take its place from here on
            drop_transformer_output(doc)
        alignment = doc.user_data.pop(_ALIGNMENT, None)
        return doc if alignment is None else alignment.restore(doc)


def is_ours(pipe: object) -> bool:
    """Return whether a component is one of this package's, and no part of the base pipeline."""
    return type(pipe).__module__.startswith("spacy_relx.") and not hasattr(pipe, "is_plain")


def is_text_pipe(pipe: object) -> bool:
    """Return whether a component only cleans or restores the text."""
    return isinstance(pipe, TextCleaner | TextRestorer)


def base_pipes(pipes: Iterable[Any]) -> list[Any]:
    """Return the components that parse the text, which stand before the linker and the pairing."""
    return list(takewhile(lambda pipe: is_text_pipe(pipe) or not is_ours(pipe), pipes))


def around_base(pipes: Sequence[Any]) -> tuple[list[Any], list[Any], list[Any]]:
    """Split components into those up to the cleaner, those it cleans for, and all others."""
    start = next((n + 1 for n, pipe in enumerate(pipes) if isinstance(pipe, TextCleaner)), 0)
    end = next((n for n in range(start, len(pipes)) if is_ours(pipes[n])), len(pipes))
    return list(pipes[:start]), list(pipes[start:end]), list(pipes[end:])
