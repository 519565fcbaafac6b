"""The audit of recall, its interval, and the correction of verdicts."""

import numpy as np
import pytest
from scipy.stats import binomtest

from spacy_relx import RelxError
from spacy_relx.errors import ConflictError
from spacy_relx.scoring.intervals import cluster_interval
from tests.reviewing.corpora import JOINED, SUED, cluster_of, corpus, labels_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


def test_with_one_fact_a_passage_the_interval_is_clopper_and_pearsons():
    found = np.arange(400) < 120
    exact = binomtest(120, 400).proportion_ci()
    assert cluster_interval(found, np.ones(400), 10**9) == pytest.approx(tuple(exact), abs=0.001)
    assert cluster_interval(found, np.ones(400), 400) == (0.3, 0.3)
    assert cluster_interval(found[:1], np.ones(1), 400) == (0, 1)


@pytest.mark.parametrize("alike", [0.3, 30])
def test_the_interval_holds_when_the_facts_of_a_passage_share_their_fate(alike):
    random = np.random.default_rng(0)
    stated = random.poisson(2, 2000) * (random.random(2000) < 0.5)
    found = random.binomial(stated, random.beta(1 / alike, 1 / alike, 2000))
    samples = (random.choice(2000, 110, replace=False) for _ in range(300))
    intervals = np.array([cluster_interval(found[own], stated[own], 2000) for own in samples])
    recall = found.sum() / stated.sum()
    assert np.mean((intervals[:, 0] <= recall) & (recall <= intervals[:, 1])) > 0.93


def test_reading_every_passage_gives_the_exact_recall_and_where_the_rest_was_lost(reopen):
    unnamed = {
        "text": "Ada Voss joined zelco.",
        "spans": [{"start": 0, "end": 8, "label": "PERSON"}],
    }
    far = {"text": "Tom Park sang. Norvik took him on."}
    far["spans"] = [
        {"start": 0, "end": 8, "label": "PERSON"},
        {"start": 15, "end": 21, "label": "ORG"},
    ]
    documents = [*corpus(JOINED, SUED), unnamed, far]
    session = reopen(documents)
    joined = cluster_of(session, "joined")
    session.clusters.name(joined["id"], joined["version"], "works_for")
    sued = cluster_of(session, "sued")
    session.clusters.name(sued["id"], sued["version"], "sued")
    taught, is_first = labels_of(session), True
    while page := session.recall.passage():
        words = [token[0] for token in page["tokens"]]
        bounds = [(each["start"], each["end"]) for each in page["mentions"]]
        if "zelco" in words:
            session.recall.add_missing(
                page["passage"], (0, 8), (16, 21), "works_for", [None, "ORG"]
            )
        elif "Norvik" in words and "sang" in words:
            session.recall.add_missing(page["passage"], *bounds, "works_for")
        elif "sued" in words and is_first:
            session.recall.add_missing(page["passage"], *bounds[::-1], "works_for")
            is_first = False
        right = [(each["pair"], each["label"], each["forward"]) for each in page["facts"]]
        session.recall.finish(page["passage"], right, page["version"])
        with pytest.raises(ConflictError):
            session.recall.finish(page["passage"], right, page["version"])
    report = session.recall.report()
    assert (report["n_found"], report["n_stated"], report["low"], report["high"]) == (
        16,
        19,
        16 / 19,
        16 / 19,
    )
    assert report["lost"] == {"name": 1, "type": 0, "pair": 1, "decision": 1}
    assert labels_of(session) == taught
    assert "zelco" in session.exports.write("facts.csv").read_text()

    wrong = next(
        each
        for each in session.trust.verdicts()["hits"]
        if "joined" in str(each) and "zelco" not in str(each)
    )
    claim = wrong["pair"], wrong["guess"], wrong["forward"]
    done = session.trust.correct(*claim, False, wrong["version"])
    with pytest.raises(ConflictError):
        session.trust.correct(*claim, True, wrong["version"])
    assert session.trust.report()["all"]["n_right"] == session.recall.report()["n_found"] == 15
    session.trust.correct(*claim, None, done["change"])
    assert session.trust.question()["pair"] == wrong["pair"]
    with pytest.raises(RelxError, match="no verdict"):
        session.trust.correct(*claim, None, 0)

    # The passages were not read with a later relation in mind.
    added = session.relations.add("left")
    assert session.recall.report()["n_read"] == 0
    session.undo(added["change"])
    assert session.recall.report()["n_read"] == len(documents)
    assert {each["kind"] for each in reopen(documents[:-1]).lapsed()} == {"verdict", "passage"}
