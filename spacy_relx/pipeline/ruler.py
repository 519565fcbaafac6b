"""The `relation_ruler` component."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..attribution.objection import CHECKS_OF_RULES, Objection
from ..attribution.sentence import Attribution
from ..config.settings.ruler import RulerSettings
from ..corpus.running import run_components
from ..doc import storage
from ..doc.candidates import PLAIN_CHUNK, Candidates, get_candidates
from ..doc.hidden import Visible
from ..doc.relation import Relation
from ..errors import ConfigError, InputError, ModelError, warn
from ..formats.jsonl import read_lines, write_lines
from ..rules.matching import Match, RuleSet
from ..rules.rule import Rule
from ..scoring.examples import score_examples
from .writer import RelationWriter, parsing_pipes

BUILTIN = "builtin"
BUILTIN_FILE = Path(__file__).parent.parent / "rules" / "builtin.jsonl"
FORMAT_VERSION = 1
_WORD = re.compile(r"[^\W_]+")
PATTERNS_FILE, SETTINGS_FILE = "patterns.jsonl", "ruler.json"

#: Rules, a file of them, or "builtin"; or a list that mixes these.
Patterns = str | os.PathLike[str] | Iterable[Mapping[str, Any] | str | os.PathLike[str]]


class RelationRuler(RelationWriter):
    """Finds relations by rules, which docs/rules.md describes."""

    runs_alone = True

    def __init__(self, nlp: Language, name: str, settings: RulerSettings) -> None:
        super().__init__(nlp, name, settings)
        self._set = RuleSet(nlp, self._parse)

    def __len__(self) -> int:
        return len(self.rules)

    def __contains__(self, label: str) -> bool:
        return label in self.labels

    @property
    def rules(self) -> Sequence[Rule]:
        return self._set.rules

    @rules.setter
    def rules(self, rules: Iterable[Rule]) -> None:
        self._set = replace(self._set, rules=list(rules))

    @property
    def patterns(self) -> list[dict[str, Any]]:
        return [json.loads(json.dumps(rule.data)) for rule in self.rules]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({rule.label for rule in self.rules}))

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(sorted({rule.id for rule in self.rules}))

    def add_patterns(self, patterns: Patterns) -> None:
        """If one is wrong, none is added."""
        is_single = isinstance(patterns, str | os.PathLike | Mapping)
        added = []
        for number, item in enumerate([patterns] if is_single else patterns):  # type: ignore[arg-type]
            if not isinstance(item, str | os.PathLike):
                added.append(Rule.read(item, f"rule {number}"))
            elif str(item) == BUILTIN and self.nlp.lang != "en":
                raise ConfigError("The built-in rules are for English.", self.name)
            else:
                path = BUILTIN_FILE if str(item) == BUILTIN else Path(item)
                if not (rules := _read_rules(path)):
                    raise InputError("The file has no rules.", path)
                added += rules
        self.rules = [*self.rules, *added]

    @staticmethod
    def is_builtin(rule: Rule) -> bool:
        return str(rule.where).startswith(str(BUILTIN_FILE))

    def clear(self) -> None:
        self.rules = []

    def remove(self, label: str) -> None:
        self._remove("label", label)

    def remove_by_id(self, pattern_id: str) -> None:
        self._remove("id", pattern_id)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        patterns: str | list[dict[str, Any]] | None = None,
    ) -> None:
        """Given patterns, or a file of them, these replace those that it has."""
        if patterns:
            self.clear()
            self.add_patterns(patterns)

    def check_pipeline(self, is_final: bool) -> None:
        """Raises if a rule needs what the pipeline lacks, and warns of types that nothing finds.

        is_final: whether it is too late for labels or a table to bring such types.
        """
        candidates = self.candidates
        state, named = candidates.state, {name for rule in self.rules for name in rule.named_types}
        found = {
            PLAIN_CHUNK,
            *candidates.base_types,
            *state.style.types,
            *(label for _, label in (*state.terms, *state.table_names)),
        }
        if is_final and (absent := sorted(named - found)):
            warn(f"The rules' types {absent} are not found in raw text. Add --terms.")
        self._set.check(self._parse("It runs."))

    def matches(self, doc: Doc, found: Candidates | None = None) -> list[Match]:
        """Return the plain matches of every rule, which are fit to teach a learner.

        found: the candidates to use in place of the Doc's own.
        """
        found = found or get_candidates(doc)
        matches = list(self._matches(doc, found, hedged=False))
        if not matches or found.given or not self.candidates.settings.check_parties:
            return matches
        attribution = Attribution(visible := Visible(doc), found.mentions)

        def is_meant(match: Match) -> bool:
            pair = visible.inward(match.head), visible.inward(match.tail)
            pairs = attribution.true_pairs(*pair, partial(_objects_to, [match.rule]))
            return pair in pairs

        return list(filter(is_meant, matches))

    def _matches(self, doc: Doc, found: Candidates, hedged: bool) -> Iterator[Match]:
        """Yield the matches of every rule, within the schema and the given pairs."""
        candidates = self.candidates
        schema, places = candidates.schema, [(m.start, m.end) for m in found.mentions]
        given = {frozenset((places[i], places[j])) for i, j in found.pairs if found.given}
        for head, tail, rule in self._set.matches(
            doc, found.mentions, candidates.state.style.types, hedged
        ):
            is_open = not found.given or frozenset(map(_place, (head, tail))) in given
            if is_open and schema.allows(rule.label, head.label_, tail.label_):
                is_symmetric = rule.symmetric or rule.label in schema.symmetric
                is_turned = is_symmetric and tail.start < head.start
                yield Match(tail, head, rule) if is_turned else Match(head, tail, rule)

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        if not self.rules:
            warn(f"{self.name} has no rules, so it adds no relations.")
        if (candidates := self.candidates) is self._own_candidates:
            docs = list(map(candidates, docs))
        return [self._relations(doc) for doc in docs]

    def accepts(self, relation: Relation, objection: Objection) -> bool:
        return _objects_to([rule for rule in self.rules if rule.id == relation.rule], objection)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.candidates.schema.symmetric)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({**self._settings, "patterns": self.patterns})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        content = srsly.msgpack_loads(bytes_data)
        self._restore(content, self.name)
        self.rules = [Rule.read(data, f"rule {n}") for n, data in enumerate(content["patterns"])]
        return self

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """To a folder; or only the rules, to a .jsonl file."""
        if (path := Path(path)).suffix != ".jsonl":
            path.mkdir(parents=True, exist_ok=True)
            srsly.write_json(path / SETTINGS_FILE, self._settings)
        write_lines(path if path.suffix == ".jsonl" else path / PATTERNS_FILE, self.patterns)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        if (path := Path(path)).is_dir():
            try:
                self._restore(json.loads((path / SETTINGS_FILE).read_bytes()), path)
            except (OSError, KeyError, TypeError, json.JSONDecodeError):
                raise ModelError(f"{SETTINGS_FILE} is damaged or missing.", path) from None
        self.rules = _read_rules(path / PATTERNS_FILE if path.is_dir() else path)
        return self

    def _relations(self, doc: Doc) -> list[Relation]:
        """Where several rules say the same, the first of those with the best score is named."""
        found: dict[tuple[Any, ...], Relation] = {}
        for head, tail, rule in sorted(
            self._matches(doc, get_candidates(doc), hedged=True),
            key=lambda match: -match.rule.score,
        ):
            if rule.score >= self.threshold_in_force:
                relation = Relation(
                    head,
                    tail,
                    rule.label,
                    rule.score,
                    self.name,
                    "unknown",
                    rule=rule.id,
                    symmetric=rule.symmetric,
                )
                found.setdefault(storage.claim(relation), relation)
        return list(found.values())

    def _remove(self, key: str, value: str) -> None:
        if len(kept := [rule for rule in self.rules if getattr(rule, key) != value]) == len(self):
            raise InputError(f"No rule has the {key} {value!r}.", self.name)
        self.rules = kept

    def _parse(self, text: str) -> Doc:
        candidates = self.candidates
        running = parsing_pipes(self.nlp, [self, candidates], candidates.disabled_on_purpose)
        return next(run_components(running, [self.nlp.make_doc(text)]))

    @property
    def _settings(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "choices": dict(self.choices)}

    def _restore(self, settings: Mapping[str, Any], where: object) -> None:
        if (version := settings["format_version"]) != FORMAT_VERSION:
            raise ModelError(f"The rules have format version {version}: upgrade spacy-relx.", where)
        self.choices = settings["choices"]


def _objects_to(rules: Sequence[Rule], objection: Objection) -> bool:
    """A rule says whose fact it means, so only a party that it never mentions is in its way."""
    words = {word for rule in rules for word in _WORD.findall(str(rule.data).lower())}
    is_meant = not words.isdisjoint((objection.word.lower_, objection.word.lemma_.lower()))
    return objection.check in CHECKS_OF_RULES and not is_meant


def _read_rules(path: Path) -> list[Rule]:
    return [Rule.read(data, f"{path}, line {line}") for line, data in read_lines(path, "rule")]


def _place(span: Span) -> tuple[int, int]:
    return span.start, span.end
