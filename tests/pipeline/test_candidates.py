import pytest
from spacy.tokens import Doc, Span

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.candidates import get_candidates
from tests.helpers import (
    SAMPLE,
    about_people,
    add_pipes,
    doc_of,
    fitted,
    record,
    triples,
    unlabeled,
    with_own_types,
)


def texts(doc):
    return [(first.text, second.text) for first, second in doc._.relx_candidates]


def proposed(nlp, marked, **fields):
    return texts(nlp(doc_of(nlp, unlabeled(marked, **fields))))


THREE_SENTENCES = "[A|X] met [B|X]. Then [C|X] came. Later [D|X] left."


@pytest.mark.parametrize(("window", "expected"), [(0, "AB"), (1, "AB AC BC CD")])
def test_pairs_stay_within_the_sentence_window(blank, window, expected):
    add_pipes(blank, candidates={"sentence_window": window})
    assert proposed(blank, THREE_SENTENCES) == [tuple(pair) for pair in expected.split()]


def test_given_pairs_are_the_only_ones_even_across_sentences(blank):
    add_pipes(blank)
    assert proposed(blank, THREE_SENTENCES, pairs=[[3, 0], [3, 0]]) == [("D", "A")]
    assert proposed(blank, THREE_SENTENCES, pairs=[]) == []


def test_a_false_sentence_break_loses_no_pair(blank):
    add_pipes(blank)
    words = ["Mira", "--", "Boss", "of", "Quillon"]
    doc = Doc(blank.vocab, words, sent_starts=[1, 0, 1, 0, 0], ents=["B-P", "O", "O", "O", "B-O"])
    assert texts(blank(doc)) == [("Mira", "Quillon")]


def test_a_schema_limits_the_type_pairs(blank):
    add_pipes(blank).set_schema({"works_for": {"head": "PERSON", "tail": ["ORG"]}})
    found = proposed(blank, "[Quillon|ORG] hired [Ada|PERSON] and [Eve|PERSON] in [Oslo|GPE].")
    assert found == [("Quillon", "Ada"), ("Quillon", "Eve")]


def test_span_groups_may_nest_and_overlap(blank):
    add_pipes(blank, candidates={"mentions": "sc"})
    doc = blank.make_doc("Bank of Tarnby city")
    doc.spans["sc"] = [doc[2:3], doc[0:3], doc[2:4], doc[0:3]]
    assert texts(blank(doc)) == [
        ("Bank of Tarnby", "Tarnby city"),
        ("Bank of Tarnby", "Tarnby"),
        ("Tarnby city", "Tarnby"),
    ]
    with pytest.warns(RelxWarning, match="which nothing has set"):
        blank("No spans here.")


def test_noun_chunks(nlp):
    add_pipes(nlp, candidates={"mentions": "chunks"})
    assert texts(nlp("She said that high rents hurt the small shops.")) == [
        ("high rents", "small shops")
    ]


def test_chunks_need_a_parser(blank):
    add_pipes(blank, candidates={"mentions": "chunks"})
    with pytest.raises(RelxError, match="need a pipeline with a parser"):
        blank("High rents hurt small shops.")


def test_terms_match_any_case_and_spacing_but_acronyms_do_not(blank):
    add_pipes(blank).add_terms(
        {"Lyme disease": "DISEASE", "disease": "X", "AIDS": "DISEASE", "fever": "SYMPTOM"}
    )
    doc = blank("Fever aids in telling lyme\ndisease from AIDS.")
    assert [(span.text, span.label_) for span in doc.spans["relx_mentions"]] == [
        ("Fever", "SYMPTOM"),
        ("lyme\ndisease", "DISEASE"),
        ("AIDS", "DISEASE"),
    ]


def test_a_term_replaces_an_entity_in_its_place_but_not_one_around_it(blank):
    add_pipes(blank).add_terms({"Zika": "DISEASE"})
    doc = blank.make_doc("Zika worries the Zika Fund")
    doc.ents = Span(doc, 0, 1, "PERSON"), Span(doc, 3, 5, "ORG")
    assert [span.label_ for span in blank(doc).spans["relx_mentions"]] == [
        "DISEASE",
        "ORG",
        "DISEASE",
    ]


