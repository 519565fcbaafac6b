"""The `relation_ruler` component."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..attribution.objection import Objection
from ..config.settings.ruler import RulerSettings
from ..corpus.running import run_components
from ..doc.candidates import PLAIN_CHUNK, Candidates
from ..doc.relation import Relation
from ..doc.schema import QualifierType
from ..errors import InputError, ModelError, warn
from ..formats.jsonl import write_lines
from ..rules.files import Patterns, read_rule_file, read_rules
from ..rules.matcher import RuleMatcher, overrules
from ..rules.rule import Rule
from ..rules.rule_set import Match, RuleSet
from ..scoring.relations import score_examples
from .candidates import RelationCandidates
from .writer import RelationWriter, parsing_pipes

FORMAT_VERSION = 3
PATTERNS_FILE, SETTINGS_FILE = "patterns.jsonl", "ruler.json"


class RelationRuler(RelationWriter):
    """Finds relations by rules, which docs/rules.md describes."""

    runs_alone = True

    def __init__(self, nlp: Language, name: str, settings: RulerSettings) -> None:
        super().__init__(nlp, name, settings)
        self._set = RuleSet(nlp, self._parse)
        # The settings of its own candidates that keep the behaviour of the release that saved it.
        self._pins: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.rules)

    def __contains__(self, label: str) -> bool:
        return label in self.labels

    @property
    def rules(self) -> Sequence[Rule]:
        return self._set.rules

    @rules.setter
    def rules(self, rules: Iterable[Rule]) -> None:
        self._set.rules = rules

    @property
    def patterns(self) -> list[dict[str, Any]]:
        return [json.loads(json.dumps(rule.data)) for rule in self.rules]

    @property
    def labels(self) -> tuple[str, ...]:
        return self._set.labels

    @property
    def qualifiers(self) -> dict[str, dict[str, QualifierType]]:
        """Return the roles that the rules declare for each relation."""
        return self._set.qualifiers

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(sorted({rule.id for rule in self.rules}))

    @property
    def matcher(self) -> RuleMatcher:
        """Return the rules with the schema and the mention types that the candidates have now."""
        candidates = self.candidates
        names = candidates.finder.type_mapping.types
        return RuleMatcher(self._set, candidates.schema, names, candidates.settings.check_parties)

    def add_patterns(self, patterns: Patterns) -> None:
        """Add rules, or those of a file. If one is wrong, none is added."""
        self.rules = [*self.rules, *read_rules(patterns, str(self.nlp.lang), self.name)]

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
        """Replace the rules with the given patterns, or with those of a file, if there are any."""
        if patterns:
            self.clear()
            self.add_patterns(patterns)

    def check_pipeline(self, is_final: bool) -> None:
        """Raise if a rule needs what the pipeline lacks, and warn of types that nothing finds.

        is_final: whether it is too late for labels or a table to bring such types.
        """
        finder = self.candidates.finder
        named = {name for rule in self.rules for name in rule.named_types} - {PLAIN_CHUNK}
        listed = {*finder.type_mapping.types, *finder.terms.labels, *finder.table_names.labels}
        if is_final and (absent := sorted(named - {*finder.base_types, *listed})):
            warn(f"The rules' types {absent} are not found in raw text. Add --terms.")
        self._set.check(self._parse("It runs."))

    def matches(self, doc: Doc, found: Candidates | None = None) -> list[Match]:
        """Return the plainly asserted matches of every rule, as `RuleMatcher.matches` does."""
        return self.matcher.matches(doc, found)

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        if not self.rules:
            warn(f"{self.name} has no rules, so it adds no relations.")
        if (candidates := self.candidates) is self._own_candidates:
            docs = list(map(candidates, docs))
        matcher = self.matcher
        return [matcher.relations(doc, self.name, self.threshold_in_force) for doc in docs]

    def accepts(self, relation: Relation, objection: Objection) -> bool:
        return overrules([rule for rule in self.rules if rule.id == relation.rule], objection)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.candidates.schema.symmetric)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({**self._header, "patterns": self.patterns})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        content = srsly.msgpack_loads(bytes_data)
        self._restore(content, self.name)
        self.rules = [Rule.read(data, f"rule {n}") for n, data in enumerate(content["patterns"])]
        return self

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """Save the component in a folder, or only its rules in a .jsonl file."""
        if (path := Path(path)).suffix != ".jsonl":
            path.mkdir(parents=True, exist_ok=True)
            srsly.write_json(path / SETTINGS_FILE, self._header)
        write_lines(path if path.suffix == ".jsonl" else path / PATTERNS_FILE, self.patterns)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        if (path := Path(path)).is_dir():
            try:
                self._restore(json.loads((path / SETTINGS_FILE).read_bytes()), path)
            except (OSError, KeyError, TypeError, json.JSONDecodeError):
                raise ModelError(f"{SETTINGS_FILE} is damaged or missing.", path) from None
        self.rules = read_rule_file(path / PATTERNS_FILE if path.is_dir() else path)
        return self

    def _remove(self, key: str, value: str) -> None:
        if len(kept := [rule for rule in self.rules if getattr(rule, key) != value]) == len(self):
            raise InputError(f"No rule has the {key} {value!r}.", self.name)
        self.rules = kept

    def _parse(self, text: str) -> Doc:
        candidates = self.candidates
        running = parsing_pipes(self.nlp, [self, candidates], candidates.disabled_on_purpose)
        return next(run_components(running, [self.nlp.make_doc(text)]))

    @property
    def _header(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "choices": dict(self.choices),
            "pins": self._pins,
            "reads_implied": self._set.reads_implied,
        }

    def _restore(self, settings: Mapping[str, Any], where: object) -> None:
        if (version := settings["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise ModelError(f"The rules have format version {version}: upgrade spacy-relx.", where)
        self.choices = settings["choices"]
        self._pins = settings["pins"] if version > 1 else dict(RelationCandidates.upgrades[2].pins)
        self._set.reads_implied = version > 2 and settings["reads_implied"]
        self._own_candidates.pin(self._pins)
