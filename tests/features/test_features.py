import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

import spacy_relx
from spacy_relx import PairBatch, RelxError, RelxWarning
from spacy_relx.doc.candidates import Pairs
from spacy_relx.features import pair_syntax
from spacy_relx.features.extractor import Extractor
from spacy_relx.syntax.paths import shortest_paths
from tests.helpers import about_people, add_pipes, doc_of, fitted, found_in, unlabeled


def pairs_of(nlp, *sentences):
    if "relation_candidates" not in nlp.pipe_names:
        add_pipes(nlp)
    return Pairs.of([nlp(doc_of(nlp, unlabeled(sentence))) for sentence in sentences])


def described(pairs, group):
    batch = PairBatch(pairs)
    block = Extractor.of([group], {})(batch)[group]
    return {terms.describe(i, batch) for terms in block for i in range(len(terms.rows))}


@given(st.data())
def test_paths_agree_with_spacys_common_ancestors(data):
    size = data.draw(st.integers(2, 10))
    heads = [0] + [data.draw(st.integers(0, token - 1)) for token in range(1, size)]
    doc = Doc(Vocab(), ["w"] * size, heads=heads, deps=["dep"] * size)
    ends = np.argwhere(~np.eye(size, dtype=bool))
    paths = shortest_paths(np.array(heads), ends, np.arange(size))
    tops = doc.get_lca_matrix()[tuple(ends.T)]
    depth = np.array([len(list(token.ancestors)) for token in doc])
    np.testing.assert_array_equal(paths.top, tops)
    np.testing.assert_array_equal(paths.length, depth[ends].sum(axis=1) - 2 * depth[tops])


def test_a_path_reaches_past_a_preposition(nlp):
    pairs = pairs_of(nlp, "[Mira|PERSON] moved to [Tarnby|GPE].")
    assert described(pairs, "path_words") == {"on path: move", "on path: to"}
    assert "path: ↑nsubj ↓prep ↓pobj" in described(pairs, "path_arcs")
    assert "ancestor: move" in described(pairs, "ancestor")


@pytest.mark.parametrize(
    ("sentence", "is_reversed"),
    [
        ("[Google|ORG] bought [Fitbit|ORG].", False),
        ("[Fitbit|ORG] was bought by [Google|ORG].", True),
        ("[Google|ORG], which bought [Fitbit|ORG], is large.", False),
        ("She sued [Fitbit|ORG], which was bought by [Google|ORG].", True),
        ("Amazon and [Google|ORG] bought shares and [Fitbit|ORG].", False),
    ],
)
def test_wordings_of_one_fact_share_a_path_and_a_head(nlp, sentence, is_reversed):
    pairs = pairs_of(nlp, sentence)
    assert "path: ↑nsubj ↓dobj" in described(pairs.swapped(is_reversed), "path_arcs")
    _, oriented = pair_syntax.SyntaxFilter(5, [], []).select(pairs, is_parsed=True)
    assert oriented.spans(0)[0].text == "Google"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("They met in [Ohio|GPE], [Iowa|GPE], and the [Dakotas|GPE].", [True] * 3),
        ("They met in [Dayton|GPE], [Ohio|GPE], [USA|GPE].", [False] * 3),
        ("[Ada|PERSON] and [Eve|PERSON] left [Ohio|GPE].", [False] * 3),
    ],
)
def test_lists(nlp, sentence, expected):
    assert PairBatch(pairs_of(nlp, sentence)).in_one_list.tolist() == expected


def test_the_five_parts(nlp):
    pairs = pairs_of(nlp, "Last year [Mira Voss|PERSON] joined [Quillon|ORG] as boss.")
    assert described(pairs, "outer_words") == {
        "before: last",
        "before: year",
        "after: as",
        "after: boss",
    }
    assert described(pairs, "argument_words") == {"first: mira", "first: voss", "second: quillon"}
    assert "type pair: PERSON ORG" in described(pairs, "entity_types")
    assert {"between tag: VBD", "after tag: IN"} <= described(pairs, "pos_tags")
    assert {"first chunk: nsubj", "second chunk: dobj"} <= described(pairs, "chunks")


