import sqlite3

import pytest
import spacy

import spacy_relx
from spacy_relx.corpus import parsing, running
from spacy_relx.corpus.parsing import Resources, process
from spacy_relx.doc.copying import OWN_ATTRIBUTES
from spacy_relx.labeling.label_matrix import NOT_SAMPLED, REPEATS
from spacy_relx.learn.propagation import PropagationClassifier
from spacy_relx.pipeline import featurizer
from spacy_relx.training import mention_tagger
from spacy_relx.util.workers import Workers
from tests.helpers import SAMPLE, about_people, add_pipes

TEXTS = ["", *(path.read_text() for path in sorted((SAMPLE / "articles").iterdir())[:6])]


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch, tmp_path):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    monkeypatch.setattr(featurizer, "MIN_PAIRS", 0)
    monkeypatch.setattr(running.by_length, "__defaults__", (1000,))


def annotations(nlp, resources):
    stages = [], [pipe for _, pipe in nlp.pipeline], []
    docs = process(nlp, stages, map(nlp.make_doc, TEXTS), resources)
    return [
        (doc.to_array(["SENT_START", "HEAD", *OWN_ATTRIBUTES]).tolist(), str(doc.ents))
        for doc in docs
    ]


def test_a_parse_is_the_same_from_workers_and_from_the_cache(nlp, monkeypatch):
    plain = annotations(nlp, Resources())
    assert annotations(nlp, Resources(True, Workers(2))) == plain
    monkeypatch.setattr(parsing, "_annotate", None)
    assert annotations(nlp, Resources(True)) == plain


def test_a_damaged_entry_is_made_again(blank, tmp_path):
    blank.add_pipe("sentencizer")
    first = annotations(blank, Resources(True))
    with sqlite3.connect(tmp_path / "cache.sqlite") as database:
        assert database.execute("UPDATE entries SET value = substr(value, 1, 20)").rowcount
    assert annotations(blank, Resources(True)) == first


def test_a_changed_pipeline_is_not_given_the_old_parse(blank):
    ruler = blank.add_pipe("entity_ruler")
    for word in ("the", "of"):
        ruler.add_patterns([{"label": "X", "pattern": word}])
        assert annotations(blank, Resources(True)) == annotations(blank, Resources())


def test_a_pipe_that_may_do_anything_always_runs(blank):
    seen = []
    spacy.Language.component("noting", func=lambda doc: seen.append(doc) or doc)
    blank.add_pipe("noting")
    for _ in range(2):
        annotations(blank, Resources(True))
    assert len(seen) == 2 * len(TEXTS)


@pytest.mark.parametrize("content", [None, "no database"])
def test_work_goes_on_without_a_usable_cache(blank, tmp_path, content):
    path = tmp_path / "cache.sqlite"
    path.mkdir() if content is None else path.write_text(content * 100)
    blank.add_pipe("sentencizer")
    with pytest.warns(match="cache cannot be used"):
        assert annotations(blank, Resources(True)) == annotations(blank, Resources())


def test_a_fit_is_recalled_only_if_nothing_has_changed(nlp, monkeypatch):
    fits, fit = [], PropagationClassifier.fit
    monkeypatch.setattr(PropagationClassifier, "fit", lambda *a: fits.append(1) or fit(*a))
    made, joined = add_pipes(nlp, "label_propagation_rel"), about_people("{P} joined {F}.", "0 r 1")

    def fitted(labeled=joined, **options):
        spacy_relx.fit(nlp, labeled, TEXTS, **options)
        return made.to_bytes(), len(fits)

    first, _ = fitted()
    assert fitted() == (first, 1)
    assert fitted(cache=False) == (first, 2)
    assert fitted(about_people("{P} joined {F}.", "1 r 0"))[1] == 3
    made.featurizer.settings.groups["layout"] = 2.0
    assert fitted()[1] == 4


def test_a_tagger_is_recalled_only_for_the_same_examples(nlp, monkeypatch):
    fits, fit = [], mention_tagger.fit_tagger
    monkeypatch.setattr(mention_tagger, "fit_tagger", lambda *a: fits.append(1) or fit(*a))
    add_pipes(nlp, "label_propagation_rel")
    candidates = nlp.replace_pipe(
        "relation_candidates", "relation_candidates", config={"learn_mentions": "always"}
    )

    def fitted(sentence="{P} joined {F}.", **options):
        fits.clear()
        spacy_relx.fit(nlp, about_people(sentence, "0 r 1"), **options)
        return candidates.to_bytes(), len(fits)

    first, n_fits = fitted()
    assert fitted() == (first, 0)
    assert fitted(cache=False) == (first, n_fits)
    assert fitted("{P} left {F}.")[1] == n_fits == 2


def test_repeats_and_pairs_beyond_the_sample_are_counted(nlp):
    add_pipes(nlp, "label_propagation_rel", max_unlabeled=20)
    once, twice = (
        spacy_relx.fit(nlp, SAMPLE / "test.jsonl", texts, cache=False).skipped
        for texts in (TEXTS, TEXTS * 2)
    )
    assert twice[NOT_SAMPLED] == once[NOT_SAMPLED] > 0
    assert twice[REPEATS] >= once[NOT_SAMPLED] + 20
