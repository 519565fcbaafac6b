"""Checks that a pipeline's parser has the dependency labels that path rules need."""

from spacy.language import Language
from spacy.pipeline import DependencyParser

from .labels import SUBJECT


def why_no_paths(nlp: Language) -> str | None:
    """Say why no path can match in this pipeline's parses, or return None if paths can match.

    The graph is built from the labels of spaCy's English parsers and of Universal Dependencies.
    """
    for _, pipe in nlp.components:
        if isinstance(pipe, DependencyParser) and (labels := pipe.labels) and SUBJECT not in labels:
            return (
                "Paths need the dependency labels of spaCy's English parsers or of Universal "
                f"Dependencies, such as {SUBJECT}. This pipeline's parser has others "
                f"({', '.join(labels[1:6])}, ...)."
            )
    return None
