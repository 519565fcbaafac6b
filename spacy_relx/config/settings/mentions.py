"""The settings of the components that find, link and pair mentions."""

from dataclasses import dataclass
from typing import Any, Literal

from ..ranges import Count, CountOrZero, Fraction
from .common import Settings, default


@dataclass(frozen=True)
class LinkerSettings(Settings):
    """The settings of `mention_linker`."""

    person_types: list[str] = default(["PERSON", "PER"])
    """The mention types of people, in any letter case. Types learned from these count too."""
    organization_types: list[str] = default(["ORG", "ORGANIZATION", "COMPANY"])
    """The mention types of organizations, likewise."""
    pronouns: bool = True
    """Whether to resolve pronouns."""
    descriptions: bool = True
    """Whether to resolve descriptions such as "the company", and "it" beyond its own clause."""
    variants: bool = True
    """Whether to link a name's variants: a term's abbreviation, plural and adjective, a country's
    adjective, and the other names of a text's subject. A person then goes by their fullest name,
    and else by their commonest."""
    favor_subject: bool = True
    """Whether what a text opens by defining has the first claim to pronouns and short names."""
    min_confidence: Fraction = 0.85
    """The share of the salience that one entity must have, for a pronoun or a description. Higher
    resolves fewer, and more of them rightly."""
    resolver: Any = default({"@misc": "spacy_relx.RuleResolver.v1"})
    """The registered `Resolver`, which groups the mentions into entities."""


@dataclass(frozen=True)
class CandidatesSettings(Settings):
    """The settings of `relation_candidates`."""

    mentions: Any = "ents"
    """`ents`, `chunks`, the key of a span group, whose spans may nest and overlap, or a block that
    names a registered `MentionSource`."""
    revise_entities: bool = True
    """Whether an English recognizer's entities are made whole, and their types weighed against the
    rest of the document."""
    learn_mentions: Literal["auto", "always", "never"] = "auto"
    """Whether training learns a tagger for the labeled mentions. `auto` does if the entities fall
    short of them, and the tagger does better on held-out text."""
    set_ents: bool = False
    """Whether to replace `doc.ents` with the mentions that it finds."""
    sentence_window: CountOrZero = 0
    """How many sentence breaks a pair may cross."""
    max_distance: Count = 30
    """Each mention is paired with at most this many of those that follow it."""
    n_salient: CountOrZero = 3
    """How many of a document's most mentioned entities are paired with the mentions of other
    sentences, besides its first entity. It applies once the pipeline has learned from `facts`."""
    check_language: bool = True
    """Whether a sentence in another language than the pipeline's gives no relations."""
    check_parties: bool = True
    """Whether the components after it drop a relation that belongs to someone else."""