def test_a_pairs_vector_does_not_depend_on_its_batch(nlp):
    pairs = pairs_of(
        nlp,
        "[Ada|PERSON] left [Quillon|ORG]",
        "[Eve|PERSON], who runs the [Bank of|ORG] [Tarnby|GPE], met [Bob|PERSON]",
    )
    featurizer = nlp.get_pipe("relation_featurizer")
    space = featurizer.fit_space(pairs, {})
    extractor = featurizer.extractor_for(space, pairs)
    together = space.transform(extractor, pairs)
    for row in range(len(pairs)):
        alone = space.transform(extractor, pairs[row : row + 1])
        np.testing.assert_allclose(
            alone.similarity(together)[0], together.similarity(together)[row], atol=1e-5
        )


def test_similarity_is_the_weighted_mean_of_the_groups_cosines(nlp):
    pairs = pairs_of(nlp, "[Ada|PERSON] left [Quillon|ORG]", "[Ada|PERSON] sued [Quillon|ORG]")
    featurizer = nlp.get_pipe("relation_featurizer")
    weights = dict.fromkeys(featurizer.settings.groups, 0) | {"entity_types": 3, "between_words": 1}
    space = featurizer.fit_space(pairs, weights)
    vectors = space.transform(featurizer.extractor_for(space, pairs), pairs)
    np.testing.assert_allclose(vectors.similarity(vectors), [[1, 0.75], [0.75, 1]], atol=1e-6)


@spacy_relx.feature_group("test_ending")
def ending(batch, marks="?!"):
    return [[mark for mark in marks if first.doc.text.endswith(mark)] for first, _ in batch.spans()]


@spacy_relx.feature_group("test_broken")
def broken(batch):
    return np.zeros((len(batch) + 1, 2))


ASKED = about_people("{P} joined {F} in the spring of that year ?", "0 asked 1")
TOLD = about_people("{P} joined {F} in the spring of that year !", "0 told 1")


def test_a_users_group_is_used(nlp):
    fitted(nlp, ASKED + TOLD, featurizer={"groups": {"test_ending": 2.0}})
    for mark, label in (("?", "asked"), ("!", "told")):
        text = f"[Eve|PERSON] joined [Acme|ORG] in the spring of that year {mark}"
        assert found_in(nlp, text) == {("Eve", label, "Acme")}


def test_a_group_is_found_through_its_entry_point(blank, tmp_path, monkeypatch):
    (tmp_path / "my_groups.py").write_text(
        "import spacy_relx\nspacy_relx.feature_group('test_plugged')(lambda batch: [])\n"
    )
    (info := tmp_path / "my_groups-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-groups\n")
    (info / "entry_points.txt").write_text(
        "[spacy_relx_feature_groups]\ntest_plugged = my_groups\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert add_pipes(blank, "label_propagation_rel", weights={"test_plugged": 1.0}).weights


def test_a_model_refuses_features_that_have_changed(nlp):
    fitted(nlp, ASKED + TOLD, featurizer={"groups": {"test_ending": 2.0}})
    nlp.get_pipe("relation_featurizer").settings.settings["test_ending"] = {"marks": "?"}
    with pytest.raises(RelxError, match="trained on other features"):
        found_in(nlp, "[Eve|PERSON] joined [Acme|ORG]")


def test_a_group_of_the_wrong_shape_is_named(nlp):
    with pytest.raises(RelxError, match="'test_broken' must return"):
        fitted(nlp, ASKED, featurizer={"groups": {"test_broken": 1.0}})


def test_without_parser_or_vectors_the_other_groups_run_and_it_is_said_once(blank):
    with pytest.warns(RelxWarning) as caught:
        fitted(
            blank, about_people("{P} joined {F}.", "0 works_for 1") + about_people("{P} sued {F}.")
        )
        spacy_relx.fit(blank, about_people("{P} joined {F}.", "0 works_for 1"))
    assert sum("no parser and no tagger and no vectors" in str(w.message) for w in caught) == 1
    assert found_in(blank, "[Eve|PERSON] joined [Acme|ORG].") == {("Eve", "works_for", "Acme")}


def test_a_model_refuses_a_doc_without_the_parse_that_it_needs(model):
    with model.select_pipes(disable="parser"), pytest.raises(RelxError, match="parser features"):
        found_in(model, "[Eve|PERSON] joined [Acme|ORG].")
