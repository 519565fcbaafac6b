"""Times the default pipeline on whole documents, against its base pipeline in the same run."""

import tempfile
from pathlib import Path

import spacy
import srsly
from spacy.language import Language
from spacy.util import get_model_meta, get_package_path, minibatch

from . import corpora, documents
from .accuracy import Figures
from .interfaces import BASE, BASE_ALONE, times_of_components, warm_up
from .speed import measure, measure_python

#: The options of `train` for each kind of pipeline that is timed.
FINDERS = {
    "without": {"overrides": {"components.relation_candidates.learn_mentions": "never"}},
    "with": {},
}
N_TIMED = 100


def everything() -> Figures:
    yield from prediction()
    yield from training()


def prediction() -> Figures:
    """Time the components of a model of sentences, and then those of one of whole documents."""
    dev, held_out = documents.split("wiki", tuning=True)
    openings = [record["text"] for record in held_out[:N_TIMED]]
    for data, labeled, texts in (
        ("CoNLL04 on Wikinews", corpora.conll04("train"), corpora.wikinews()[1::3]),
        ("wiki", dev, openings),
    ):
        for name, options in FINDERS.items():
            with tempfile.TemporaryDirectory() as folder:
                documents.train(labeled, None, Path(folder), options)
                nlp = spacy.load(folder)
            warm_up(nlp)
            ours, base = _times(nlp, texts)
            figure = f"{ours / base:.3f} ({ours:.2f} s ÷ {base:.2f} s)"
            yield f"Relation components ÷ base, {data}, {name} a learned mention finder", figure
    # The words are the same each time, and all are in the vocabulary by now.
    one, ten, hundred = (
        _times(nlp, ["\n\n".join(batch) for batch in minibatch(openings, size)])[0]
        for size in (1, 10, 100)
    )
    figure = f"{ten / one:.2f} / {hundred / ten:.2f}"
    yield "Their time a word, on 10 documents joined ÷ on 1 / on 100 ÷ on 10", figure


def training() -> Figures:
    """Time the whole command, from an empty cache, against a script that only parses the text."""
    with tempfile.TemporaryDirectory() as folder:
        records = corpora.documents("wiki", "dev")
        srsly.write_jsonl(labeled := Path(folder, "wiki.jsonl"), records)
        base = measure_python("-c", BASE_ALONE, labeled)
        ours = measure("train", labeled, "-o", Path(folder, "model"))
    figure = f"{ours.seconds / base.seconds:.1f} ({ours.seconds:.0f} s), {ours.gigabytes:.2f} GB"
    yield f"`train` on {len(records)} wiki documents ÷ parsing them, and peak memory", figure


def _times(nlp: Language, texts: list[str]) -> tuple[float, float]:
    """Return the seconds of the components that `train` added, and of the base pipeline's own."""
    times = times_of_components(nlp, texts)
    names = get_model_meta(get_package_path(BASE))["pipeline"]
    base = sum(times[name] for name in ("tokenizer", *names))
    return times.total() - base, base
