import pytest
import spacy
import srsly

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.candidates import Pairs, get_candidates
from tests.helpers import SAMPLE, about_people, add_pipes, doc_of, found_in, triples, unlabeled

BORN = "[Eve Lund|PERSON] was born in [Oslo|GPE]."
BASED = "[Acme|ORG] is based in [Oslo|GPE]."


@pytest.fixture
def clusterer(nlp, discovered):
    return add_pipes(nlp, "spectral_rel_clusterer").from_disk(
        discovered / "model" / "spectral_rel_clusterer"
    )


def by_phrase(clusterer, phrase):
    return next(cluster for cluster in clusterer.clusters if phrase in cluster.phrases)


def label_of(nlp, marked):
    return next((label for _, label, _ in found_in(nlp, marked)), None)


def test_the_samples_relations_are_found_and_named(clusterer):
    phrases = ["X born in Y", "X based in Y", "X founded Y", "X acquired Y", "X studied at Y"]
    clusters = [by_phrase(clusterer, phrase) for phrase in phrases]
    assert len({cluster.id for cluster in clusters}) == len(phrases)
    assert (clusters[0].label, clusters[0].types) == ("born_in", ("PERSON", "GPE"))
    assert clusters[0].examples[0].id.endswith(".txt")
    assert len(clusterer.labels) == len(clusterer.clusters)


def test_sizes_are_those_of_the_relations_written(clusterer, discovered):
    written = [
        r["cluster"]
        for d in srsly.read_jsonl(discovered / "relations.jsonl")
        for r in d["relations"]
    ]
    assert {c.id: c.size for c in clusterer.clusters} == {id: written.count(id) for id in written}


def test_new_text_is_assigned_head_first(nlp, clusterer):
    expected = {("Acme", "acquired", "Zenith")}
    assert found_in(nlp, "[Acme|ORG] acquired [Zenith|ORG].") == expected
    assert found_in(nlp, "[Zenith|ORG] was acquired by [Acme|ORG].") == expected


def test_loosely_linked_pairs_are_left_out(nlp, clusterer):
    assert found_in(nlp, "Prices rose at [Acme|ORG] and [Zenith|ORG].") == set()
    far = "While friends of [Eve|PERSON] slept, rain fell on the roofs of [Oslo|GPE]."
    assert found_in(nlp, far) == set()


def test_naming_merging_and_dropping_keep_ids_stable_through_saving(nlp, clusterer, tmp_path):
    born, based, founded = (
        by_phrase(clusterer, p) for p in ("X born in Y", "X based in Y", "X founded Y")
    )
    ids = {cluster.id for cluster in clusterer.clusters}
    clusterer.rename_cluster(based.id, "located_in")
    assert clusterer.merge_clusters([born.id, based.id]) == born.id
    clusterer.drop_cluster(founded.id)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    clusterer = loaded.get_pipe("spectral_rel_clusterer")
    assert {cluster.id for cluster in clusterer.clusters} == ids - {based.id, founded.id}
    assert clusterer.cluster(born.id).size == born.size + based.size
    assert label_of(loaded, BORN) == label_of(loaded, BASED) == "located_in"
    assert label_of(loaded, "[Eve Lund|PERSON] founded [Acme|ORG].") is None
    with pytest.raises(RelxError, match=f"No cluster has the id {based.id}"):
        clusterer.rename_cluster(based.id, "gone")