def test_a_long_list_of_names_is_capped_and_the_cap_reported(blank):
    add_pipes(blank, candidates={"max_distance": 5})
    with pytest.warns(RelxWarning, match="max_distance"):
        found = get_candidates(blank(doc_of(blank, unlabeled(", ".join(["[Ada|P]"] * 2000)))))
    assert len(found.pairs) == 5 * 2000 - 15
    assert len(found.pairs) + found.n_capped == 2000 * 1999 // 2


def test_articles_and_possessives_are_cut_off(nlp):
    add_pipes(nlp)
    doc = nlp.make_doc("She praised the Red Cross and Ada Brandt's work.")
    doc.ents = Span(doc, 2, 5, "ORG"), Span(doc, 6, 9, "PERSON")
    assert texts(nlp(doc)) == [("Red Cross", "Ada Brandt")]


def test_the_users_types_are_learned_from_overlaps(nlp):
    labeled = with_own_types(about_people("{P} joined {F} in 2019.", "0 works_for 1"))
    add_pipes(nlp, "label_propagation_rel")
    report = spacy_relx.fit(nlp, labeled)
    assert report.type_map == {"PERSON": "Peop", "ORG": "Org"}
    assert report.coverage.share > 0.8
    doc = nlp("John Smith joined Microsoft in 2020.")
    assert [span.label_ for span in doc.spans["relx_mentions"]] == ["Peop", "Org"]
    assert triples(doc) == {("John Smith", "works_for", "Microsoft")}


def test_a_model_that_cannot_find_its_mentions_says_so(nlp):
    labeled = [record("The [pill|DRUG] eased the [pain|SYMPTOM].", "0 treats 1")]
    with pytest.warns(RelxWarning, match="'DRUG', 'SYMPTOM'.*--train-ner"):
        fitted(nlp, labeled)
    with pytest.warns(RelxWarning, match="finds only 0% of the mentions"):
        nlp("The syrup eased the cough.")


def test_a_type_that_the_labels_never_had_is_kept_and_reported(model):
    doc = model.make_doc("Eve joined Acme")
    doc.ents = Span(doc, 0, 1, "PERSON"), Span(doc, 2, 3, "COMPANY")
    with pytest.warns(RelxWarning, match="no mention of type 'COMPANY'"):
        assert texts(model.get_pipe("relation_candidates")(doc)) == [("Eve", "Acme")]


def test_chunks_take_their_entitys_type(nlp):
    fitted(nlp, SAMPLE / "train.jsonl", candidates={"mentions": "chunks"})
    assert triples(nlp("Mary Jones works for IBM.")) == {("Mary Jones", "works_for", "IBM")}


def test_plain_chunks_work_with_typed_labels(nlp):
    cases = [("aspirin", "headaches"), ("ice", "swelling"), ("tea", "nausea"), ("rest", "fever")]
    labeled = [
        record(f"We know that [{a}|CURE] relieves [{b}|ILL].", "0 treats 1") for a, b in cases
    ]
    fitted(nlp, labeled, candidates={"mentions": "chunks"})
    assert triples(nlp("They say that honey relieves coughs.")) == {("honey", "treats", "coughs")}


@pytest.mark.filterwarnings("error")
def test_missing_a_type_that_no_relation_needs_is_no_cause_for_alarm(nlp):
    add_pipes(nlp, "label_propagation_rel")
    labeled = [
        record("[John Smith|PERSON] joined [Microsoft|ORG] for [fun|MOTIVE].", "0 works_for 1")
    ]
    assert spacy_relx.fit(nlp, labeled).coverage.found["MOTIVE"] == 0


def test_turning_the_language_check_off_clears_an_earlier_verdict(blank):
    marked = "[Mira Voss|PERSON] arbeitet seit vielen Jahren bei der Firma [Brantex|ORG]."
    checking = blank.add_pipe("relation_candidates")
    doc = checking(doc_of(blank, unlabeled(marked)))
    assert not len(doc._.relx_candidates)
    lax = blank.replace_pipe(checking.name, checking.name, config={"check_language": False})
    assert len(lax(doc)._.relx_candidates) == 1
