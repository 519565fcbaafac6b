"""Making a pipeline from a base, a config and the commands' options."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import spacy
from catalogue import RegistryError
from confection import ConfigValidationError
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2Vec
from spacy.util import get_model_meta, get_package_path, is_package

from ..config.components import (
    ACCURATE_BASE,
    CANDIDATES,
    CLEANER,
    CLUSTERER,
    DEFAULT_BASE,
    FEATURIZER,
    LINKER,
    NETWORKS,
    QUALIFIER,
    RESTORER,
    RULER,
    TOKEN_VECTORS,
    VERIFIER,
    default_config,
    defaults,
    settings_in,
)
from ..config.options import RecipeOptions, options_of
from ..corpus.fingerprint import is_transformer
from ..errors import ConfigError, ModelError, RelxError, warn
from ..pipeline.candidates import RelationCandidates
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..rules.files import Patterns
from ..util.extras import how_to_install, require
from ..util.fetching import fetch_pipeline
from ..util.words import one_line
from .overrides import FEATURE_BASED, OURS, Overlay, in_order, read_overlay, set_setting

PathLike = str | os.PathLike[str]
CLUSTERER_FEATURIZER = "clusterer_featurizer"
_INSTALL_PLUGIN = f"It needs spacy-curated-transformers. {how_to_install('trf')}"


@dataclass(frozen=True)
class Recipe:
    """Holds the `RecipeOptions` of a command, and builds the pipeline that they describe.

    verifies: whether an English pipeline ends in `relation_verifier`.
    """

    base: PathLike | None = None
    optimize: str | None = None
    config: PathLike | None = None
    mentions: str | None = None
    terms: PathLike | None = None
    schema: PathLike | None = None
    rules: Patterns | None = None
    seed: int | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    verifies: bool = False

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Recipe":
        """Make the recipe from a command's shared options."""
        return cls(**options_of(RecipeOptions, options))

    def learner(self, choices: Sequence[str]) -> str:
        """Return the one of these components that the config is for, or else the first."""
        return self._overlay.learner(choices)

    @cached_property
    def _overlay(self) -> Overlay:
        return Overlay() if self.config is None else read_overlay(self.config)

    def build(self, learner: str, onto: Language | None = None, **options: Any) -> Language:
        """Return the base pipeline with the linker, candidates, features and this learner.

        onto: a discovered pipeline, to use instead of the base. Its clusterer keeps a featurizer of
            its own.
        options: the learner's settings that the command has options for.
        """
        config = self.merged({"seed": self.seed, **options}, learner)
        paths, blocks = config["paths"], config["components"]
        nlp = onto or load_pipeline(paths["base"] or DEFAULT_BASE)
        for name in OURS.intersection(nlp.component_names) if onto is None else ():
            nlp.remove_pipe(name)
            if name == RULER:
                warn(
                    f"The rules of --base are not kept. Give its {RULER}/patterns.jsonl to --rules."
                )
        if onto is not None:
            nlp.rename_pipe(FEATURIZER, CLUSTERER_FEATURIZER)
        for name, block in self._overlay.pipes.items():
            if onto is not None:
                raise ConfigError(f"With --clusters, {name} stays as it is.", self.config)
            _renew_recognizer(nlp, name, block, self.config)
        if onto is None:
            add_text_cleaning(nlp)
            _add_word_vectors(nlp)
        names = _components(learner, blocks[learner].get("teacher"))
        if self.verifies and nlp.lang == "en":
            names.append(VERIFIER)
            # Beside a transformer's vectors and a judge, the default encoder adds next to nothing.
            encoder, usual = blocks[FEATURIZER]["encoder"], defaults(FEATURIZER)["encoder"]
            if TOKEN_VECTORS in nlp.pipe_names and encoder == usual | {"enabled": True}:
                encoder["enabled"] = False
        for name in [*names, *[QUALIFIER] * (learner != CLUSTERER)]:
            if name not in nlp.component_names:
                add_component(nlp, name, blocks[name])
            elif settings_in(blocks[name]) not in (
                defaults(name),
                settings_in(nlp.get_pipe_config(name)),
            ):
                raise ConfigError(f"With --clusters, {name} keeps the settings of `discover`.")
        candidates = nlp.get_pipe(CANDIDATES)
        assert isinstance(candidates, RelationCandidates)
        candidates.initialize(schema_path=paths["schema"], terms_path=paths["terms"])
        nlp.config["sources"] = config["sources"]
        if self.rules is not None:
            add_rules(nlp, self.rules, blocks[RULER])
        return nlp

    def merged(self, options: Mapping[str, Any], learner: str) -> dict[str, Any]:
        """Return the settings that result from all their sources.

        Of the defaults, `optimize`, `config`, the options and the overrides, the later one wins.
        """
        config = default_config()
        if self.optimize is not None:
            check_optimize(self.optimize)
        config["components"][FEATURIZER]["encoder"]["enabled"] = self.optimize == "accuracy"
        for key, value in self._overlay.settings.items():
            set_setting(config, key, value, OURS, self.config)
        chosen = {
            "paths.base": self.base,
            "paths.terms": self.terms,
            "paths.schema": self.schema,
            f"components.{CANDIDATES}.mentions": self.mentions,
            **{f"components.{learner}.{key}": value for key, value in options.items()},
        }
        given = {key: value for key, value in chosen.items() if value is not None}
        given, key = {**given, **self.overrides}, f"components.{learner}.teacher"
        used = _components(learner, given.get(key, config["components"][learner].get("teacher")))
        used += [RULER] * (self.rules is not None) + [VERIFIER] * self.verifies
        for key, value in in_order(given).items():
            set_setting(config, key, value, used)
        encoder = config["components"][FEATURIZER]["encoder"]
        if encoder["enabled"] and FEATURIZER not in used:
            raise ConfigError(
                "With a network, --optimize accuracy is for its teacher: add --distill."
            )
        if not encoder["enabled"] and encoder != defaults(FEATURIZER)["encoder"]:
            raise ConfigError("The encoder's settings have no effect without --optimize accuracy.")
        return config


