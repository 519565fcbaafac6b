from spacy_relx.doc.candidates import Pairs
from spacy_relx.formats.skipped import Skipped
from spacy_relx.labeling.annotations import from_annotations
from spacy_relx.labeling.labels import Label, Labels
from tests.helpers import doc_of, record

TEXT = "[Ada|P] and [Eve|P] run [Quillon|O]. [Bob|P] left."


def cells(blank, *relations, **fields):
    blank.add_pipe("relation_candidates")
    pairs, skipped = Pairs.of([blank(doc_of(blank, record(TEXT, *relations, **fields)))]), Skipped()
    return {cell[:3] for cell in from_annotations(pairs, [0], skipped).cells}, skipped.total()


def test_annotations_answer_every_pair_and_count_what_is_no_candidate(blank):
    expected = {(0, None, True), (1, "run_by", False), (2, None, True)}
    assert cells(blank, "2 run_by 0", "3 left 2") == (expected, 1)


def test_a_partial_doc_answers_only_its_own_pairs(blank):
    assert cells(blank, "0 runs 2", "0 - 1", partial=True) == (
        {(1, "runs", True), (0, None, True)},
        0,
    )


def test_the_first_source_to_answer_wins():
    people = Labels([Label(0, None), Label(1, "a", probability=0)])
    guesses = Labels([Label(0, "a"), Label(1, "b", False, 0.5, 0.5), Label(2, "a")])
    yes, no, weights = Labels.combine([people, guesses]).table(4)
    assert [row.nonzero()[0].tolist() for row in yes] == [[0], [4], [1], []]
    assert no.nonzero() == ([1], [1])
    assert weights.tolist() == [1, 0.25, 1, 0]
