"""The fact-level scores, on cases that are small enough to count by hand."""

import pytest

from spacy_relx.doc.schema import Schema
from spacy_relx.formats.record import Record
from spacy_relx.scoring.documents import DocumentScorer, Found
from tests.helpers import record, unlabeled

TEXT = "[Mira Voss|PER] wed [Léo Hale|PER]. [Voss|PER] founded [Quillon|ORG] in [Oslo|LOC]."
FOUNDED, WED = ("Mira Voss", "founded", "Quillon"), ("Mira Voss", "wed", "Léo Hale")
MIRA, QUILLON = ("Voss", "PER"), ("Quillon", "ORG")


def gold(*facts, **fields):
    data = unlabeled(TEXT) | fields
    data["spans"][2]["entity"] = "Mira Voss"
    links = [dict(zip(("head", "label", "tail"), each, strict=True)) for each in facts]
    return Record({**data, "facts": links}, position="a")


def scores(labeled, found, **settings):
    scorer = DocumentScorer(**settings)
    scorer.add(labeled, found if isinstance(found, Found) else Found(set(found)))
    return scorer.scores()


def counts(*arguments, **settings):
    micro = scores(*arguments, **settings)["micro"]
    return round(micro["recall"] * micro["gold"]), micro["predicted"], micro["gold"]


def test_a_fact_counts_once_under_any_names():
    found = [FOUNDED, ("VOSS", "founded", "the Quillon's"), ("Mira", "founded", "Quillon")]
    result = scores(gold(FOUNDED, WED), [*found, ("Mira Voss", "wed", "Leo Hale")])
    assert result["micro"] == {
        "precision": 2 / 3,
        "recall": 1,
        "f1": 0.8,
        "gold": 2,
        "predicted": 3,
    }
    assert result["macro_f1"] == pytest.approx((2 / 3 + 1) / 2)
    assert (result["repeats"], result["short_names"]) == (1 / 3, 1 / 3)


def test_rare_labels_are_left_out_of_the_macro_average():
    scorer = DocumentScorer()
    for facts in [[FOUNDED]] * 9 + [[FOUNDED, WED]]:
        scorer.add(gold(*facts), Found({FOUNDED}))
    assert scorer.scores()["macro_f1"] == 1


def test_direction_counts_unless_the_label_is_symmetric():
    assert counts(gold(WED), [WED[::-1]]) == (0, 1, 1)
    schema = Schema(symmetric=["wed"])
    assert counts(gold(WED, WED[::-1]), [WED, WED[::-1]], schema=schema) == (1, 1, 1)
    marked = gold(WED).data
    marked["facts"][0]["symmetric"] = True
    assert counts(Record(marked), [WED[::-1]]) == (1, 1, 1)


def test_a_name_that_two_entities_share_is_read_as_the_right_one():
    data = unlabeled("[Voss|PER] and [Voss|PER] met [Hale|PER].")
    data["spans"][0]["entity"], data["spans"][1]["entity"] = "Ada Voss", "Mira Voss"
    data["facts"] = [{"head": "Mira Voss", "label": "met", "tail": "Hale"}]
    assert counts(Record(data), [("Voss", "met", "Hale")]) == (1, 1, 1)


def test_a_partial_record_judges_only_its_own_pairs():
    labeled = gold(FOUNDED, ("Quillon", None, "Oslo"), partial=True)
    assert counts(labeled, [FOUNDED, WED, ("Oslo", "in", "Quillon")]) == (1, 2, 1)


def test_relations_state_facts_too_unless_they_are_denied():
    relations = [
        {"head": 2, "tail": 3, "label": "founded"},
        {"head": 3, "tail": 4, "label": "in", "modality": "negated"},
    ]
    assert counts(gold(WED, relations=relations), [FOUNDED, WED]) == (2, 2, 2)


def test_where_the_labels_give_no_entity_the_pipelines_name_is_right():
    labeled = Record(record(TEXT, "2 founded 3"))
    voss = labeled.data["spans"][2]
    linked = {(voss["start"], voss["end"]): ("Mira Voss", "PER")}
    assert counts(labeled, Found({FOUNDED}, linked)) == (1, 1, 1)


OWN_TYPES = {"own_types": {"PER": "PER", "ORG": "ORG"}}
SCHEMA = {"schema": Schema({"founded": {"head": ["PER"], "tail": ["ORG"]}})}


@pytest.mark.parametrize(
    ("tail", "is_paired", "settings", "stage", "is_candidate"),
    [
        (("Quill", "ORG"), True, {}, "name", False),
        (("Quillon", "PER"), True, SCHEMA, "type", False),
        (("Quillon", "PER"), True, OWN_TYPES, "type", True),
        (("Quillon", "COMPANY"), True, {}, "decision", True),
        (QUILLON, False, SCHEMA | OWN_TYPES, "pair", False),
        (QUILLON, True, SCHEMA | OWN_TYPES, "decision", True),
    ],
)
def test_a_miss_is_lost_at_the_first_stage_that_failed(
    tail, is_paired, settings, stage, is_candidate
):
    found = Found(
        mentions={(0, 1): tail, (2, 3): MIRA}, pairs={(tail, MIRA)} if is_paired else set()
    )
    result = scores(gold(FOUNDED), found, **settings)
    miss = {"id": "a", "head": "Mira Voss", "label": "founded", "tail": "Quillon", "lost_at": stage}
    assert (result["missed"], result["lost"][stage]) == ([miss], 1)
    assert result["candidate_recall"] == is_candidate


def test_a_name_that_was_dropped_for_its_type_is_lost_at_the_type():
    found = Found(mentions={(0, 1): MIRA}, recognized={("Quillon", "PRODUCT")})
    assert scores(gold(FOUNDED), found, **OWN_TYPES)["lost"]["type"] == 1