def _renew_recognizer(nlp: Language, name: str, block: Mapping[str, Any], where: object) -> None:
    """Replace the base's recognizer with an untrained one that listens to the base's encoder."""
    if name not in nlp.component_names or not (encoders := components_of(nlp, Tok2Vec)):
        raise ConfigError(f"This config needs a base pipeline with tok2vec and {name}.", where)
    settings = deepcopy(settings_in(block))
    settings["model"]["tok2vec"]["width"] = encoders[0].model.get_dim("nO")
    nlp.replace_pipe(name, block["factory"], config=settings)


def _components(learner: str, teacher: str | None) -> list[str]:
    """Return the names of the components that a learner needs, and last its own."""
    if teacher not in (None, *FEATURE_BASED):
        raise ConfigError(f"`teacher` is {' or '.join(FEATURE_BASED)}, not {teacher!r}.", learner)
    before = [FEATURIZER, teacher] if teacher else [FEATURIZER] * (learner not in NETWORKS)
    return [LINKER, CANDIDATES, *before, learner]


def check_optimize(optimize: str) -> None:
    """Raise unless this is a value of `--optimize`."""
    if optimize not in ("efficiency", "accuracy"):
        raise ConfigError(f"--optimize is efficiency or accuracy, not {optimize!r}.")


def install_base(name: PathLike) -> None:
    """Fetch a base pipeline that is missing, if it is one of the two that the commands rely on."""
    if name == ACCURATE_BASE:
        require("spacy_curated_transformers")
    if name in (DEFAULT_BASE, ACCURATE_BASE):
        fetch_pipeline(str(name))


def load_pipeline(name: PathLike) -> Language:
    """Load a spaCy pipeline, or raise an error that says where to get it."""
    install_base(name)
    try:
        return spacy.load(os.fspath(name))
    except RelxError:
        raise
    except (OSError, ValueError, ImportError) as error:
        if "[E002]" in str(error) and "for 'curated_transformer'" in str(error):
            raise ModelError(f"This pipeline has a transformer. {_INSTALL_PLUGIN}", name) from None
        if "[E050]" not in str(error):
            raise ModelError(f"The pipeline cannot be loaded. {error}", name) from None
        raise ModelError(
            "There is no such pipeline folder or package. For one of spaCy's, run "
            f"`python -m spacy download {name}`, or get spacy-model-{name} from conda-forge."
            + f" {_INSTALL_PLUGIN}"
            * str(name).endswith("_trf"),
            name,
        ) from None


def add_text_cleaning(nlp: Language) -> None:
    """Put `text_cleaner` before a base pipeline's components, and `text_restorer` after them.

    If the base has a transformer, put `token_vectors` after that.
    """
    transformers = [name for name, pipe in nlp.pipeline if is_transformer(pipe)]
    if transformers and TOKEN_VECTORS not in nlp.component_names:
        nlp.add_pipe(TOKEN_VECTORS, after=transformers[0])
    nlp.add_pipe(CLEANER, first=True)
    nlp.add_pipe(RESTORER)


def _add_word_vectors(nlp: Language) -> None:
    """Give an English transformer base that has no word vectors those of the default base.

    Several feature groups need them, and so does the check for wording that the model never saw.
    """
    if TOKEN_VECTORS not in nlp.pipe_names or nlp.lang != "en" or nlp.vocab.vectors.size:
        return
    with suppress(ModelError):  # it can do without them
        install_base(DEFAULT_BASE)
    if is_package(DEFAULT_BASE):
        components = get_model_meta(get_package_path(DEFAULT_BASE))["components"]
        nlp.vocab.vectors = spacy.load(DEFAULT_BASE, exclude=components).vocab.vectors
    else:
        warn(f"The base has no word vectors. Install {DEFAULT_BASE}, and it will use those.")


def add_rules(
    nlp: Language, rules: Patterns, block: Mapping[str, Any] | None = None
) -> RelationRuler:
    """Add rules to the pipeline's ruler, making one if there is none, and return it.

    If there is a schema, built-in rules for other relations are left out.
    """
    if RULER not in nlp.component_names:
        place = {"after": CANDIDATES} if CANDIDATES in nlp.component_names else {}
        add_component(nlp, RULER, block or {}, **place)
    ruler = nlp.get_pipe(RULER)
    assert isinstance(ruler, RelationRuler)
    ruler.add_patterns(rules)
    if schema := ruler.candidates.schema:
        for rule in ruler.rules:
            if not rule.is_builtin:
                schema.check_label(rule.label, rule.where)
        ruler.rules = [rule for rule in ruler.rules if rule.label in schema]
    if not ruler.rules:
        raise ConfigError("There are no rules, or none for a relation of the schema.")
    ruler.check_pipeline(is_final=False)
    return ruler


def add_component(nlp: Language, name: str, block: Mapping[str, Any], **place: Any) -> None:
    """Add a component from its config block, with spaCy's errors as a `ConfigError`."""
    try:
        nlp.add_pipe(name, config=settings_in(block), **place)
    except ConfigValidationError as error:
        causes = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors]
        raise ConfigError("; ".join(causes) or str(error).strip(), name) from None
    except RegistryError as error:
        raise ConfigError(one_line(str(error)), name) from None
