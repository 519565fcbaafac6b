"""Loading and saving a pipeline that finds relations."""

import os
from pathlib import Path

from spacy.language import Language

from ..config.components import CANDIDATES, LINKER, QUALIFIER
from ..corpus.fingerprint import is_transformer
from ..encoder.converted import CONVERTING_LIBRARIES
from ..errors import ConfigError, ModelError
from ..features.encoding import SERVING_LIBRARIES
from ..formats.files import DISCOVERY_MARKER
from ..pipeline.candidates import RelationCandidates
from ..pipeline.learner import PairLearner
from ..pipeline.lookup import components_of
from ..pipeline.writer import RelationWriter
from ..rules.files import Patterns
from ..training.reporting import warn_of_unlearned
from ..util.extras import EXTRAS
from .building import PathLike, add_rules, add_text_cleaning, load_pipeline
from .overrides import OURS


def load_model(
    model: PathLike | Language,
    rules: Patterns | None = None,
    terms: PathLike | None = None,
    schema: PathLike | None = None,
) -> Language:
    """Load a pipeline that can find relations. With rules to add, it can be any pipeline."""
    if not isinstance(model, Language) and os.path.lexists(Path(model, DISCOVERY_MARKER)):
        raise ModelError(f"The pipeline of a discovery is in {Path(model, 'model')}.", model)
    nlp = model if isinstance(model, Language) else load_pipeline(model)
    if rules is not None and nlp is model:
        raise ConfigError("Add rules to a loaded pipeline yourself, with a `relation_ruler`.")
    if (terms or schema) and nlp is model:
        raise ConfigError(
            "Add terms or a schema to a loaded pipeline yourself, with the methods `add_terms` and "
            "`set_schema` of its `relation_candidates`."
        )
    if schema and (rules is None or components_of(nlp, PairLearner)):
        raise ConfigError(
            "Here --schema limits the --rules of a pipeline with no learner. A trained model keeps "
            "the schema that `train` was given."
        )
    if is_base := rules is not None and OURS.isdisjoint(nlp.component_names):
        add_text_cleaning(nlp)
        nlp.add_pipe(LINKER)
    if terms or schema:
        candidates = _candidates(nlp)
        candidates.initialize(
            schema_path=os.fspath(schema) if schema else None,
            terms_path=os.fspath(terms) if terms else None,
        )
    if rules is not None:
        (ruler := add_rules(nlp, rules)).check_pipeline(is_final=True)
        if schema:
            warn_of_unlearned(ruler.candidates.schema, ruler.labels)
    if is_base:
        nlp.add_pipe(QUALIFIER)
    if not components_of(nlp, RelationWriter):
        raise ModelError(
            "This pipeline has no relation component. Make one with `spacy relx train`, or use "
            "the `model` folder that `spacy relx discover` writes, or give --rules.",
            None if nlp is model else model,
        )
    return nlp


def _candidates(nlp: Language) -> RelationCandidates:
    """Return the pipeline's `relation_candidates`, adding one if its rules ran without."""
    if not components_of(nlp, RelationCandidates):
        writers = components_of(nlp, RelationWriter)
        nlp.add_pipe(CANDIDATES, before=writers[0].name if writers else None)
    return RelationCandidates.of(nlp)


def save_model(nlp: Language, folder: Path) -> None:
    """Save a pipeline under a name of its own, so that its wheel cannot replace the base's."""
    meta = nlp.meta
    if "relx_base" not in meta:
        meta["relx_base"] = f"{meta['lang']}_{meta['name']}-{meta['version']}"
        meta.update(name="relations", version="0.1.0", author="", email="", url="")
        meta.pop("performance", None)
    meta["description"] = f"Relation extraction with spacy-relx, built on {meta['relx_base']}."
    # `spacy package` cannot see the libraries that are imported only when they are used.
    writers = components_of(nlp, RelationWriter)
    extras = {library for each in writers for library in each.libraries}
    if any(is_transformer(pipe) for _, pipe in nlp.components):
        extras.update(CONVERTING_LIBRARIES)  # an older PyTorch would run code in a weights file
    meta["requirements"] = sorted(
        {*meta.get("requirements", ())} - {*EXTRAS, *SERVING_LIBRARIES.values()} | extras
    )
    nlp.to_disk(folder)
