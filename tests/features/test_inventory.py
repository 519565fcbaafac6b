"""The published features, on parses that are written out."""

import numpy as np
import pytest
from spacy.tokens import Doc, Span

from spacy_relx.doc.candidates import Candidates, Pairs
from spacy_relx.features.batch import PairBatch
from spacy_relx.features.extractor import Extractor
from spacy_relx.features.instances import instances
from spacy_relx.features.trees import dependency_tree, enclosed_tree

# Each word with its tag, part of speech, head and function.
ACTIVE = """Mira/NNP/PROPN/1/nsubj visited/VBD/VERB/1/ROOT the/DT/DET/4/det old/JJ/ADJ/4/amod
capital/NN/NOUN/1/dobj of/IN/ADP/4/prep France/NNP/PROPN/5/pobj today/NN/NOUN/1/npadvmod"""
PASSIVE = """Quillon/NNP/PROPN/2/nsubjpass was/VBD/AUX/2/auxpass bought/VBN/VERB/2/ROOT
by/IN/ADP/2/agent Brantex/NNP/PROPN/3/pobj"""
APPOSITION = "Mira/NNP/PROPN/0/ROOT ,/,/PUNCT/0/punct his/PRP$/PRON/3/poss uncle/NN/NOUN/0/appos"
NEGATED = (
    """Mira/NNP/PROPN/2/nsubj not/RB/PART/2/neg visited/VBD/VERB/2/ROOT France/NNP/PROPN/2/dobj"""
)


def batch_of(blank, *cases):
    docs, found = [], []
    for parse, first, second in cases:
        words, tags, pos, heads, deps = map(
            list, zip(*(w.split("/") for w in parse.split()), strict=True)
        )
        doc = Doc(blank.vocab, words, tags=tags, pos=pos, heads=list(map(int, heads)), deps=deps)
        docs.append(doc)
        mentions = [Span(doc, first, first + 1, "A"), Span(doc, second, second + 1, "B")]
        found.append(Candidates(mentions, np.array([[0, 1]])))
    return PairBatch(Pairs.from_candidates(docs, found))


def features(blank, group, case, **settings):
    batch = batch_of(blank, case)
    blocks = Extractor.of([group], {group: settings})(batch)[group]
    return {batch.text(int(key)) for terms in blocks for key in terms.parts[:, 0]}


@pytest.mark.parametrize(
    ("group", "case", "expected"),
    [
        ("mention_words", (ACTIVE, 0, 6), {"first head mira", "heads mira france"}),
        ("mention_levels", (ACTIVE, 0, 4), {"name nominal"}),
        ("between_positions", (ACTIVE, 0, 6), {"first visited", "other old", "last of"}),
        ("between_positions", (ACTIVE, 4, 6), {"only of"}),
        ("outer_positions", (ACTIVE, 4, 6), {"before 1 old", "before 2 the", "after 1 today"}),
        ("overlap", (ACTIVE, 4, 6), {"1 words between", "same NP A B", "no same PP A B"}),
        ("overlap", (ACTIVE, 0, 6), {"no same VP A B"}),
        ("token_tags", (ACTIVE, 0, 6), {"first 1 NNP", "between 3 JJ", "after 1 NN"}),
        (
            "chunk_tags",
            (ACTIVE, 0, 6),
            {"between 2 B-NP", "between 3 I-NP", "between 3 NOFUNC", "between 4 dobj"},
        ),
        ("chunk_heads", (ACTIVE, 0, 6), {"first visited", "other capital", "path VP NP PP"}),
        ("governors", (ACTIVE, 0, 6), {"first A under visited", "second france under of"}),
        ("half_paths", (ACTIVE, 0, 6), {"first A by nsubj", "second by pobj prep dobj to visited"}),
        ("constituent_path", (ACTIVE, 0, 6), {"NP↑S↓VP↓NP↓PP↓NP", "NP↑S↓VP↓NP↓PP↓NP visited"}),
        ("constituent_chains", (ACTIVE, 0, 4), {"first S/NP", "second S/VP/NP"}),
        ("constructions", (APPOSITION, 0, 3), {"apposition under the first A B"}),
        ("constructions", (ACTIVE, 4, 6), {"preposition under the first"}),
        ("semantic_roles", (ACTIVE, 0, 4), {"agent and patient of visited"}),
        ("semantic_roles", (PASSIVE, 0, 4), {"patient and agent of bought"}),
        ("name_lists", (ACTIVE, 0, 6), {"second in countries, other A"}),
        ("name_lists", (APPOSITION, 0, 3), {"second in kin, other A"}),
    ],
)
def test_features(blank, group, case, expected):
    assert features(blank, group, case) >= expected


def test_your_own_name_lists(blank):
    found = features(blank, "name_lists", (PASSIVE, 0, 4), lists={"firms": ["BRANTEX"]})
    assert found == {"second in firms, other A"}


def test_wordnet_gives_senses_and_hypernyms(blank):
    expected = {"uncle.n.01", "relative.n.01", "noun.person"}
    assert features(blank, "wordnet_arguments", (APPOSITION, 0, 3)) >= expected
    assert "possession.n.02" in features(blank, "wordnet_path", (ACTIVE, 0, 6))


def test_the_trees_hold_what_links_the_two_mentions(blank):
    (pair,) = instances(batch_of(blank, (ACTIVE, 0, 6)))

    def show(tree):
        def name(node):
            return (
                getattr(node, "label", None)
                or getattr(node, "type", None)
                or pair.parse.words[node]
            )

        return " ".join(
            f"({name(n)} {show(below)})" if below else name(n) for n, below in tree.items()
        )

    assert (
        show(enclosed_tree(pair, pair.between))
        == "(S (NP A) (VP visited (NP the old capital (PP of (NP B)))))"
    )
    assert show(dependency_tree(pair, 3)) == "(visited mira (capital the old (of france)) today)"


def test_the_shortest_path_kernel_by_hand(blank):
    batch = batch_of(blank, (ACTIVE, 0, 4), (NEGATED, 0, 3), (PASSIVE, 0, 4), (ACTIVE, 0, 6))
    extractor = Extractor.of(["shortest_path"], {"shortest_path": {"normalize": False}})
    rows = extractor(batch)["shortest_path"]
    # Itself; a negated verb; other words with the same arrows; a longer path.
    assert rows.similarity(rows)[0].tolist() == [4 * 3 * 4, 0, 3 * 1 * 2, 0]