def test_a_cluster_that_runs_the_other_way_is_flipped_when_merged(nlp):
    texts = [*about_people("{P} joined {F}.", count=8), *about_people("{F} hired {P}.", count=8)]
    clusterer = add_pipes(nlp, "spectral_rel_clusterer")
    spacy_relx.fit(nlp, unlabeled=[{"text": t["text"], "spans": t["spans"]} for t in texts])
    hired, joined = by_phrase(clusterer, "X hired Y"), by_phrase(clusterer, "X joined Y")
    clusterer.rename_cluster(joined.id, "works_for")
    with pytest.warns(RelxWarning, match="ran from ORG to PERSON, so it was flipped"):
        merged = clusterer.cluster(clusterer.merge_clusters([hired.id, joined.id]))
    assert (merged.type_counts, "Y hired X" in merged.phrases) == ({"PERSON → ORG": 16}, True)
    clusterer.from_bytes(clusterer.to_bytes())
    expected, hiring = {("Eve", "works_for", "Acme")}, "[Acme|ORG] hired [Eve|PERSON]."
    assert found_in(nlp, hiring) == found_in(nlp, "[Eve|PERSON] joined [Acme|ORG].") == expected
    doc = nlp(doc_of(nlp, unlabeled(hiring)))
    labels = clusterer.as_labels(Pairs.from_candidates([doc], [get_candidates(doc)]))
    assert [(each.name, each.forward) for each in labels.cells] == [("works_for", False)]


def test_a_refit_does_not_reuse_ids(nlp, clusterer):
    before = {cluster.id for cluster in clusterer.clusters}
    spacy_relx.fit(nlp, unlabeled=sorted((SAMPLE / "articles").iterdir())[:5])
    assert not before & {cluster.id for cluster in clusterer.clusters}


def test_named_clusters_train_propagation(nlp):
    add_pipes(nlp, "spectral_rel_clusterer", "label_propagation_rel")
    with pytest.warns(RelxWarning, match="label_propagation_rel was not fitted"):
        spacy_relx.fit(nlp, unlabeled=SAMPLE / "articles")
    clusterer = nlp.get_pipe("spectral_rel_clusterer")
    assert label_of(nlp, BORN) == "born_in"
    clusterer.rename_cluster(by_phrase(clusterer, "X born in Y").id, "birthplace")
    before = clusterer.to_bytes()
    spacy_relx.fit(nlp, unlabeled=SAMPLE / "articles")
    assert clusterer.to_bytes() == before
    with nlp.select_pipes(disable="spectral_rel_clusterer"):
        doc = nlp("John Smith was born in Chicago. Microsoft is based in Seattle.")
    assert triples(doc) == {("John Smith", "birthplace", "Chicago")}


def test_two_pairs_make_fewer_clusters_than_were_asked_for_and_it_says_why(nlp):
    clusterer = add_pipes(nlp, "spectral_rel_clusterer", n_clusters=5)
    with pytest.warns(RelxWarning, match="not 5: the 2 pairs are too few"):
        spacy_relx.fit(nlp, unlabeled=[unlabeled(BORN), unlabeled(BASED)])
    assert sum(cluster.size for cluster in clusterer.clusters) == 2


def test_copies_of_one_pair_are_one_cluster(nlp):
    clusterer = add_pipes(nlp, "spectral_rel_clusterer")
    spacy_relx.fit(nlp, unlabeled=[unlabeled(BORN)] * 30)
    assert [(cluster.label, cluster.size) for cluster in clusterer.clusters] == [("born_in", 30)]


def test_no_pairs_is_explained(nlp):
    add_pipes(nlp, "spectral_rel_clusterer")
    with pytest.raises(RelxError, match="3 documents with 1 mention and 0 candidate pairs"):
        spacy_relx.fit(nlp, unlabeled=["", "It rained.", unlabeled("[Mira|PERSON] slept.")])


def test_it_works_without_a_parser(blank):
    clusterer = add_pipes(blank, "spectral_rel_clusterer")
    templates = ["[A{0}|P] was born in [B{0}|G].", "[C{0}|O] bought [D{0}|O]."]
    with pytest.warns(RelxWarning, match="no parser"):
        spacy_relx.fit(
            blank, unlabeled=[unlabeled(t.format(i)) for t in templates for i in range(15)]
        )
    assert sorted(clusterer.labels) == ["bought", "was_born_in"]
