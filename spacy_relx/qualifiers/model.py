"""Chooses a relation's qualifiers: those that the grammar proposes, as labels have corrected it."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Span

from ..doc.relation import TIME_ROLES, Relation
from ..doc.schema import QualifierType
from ..learn.offset_regression import fit_weights
from ..modality.words import lemma
from ..syntax.labels import VERBS
from .proposals import Context
from .statement import marker_of

#: With no labels, the log-odds are this far above 0 for a proposal, and below it for any other.
PRIOR = 2.0
PENALTY, N_FEATURES = 0.5, 2**14


class Option(NamedTuple):
    """Holds a phrase in a role, and whether the grammar proposes that."""

    role: str
    span: Span
    is_proposed: bool


@dataclass(frozen=True)
class QualifierModel:
    """Holds what labeled qualifiers have taught.

    roles: for each relation, the roles that its labels have, with the types of their mentions.
    weights: those of the hashed features, so that no word of the labeled text is kept.
    """

    roles: dict[str, dict[str, QualifierType]] = field(default_factory=dict)
    weights: np.ndarray | None = None

    @classmethod
    def declaring(cls, relations: Iterable[Relation]) -> "QualifierModel":
        """Return a model that knows the roles of some labeled relations, and has no weights yet."""
        seen = defaultdict[str, dict[str, list[Span]]](lambda: defaultdict(list))
        for relation in relations:
            for role, span in relation.qualifiers.items():
                seen[str(relation.label)][role].append(span)
        return cls({k: {role: _type_of(own[role]) for role in own} for k, own in seen.items()})

    def fitted(self, examples: Iterable[tuple[Context, Mapping[str, Span]]]) -> "QualifierModel":
        """Learn from relations with all their qualifiers, for the roles that the labels have."""
        rows, offsets, is_right = [], [], []
        for context, truth in examples:
            for option in (each for each in self._options(context) if self._learns(context, each)):
                rows.append(_features(context, option))
                offsets.append(PRIOR if option.is_proposed else -PRIOR)
                is_right.append(_overlap(option.span, truth.get(option.role)))
        if not rows:
            return self
        columns = np.array(rows)
        places = np.arange(len(rows)).repeat(columns.shape[1]), columns.ravel()
        features = csr_array((np.ones(columns.size), places), shape=(len(rows), N_FEATURES))
        weights = fit_weights(features, np.array(offsets), np.array(is_right), PENALTY)
        return QualifierModel(self.roles, weights.astype(np.float32))

    def choose(self, context: Context) -> dict[str, Span]:
        """Return a phrase for each role that has one. No phrase has two roles."""
        scored = []
        for option in self._options(context):
            log_odds = PRIOR if option.is_proposed else -PRIOR
            if self.weights is not None and self._learns(context, option):
                log_odds += self.weights[_features(context, option)].sum()
            scored.append((log_odds, option))
        chosen: dict[str, Span] = {}
        for log_odds, (role, span, _) in sorted(scored, key=lambda each: -each[0]):
            if log_odds > 0 and not any(_overlap(span, other) for other in chosen.values()):
                chosen.setdefault(role, span)
        return chosen

    def _learns(self, context: Context, option: Option) -> bool:
        """Return whether the labels speak of an option's role. One role of time speaks of all."""
        own = self.roles.get(context.label, {})
        return any(
            role in own for role in (TIME_ROLES if option.role in TIME_ROLES else [option.role])
        )

    def _options(self, context: Context) -> Iterator[Option]:
        """Yield the proposals, the best first, and then all else that a labeled role allows."""
        proposed = [Option(role, span, True) for role, span, _ in context.proposals()]
        yield from proposed
        for role in self.roles.get(context.label, ()):
            for span in context.of_type(role):
                if not any(role == each.role and _overlap(span, each.span) for each in proposed):
                    yield Option(role, span, False)


def _type_of(spans: Sequence[Span]) -> QualifierType:
    """Return the types of a role's labeled mentions, and the preposition that most of them have."""
    ((marker, n_marked),) = Counter(map(marker_of, spans)).most_common(1)
    types = sorted({span.label_ for span in spans})
    return QualifierType(tuple(types) if all(types) else (), marker * (2 * n_marked > len(spans)))


def _features(context: Context, option: Option) -> list[int]:
    """Return the hashed features of an option, of which there are always equally many."""
    span, statement = option.span, context.statement
    above = [token for token in span.root.ancestors if token.pos_ != "ADP"]
    verbs = [token for token in above if token.pos_ in VERBS]
    governor, verb = (lemma(own[0]) if own else "" for own in (above, verbs))
    marker, is_attached = marker_of(span), statement.attachment(span) is not None
    place = sum(argument.start < span.start for argument in statement.arguments)
    facts = (
        (option.is_proposed, is_attached),
        (marker, is_attached),
        (governor, is_attached),
        (marker, governor),
        (verb, is_attached),
        (span.root.dep_, place),
        (span.doc[span.end : span.end + 1].text.lower(),),
    )
    keys = (repr((context.label, option.role, n, each)) for n, each in enumerate(facts))
    return [zlib.crc32(key.encode()) % N_FEATURES for key in keys]


def _overlap(one: Span, other: Span | None) -> bool:
    return other is not None and one.start < other.end and other.start < one.end
