"""Scores in the form that `spacy train` and `nlp.evaluate` expect."""

from collections.abc import Collection, Iterable
from typing import Any

from spacy.training import Example

from ..doc import storage
from .relations import RelationScorer

_SHORT = {"p": "precision", "r": "recall", "f": "f1"}


def score_examples(
    examples: Iterable[Example], source: str, symmetric: Collection[str]
) -> dict[str, Any]:
    """Of one component's relations. spaCy predicts from raw text, so on predicted mentions."""
    scorer = RelationScorer(symmetric)
    for example in examples:
        if storage.is_labeled(example.reference):
            found = [r for r in storage.get_relations(example.predicted) if r.source == source]
            scorer.add(example.reference, example.predicted, found)
    scores = scorer.scores()
    return {
        **{f"rel_micro_{short}": scores["micro"][key] for short, key in _SHORT.items()},
        "rel_per_type": {
            label: {short: values[key] for short, key in _SHORT.items()}
            for label, values in scores["per_label"].items()
        },
    }
