"""Making, saving and loading pipelines for the commands."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy
from confection import ConfigValidationError
from spacy.language import Language
from thinc.api import Config

from ..errors import ConfigError, ModelError, RelxError
from ..formats.files import reading
from ..pipeline.candidates import RelationCandidates
from ..pipeline.checks import components_of
from ..pipeline.factories import CONFIGS, DEFAULTS
from ..pipeline.learner import PairLearner

PathLike = str | os.PathLike[str]
DEFAULT_BASE = "en_core_web_md"
CANDIDATES, FEATURIZER = "relation_candidates", "relation_featurizer"
PROPAGATION, CLUSTERER = "label_propagation_rel", "spectral_rel_clusterer"
OURS = {CANDIDATES, FEATURIZER, PROPAGATION, CLUSTERER}
MODEL_MARKER = f"{CANDIDATES}/state.json"


@dataclass(frozen=True)
class Recipe:
    """The options that every command that builds a pipeline shares. None keeps the config's value.

    base: the spaCy pipeline to build on: a package, a folder, or "blank:en".
    config: the name of a shipped config, or a file, to lay over the default config.
    mentions: "ents", "chunks", or the key of a span group.
    terms: a CSV file of names that become mentions.
    schema: a YAML or JSON file of relations and their argument types.
    overrides: settings by their dotted names, such as "components.relation_candidates.mentions".
    """

    base: PathLike | None = None
    config: PathLike | None = None
    mentions: str | None = None
    terms: PathLike | None = None
    schema: PathLike | None = None
    seed: int | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    def build(self, learner: str, onto: Language | None = None, **options: Any) -> Language:
        """The base pipeline with candidates, features and this learner, which takes `options`.

        onto: a pipeline that has candidates and features already, to use instead of the base.
        """
        config = self._merged({"seed": self.seed, **options}, learner)
        paths = config["paths"]
        nlp = onto or load_pipeline(paths["base"])
        if onto is None:
            for name in OURS.intersection(nlp.component_names):
                nlp.remove_pipe(name)
        for name in (CANDIDATES, FEATURIZER, learner):
            if name not in nlp.component_names:
                _add(nlp, name, config["components"][name])
        candidates = nlp.get_pipe(CANDIDATES)
        assert isinstance(candidates, RelationCandidates)
        candidates.initialize(schema_path=paths["schema"], terms_path=paths["terms"])
        return nlp

    def _merged(self, options: Mapping[str, Any], learner: str) -> dict[str, Any]:
        """Later wins: the default config, `config`, the options, the overrides."""
        config = DEFAULTS.copy()
        if self.config is not None:
            for key, value in _flattened(_read_config(self.config)).items():
                _set(config, key, value, self.config)
        chosen = {
            "paths.base": self.base,
            "paths.terms": self.terms,
            "paths.schema": self.schema,
            f"components.{CANDIDATES}.mentions": self.mentions,
            **{f"components.{learner}.{key}": value for key, value in options.items()},
        }
        for key, value in chosen.items():
            if value is not None:
                _set(config, key, value)
        for key, value in self.overrides.items():
            _set(config, key, value, strict=True)
        return config


def load_pipeline(name: PathLike) -> Language:
    try:
        return spacy.load(os.fspath(name))
    except RelxError:
        raise
    except (OSError, ValueError, ImportError) as error:
        if "[E050]" not in str(error):
            raise ModelError(f"The pipeline cannot be loaded. {error}", name) from None
        raise ModelError(
            "There is no such pipeline folder or package. For one of spaCy's, run "
            f"`python -m spacy download {name}`, or get spacy-model-{name} from conda-forge.",
            name,
        ) from None


def load_model(model: PathLike | Language) -> Language:
    """A pipeline that can find relations."""
    nlp = model if isinstance(model, Language) else load_pipeline(model)
    if not components_of(nlp, PairLearner):
        raise ModelError(
            "This pipeline has no relation component. Make one with `spacy relx train`, or use "
            "the `model` folder that `spacy relx discover` writes.",
            None if nlp is model else model,
        )
    return nlp


def save_model(nlp: Language, folder: Path) -> None:
    """Under a name of its own, so that its wheel cannot replace the base pipeline's."""
    meta = nlp.meta
    if "relx_base" not in meta:
        meta["relx_base"] = f"{meta['lang']}_{meta['name']}-{meta['version']}"
        meta.update(name="relations", version="0.1.0", author="", email="", url="")
        meta.pop("performance", None)
    meta["description"] = f"Relation extraction with spacy-relx, built on {meta['relx_base']}."
    nlp.to_disk(folder)


def _read_config(name: PathLike) -> Config:
    shipped = {path.stem: path for path in sorted(CONFIGS.glob("*.cfg"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise ConfigError(f"This is neither a file nor one of the configs {list(shipped)}.", name)
    with reading(path) as file:
        text = file.read()
    try:
        return Config().from_str(_with_parent_sections(text))
    except Exception as error:  # confection lets configparser's many errors through
        raise ConfigError(" ".join(str(error).split()), path) from None


def _with_parent_sections(text: str) -> str:
    """spaCy wants [a] before [a.b], which would be most of a short overlay."""
    declared = [line.strip()[1:-1] for line in text.splitlines() if line.startswith("[")]
    parents = {name.rsplit(".", cut)[0] for name in declared for cut in range(name.count(".") + 1)}
    return "".join(f"[{name}]\n" for name in sorted(parents - set(declared))) + text


def _flattened(section: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in section.items():
        is_section = isinstance(value, Mapping)
        flat |= _flattened(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat


def _set(
    config: dict[str, Any], dotted: str, value: Any, where: object = None, strict: bool = False
) -> None:
    """Settings must exist, except within one that is itself a mapping, such as `groups`."""
    *sections, key = path = dotted.split(".")
    known: Any = DEFAULTS
    for part in path[:3]:
        if not isinstance(known, Mapping) or part not in known:
            choices = f" Choose from {list(known)}." if isinstance(known, Mapping) else ""
            raise ConfigError(f"There is no setting {dotted!r}.{choices}", where)
        known = known[part]
    if strict and not (len(path) > 2 and path[0] == "components" and path[1] in OURS):
        raise ConfigError(
            f"Only the relation components' settings can be overridden, not {dotted!r}."
        )
    for part in sections:
        config = config.setdefault(part, {})
        if not isinstance(config, dict):
            raise ConfigError(f"There is no setting {dotted!r}: {part!r} is a plain value.", where)
    config[key] = value


def _add(nlp: Language, name: str, block: Mapping[str, Any]) -> None:
    try:
        nlp.add_pipe(
            block["factory"], name, config={k: v for k, v in block.items() if k != "factory"}
        )
    except ConfigValidationError as error:
        causes = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors]
        raise ConfigError("; ".join(causes) or str(error).strip(), name) from None
