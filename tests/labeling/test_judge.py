"""Which claims are put to the judge, and how its verdicts become scores."""

import numpy as np
import pytest

from spacy_relx.doc.candidates import Pairs
from spacy_relx.labeling.judge import EVEN_ODDS, USUAL_DISTANCE, Claims, Passages, scores_of
from tests.helpers import doc_of, unlabeled

SCHEMA = {
    "works_for": {"head": "PERSON", "tail": "ORG"},
    "plays_for": {"head": "PERSON", "tail": "ORG"},
    "owns": {"head": "ORG", "tail": "ORG"},
    "knows": {"head": "PERSON", "tail": "PERSON", "symmetric": True},
}


@pytest.fixture
def claims_in(nlp):
    candidates = nlp.add_pipe("relation_candidates")
    candidates.set_schema(SCHEMA)
    candidates.is_document_level = True

    def claims_in(*texts):
        docs = [nlp(doc_of(nlp, unlabeled(marked))) for marked in texts]
        passages = Passages.of(Pairs.of(docs).in_text_order(), n_passages=3)
        return Claims.about(passages, np.flatnonzero(passages.is_chosen), candidates.schema)

    return claims_in


def in_words(claims):
    return [f"{r.head} {r.label} {r.tail}" for r in claims.as_relations(claims.distances, "")]


def test_the_claims_are_those_that_the_types_allow(claims_in):
    claims = claims_in(
        "[Esker|ORG] hired [Mira|PERSON].",
        "Only [Oslo|GPE] is here.",
        "[Esker|ORG] bought [Galt|ORG].",
        "[Mira|PERSON] met [Tom|PERSON].",
    )
    assert in_words(claims) == [
        *("Mira works_for Esker", "Mira plays_for Esker"),
        *("Esker owns Galt", "Galt owns Esker", "Mira knows Tom"),
    ]


@pytest.mark.parametrize(
    ("subject", "is_claimed"), [("The chemist", True), ("[Tom|PERSON]", False)]
)
def test_a_sentence_about_someone_else_is_not_judged(claims_in, subject, is_claimed):
    claims = claims_in(f"[Mira|PERSON] sings. {subject} joined [Esker|ORG].")
    assert ("Mira works_for Esker" in in_words(claims)) == is_claimed


@pytest.mark.parametrize(
    ("marked", "verdicts", "are_kept"),
    [
        ("[Esker|ORG] hired [Mira|PERSON].", [6.0, 5.0], [True, True]),
        ("[Esker|ORG] hired [Mira|PERSON].", [3.0, 7.0], [False, True]),
        ("[Esker|ORG] bought [Galt|ORG].", [6.0, 5.0], [True, False]),
        ("[Esker|ORG] bought [Galt|ORG].", [-np.inf, -np.inf], [False, False]),
    ],
)
def test_a_weaker_rival_is_dropped(claims_in, marked, verdicts, are_kept):
    assert (scores_of(claims_in(marked), np.array(verdicts)) > 0).tolist() == are_kept


def test_distance_lowers_a_score(claims_in):
    claims = claims_in("[Mira|PERSON] met [Tom|PERSON].")
    scores = []
    for excess in (-1, 0, 1):
        claims.distances[:] = USUAL_DISTANCE + excess
        scores += scores_of(claims, np.array([EVEN_ODDS])).tolist()
    assert scores == pytest.approx([0.5498, 0.5, 0.3775], abs=1e-4)
