"""How annotations become labels, and how the labels of several sources are combined."""

import pytest

import spacy_relx
from spacy_relx import Label, LabelSource, RelxError, RelxWarning
from spacy_relx.corpus.corpus import Corpus
from spacy_relx.doc.candidates import Pairs
from spacy_relx.labeling.annotations import annotation_sources, read_annotations
from spacy_relx.labeling.label_matrix import build_label_matrix
from spacy_relx.labeling.source import collect_labels
from tests.helpers import about_people, add_pipes, doc_of, found_in, record, unlabeled

TEXT = "[Ada|P] and [Eve|P] run [Quillon|O]. [Bob|P] left."

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


class Fixed(LabelSource):
    def __init__(self, name, *cells, **attributes):
        vars(self).update(name=name, cells=cells, **attributes)

    def labels(self, corpus, known):
        self.asked_after = [source.name for source, _ in known.by_source]
        return self.cells


class LinkingWord(LabelSource):
    name, positive_only = "linking word", True

    def labels(self, corpus, known):
        for row in corpus.training_rows:
            first, second = corpus.ordered_pairs.spans(row)
            if first.doc[first.end : second.start].text == "joined":
                yield Label(row, "works_for")


def corpus_of(blank, *records, **sizes):
    blank.add_pipe("relation_candidates")
    docs = [blank(doc_of(blank, each)) for each in records]
    return Corpus(docs, Pairs.of(docs), **sizes)


def cells(blank, *relations, **fields):
    corpus = corpus_of(blank, record(TEXT, *relations, **fields), n_labeled=1)
    return {cell[:3] for cell in read_annotations(corpus)}, corpus.skipped.total()


def test_annotations_answer_every_pair_and_count_what_is_no_candidate(blank):
    expected = {(0, None, True), (1, "run_by", False), (2, None, True)}
    assert cells(blank, "2 run_by 0", "3 left 2") == (expected, 1)


def test_a_partial_doc_answers_only_its_own_pairs(blank):
    expected = {(1, "runs", True), (0, None, True)}
    assert cells(blank, "0 runs 2", "0 - 1", partial=True) == (expected, 0)


def test_annotations_of_low_weight_are_guesses(blank):
    data = record(TEXT, "0 runs 2", "1 runs 2")
    data["relations"][1]["weight"] = 0.5
    supervision = collect_labels(annotation_sources(), corpus_of(blank, data, n_labeled=1))
    assert supervision.counts == {"annotation": {"runs": 1, None: 1}, "guesses": {"runs": 1}}


def test_the_most_trusted_source_to_answer_wins(blank):
    strong = Fixed("strong", Label(0, None), Label(1, "a", probability=0), trust=2)
    weak = Fixed("weak", Label(0, "a"), Label(1, "b", False, 0.5, 0.5), Label(2, "a"), trust=1)
    supervision = collect_labels([weak, strong], corpus_of(blank, unlabeled(TEXT)))
    yes, no, weights = supervision.labels.table(4)
    assert [row.nonzero()[0].tolist() for row in yes] == [[0], [4], [1], []]
    assert no.nonzero() == ([1], [1])
    assert weights.tolist() == [1, 0.25, 1, 0]
    assert (strong.asked_after, weak.asked_after) == ([], ["strong"])


def test_a_source_declares_what_the_learner_must_know_of_it(blank):
    corpus = corpus_of(blank, unlabeled(TEXT))
    plain = Fixed("plain", Label(0, "a"))
    one_sided = Fixed("one-sided", Label(1, "a"), positive_only=True)
    both = collect_labels([plain, one_sided], corpus)
    assert build_label_matrix(corpus, both).is_positive_only.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ((0, "a"), "must be a `spacy_relx.Label`"),
        (Label(-1, "a"), "one of the 3 candidate pairs"),
        (Label(3, "a"), "one of the 3 candidate pairs"),
        (Label(0, True), "Its name must be"),
        (Label(0, "a", probability=80), "from 0 to 1"),
    ],
)
def test_a_malformed_label_is_refused_with_its_source(blank, cell, fault):
    with pytest.raises(RelxError, match=f"The source 'mine' gave .*{fault}"):
        collect_labels([Fixed("mine", cell)], corpus_of(blank, unlabeled(TEXT)))


def test_a_users_own_source_is_learned_from_and_yields_to_people(nlp):
    add_pipes(nlp, "label_propagation_rel")
    records = [*about_people("{P} joined {F}."), *about_people("{P} read about {F}.", count=30)]
    text = [{"text": each["text"], "spans": each["spans"]} for each in records]

    report = spacy_relx.fit(nlp, unlabeled=text, sources=[LinkingWord()])
    assert report.sources == {"linking word": {"works_for": 6}}
    assert found_in(nlp, "[Eve|PERSON] joined [Esker|ORG].") == {("Eve", "works_for", "Esker")}
    assert not found_in(nlp, "[Eve|PERSON] read about [Esker|ORG].")

    report = spacy_relx.fit(nlp, records[:2], text[2:], sources=[LinkingWord()])
    assert report.sources == {"annotation": {None: 2}, "linking word": {"works_for": 4}}
    with pytest.raises(RelxError, match="found none: linking word"):
        spacy_relx.fit(nlp, unlabeled=text[6:], sources=[LinkingWord()])
    with pytest.raises(RelxError, match="must be an instance"):
        spacy_relx.fit(nlp, unlabeled=text, sources=[LinkingWord])


def test_two_sources_that_spell_a_relation_differently_are_reported(blank):
    add_pipes(blank, "label_propagation_rel")
    sources = [Fixed("one", Label(1, "runs")), Fixed("other", Label(2, "Runs"))]
    with pytest.warns(RelxWarning, match="'runs' and 'Runs' were learned as two relations"):
        spacy_relx.fit(blank, unlabeled=[unlabeled(TEXT)], sources=sources)


def test_a_source_can_add_the_mentions_that_it_needs(blank):
    class Diseases(LinkingWord):
        def add_mentions(self, docs, candidates):
            candidates.finder.set_table_names([("measles", "DISEASE"), ("mumps", "DISEASE")])

    add_pipes(blank, "label_propagation_rel")
    report = spacy_relx.fit(blank, unlabeled=["Then measles joined mumps."], sources=[Diseases()])
    assert report.sources == {"linking word": {"works_for": 1}}


class Silent(LabelSource):
    name = "silent"

    def labels(self, corpus, known):
        return []


def test_a_source_that_finds_nothing_leaves_discovery_and_advice_as_they_are(nlp):
    add_pipes(nlp, "label_propagation_rel")
    with pytest.raises(RelxError, match=r'found none: silent\. Records need "spans"'):
        spacy_relx.fit(nlp, about_people("{P} read about {F}."), sources=[Silent()])
    clusterer = nlp.add_pipe("spectral_rel_clusterer", before="label_propagation_rel")
    with pytest.warns(RelxWarning, match="label_propagation_rel was not fitted"):
        spacy_relx.fit(nlp, unlabeled=about_people("{P} founded {F}."), sources=[Silent()])
    assert clusterer.clusters
