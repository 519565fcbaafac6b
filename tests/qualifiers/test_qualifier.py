"""`relation_qualifier`: which phrases it gives to which relation, and that they are kept."""

import csv
import json
import re

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.api.building import add_text_cleaning
from spacy_relx.formats.settings import read_schema
from spacy_relx.formats.sources import Reader
from spacy_relx.rules.files import read_rule_file
from tests.helpers import FIRMS, PEOPLE, doc_of, record

SCHEMA = {
    "acquired": {"qualifiers": {"price": ["MONEY"]}},
    "works_for": {"qualifiers": {"post": ["job title"]}},
}


@pytest.fixture
def qualified(nlp):
    """Return the qualifiers of a relation between the two marked names of a sentence."""
    add_text_cleaning(nlp)
    nlp.add_pipe("relation_candidates").set_schema(SCHEMA)
    nlp.add_pipe("relation_qualifier")

    def qualified(sentence, label, **fields):
        types = iter(("PERSON" if label == "works_for" else "ORG", "ORG"))
        marked = re.sub(r"\]", lambda _: f"|{next(types)}]", sentence)
        (relation,) = nlp(doc_of(nlp, record(marked, f"0 {label} 1", **fields)))._.relations
        return {role: span._.relx_value or span.text for role, span in relation.qualifiers.items()}

    return qualified


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Microsoft] bought [Intel] for £328m in March 2004.", "price=328000000 GBP;date=2004-03"),
        ("[Microsoft], founded in 1987, bought [Intel].", ""),
        ("[Microsoft] bought [Intel], which earned $5m in 2003.", ""),
        ("[Microsoft] said on Monday that it had bought [Intel].", ""),
        ("[Microsoft] bought [Intel] after it sold Nokia in 2003.", ""),
        ("[Microsoft] bought [Intel] before 2004.", ""),
        ("[Microsoft] bought [Intel] for $12 a share.", ""),
        ("[Microsoft] bought [Intel] and Nokia for $5m.", ""),
        ("[Microsoft] bought [Intel] in 2004 and Nokia in 2005.", "date=2004"),
        ("[Microsoft] bought Nokia in 2004 and [Intel] in 2005.", "date=2005"),
        ("[Microsoft] bought [Intel] at 1405 GMT.", ""),
        ("[Microsoft] made a $6bn (£3bn) bid for [Intel].", "price=6000000000 USD"),
        ("[Microsoft] bought its parent and rival [Intel] for $5m.", "price=5000000 USD"),
        ("[Microsoft] paid $250m to buy [Intel].", "price=250000000 USD"),
        ("[Microsoft] bought an 18.8% stake in [Intel].", "stake=18.8%"),
        ("[Microsoft] bought [Intel] last year.", "date=last year"),
        ("[Microsoft] has grown. It bought [Intel] in 2004.", "date=2004"),
        ("[Microsoft] made one purchase. [Intel] moved to Oslo in 2004.", ""),
    ],
)
def test_a_deal_gets_only_its_own_date_and_price(qualified, sentence, expected):
    assert qualified(sentence, "acquired") == dict(re.findall("([^;=]+)=([^;]+)", expected))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Janet Cole] worked for [Intel] from 1990 to 1995.", "start=1990;end=1995"),
        (
            "[Janet Cole] joined [Intel] as chief economist in 2001.",
            "start=2001;post=chief economist",
        ),
        ("[Janet Cole] told [Intel] the news on Monday.", ""),
        ("[Janet Cole] signed the contract on Monday in [Intel].", ""),
        ("[Janet Cole] joined [Intel] in 1951 and stayed until 1958.", "start=1951;end=1958"),
        ("[Janet Cole] taught until 1953, when she joined [Intel].", "start=1953"),
        ("[Janet Cole], who married in 1990, works for [Intel].", ""),
        ("Tom Park succeeded [Janet Cole] at [Intel] in 2005.", "end=2005"),
        ("[Janet Cole] sold the [Intel] stadium in 2005.", ""),
        ("[Janet Cole] left [Intel] in 2005.", "end=2005"),
        ("[Janet Cole] has been chairman of [Intel] since 2004.", "start=2004;post=chairman"),
        ("[Janet Cole], head of research at [Intel], spoke on Monday.", "post=head of research"),
        ("[Janet Cole], head of oil firm [Exxon], spoke.", "post=head"),
        ("[Janet Cole], chief UK economist at [Intel], spoke.", "post=chief UK economist"),
        ("[Janet Cole], a chemist, joined [Intel].", ""),
        ("[Janet Cole] (1950–2010) worked for [Intel].", ""),
    ],
)
def test_a_job_gets_its_post_and_its_years(qualified, sentence, expected):
    assert qualified(sentence, "works_for") == dict(re.findall("([^;=]+)=([^;]+)", expected))


def test_a_bare_year_before_a_name_dates_it(qualified):
    sentence = "[Microsoft] lent the prize to Nokia, and kept its 1994 [Fields Medal]."
    assert qualified(sentence, "won") == {"date": "1994"}


def test_last_year_is_resolved_in_a_document_with_a_date(qualified):
    sentence = "[Microsoft] bought [Intel] last year."
    assert qualified(sentence, "acquired", Date="9 February 2005") == {"date": "2004"}


def test_the_context_of_a_text_passes_through_the_cleaning(nlp):
    add_text_cleaning(nlp)
    texts = [("A heading\n\nIt grew (1990-1995).[1]", 7)]
    assert [context for _, context in nlp.pipe(texts, as_tuples=True)] == [7]


def fined(number):
    marked = (
        f"[{PEOPLE[number % 6]}|PERSON] sued [{FIRMS[number % 5]}|ORG] in [Boston|GPE] "
        f"over a plant in [Texas|GPE]."
    )
    data = record(marked, "0 sued 1")
    data["relations"][0]["qualifiers"] = {"site": 3}
    return data


def test_labeled_qualifiers_are_learned_saved_and_scored(tmp_path):
    labeled = [fined(number) for number in range(12)]
    unrelated = [record(f"[{name}|PERSON] saw [Intel|ORG].") for name in PEOPLE]
    spacy_relx.train([*labeled, *unrelated], output=tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    texts = ["Janet Cole sued Intel in Chicago over a plant in Ohio."] * 2
    for doc in nlp.pipe(texts, n_process=2):
        (relation,) = doc._.relations
        assert {role: span.text for role, span in relation.qualifiers.items()} == {"site": "Ohio"}
    scores = spacy_relx.evaluate(nlp, labeled, mentions=["given"])["given"]["qualifiers"]
    assert (list(scores), scores["site"]["f1"]) == (["site"], 1.0)


@pytest.fixture
def deal():
    marked = "[Brantex|ORG] bought [Quillon|ORG] for [$5m|MONEY], and [Norvik|ORG] bought it too."
    data = record(marked, "0 acquired 1", "3 acquired 1")
    data["relations"][0]["qualifiers"] = {"price": 2}
    data["spans"][1]["kb_id"], data["spans"][2]["value"] = "Q7", "5000000 USD"
    return data


def test_qualifiers_values_and_ids_survive_a_docbin_and_a_slice(blank, deal):
    stored = DocBin(docs=[doc_of(blank, deal)], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(stored).get_docs(blank.vocab)
    for each in (doc, doc[:8].as_doc(copy_user_data=True)):
        relation = each._.relations[0]
        assert (relation.qualifiers["price"]._.relx_value, relation.tail.kb_id_) == (
            "5000000 USD",
            "Q7",
        )
    assert doc[:3].as_doc(copy_user_data=True)._.relations[0].qualifiers == {}


@pytest.mark.parametrize("format", ["brat", "prodigy", "label-studio", "doccano"])
def test_qualifiers_come_back_from_an_annotation_tool(deal, format, tmp_path):
    path = tmp_path / {"brat": "out", "label-studio": "out.json"}.get(format, "out.jsonl")
    spacy_relx.convert([deal], output=path, to=format)
    (back,) = Reader().read(path)
    assert [each.get("qualifiers") for each in back.items("relations")] == [{"price": 2}, None]


def test_a_picture_has_an_arc_for_each_qualifier(blank, deal):
    svg = spacy_relx.render(doc_of(blank, deal), format="svg")
    assert svg.count('class="relx-arc"') == 3 and ">price<" in svg and "5000000 USD" in svg


def test_the_table_of_relations_has_a_column_for_each_role(tmp_path):
    rule = {"label": "acquired", "pattern": "[ORG] bought [ORG] for [MONEY|price]"}
    texts = ["Oracle bought Nokia.", "Microsoft bought Intel for $5m in 2004."]
    spacy_relx.extract("en_core_web_md", texts, rules=[rule], output=tmp_path / "found.csv")
    rows = csv.DictReader((tmp_path / "found.csv").read_text().splitlines())
    cells = [[row[key] for key in ("price_amount", "price_unit", "relation_date")] for row in rows]
    assert cells == [["", "", ""], ["5000000", "USD", "2004"]]


@pytest.mark.parametrize(
    ("name", "content", "read", "line"),
    [
        ("s.yml", "a:\n  qualifiers:\n    price: [MONEY]\n    price: [DATE]\n", read_schema, 4),
        ("s.yml", "a:\n  qualifiers: {price: [MONEY], Price: [DATE]}\n", read_schema, 2),
        (
            "s.json",
            '{"a": {"qualifiers": {\n\t"price": ["A"],\n\t"price": ["B"]}}}',
            read_schema,
            3,
        ),
        (
            "r.jsonl",
            '\n{"label": "a", "pattern": "[*] b [*] [A|price] [B|price]"}',
            read_rule_file,
            2,
        ),
        (
            "r.jsonl",
            '{"label": "a", "qualifiers": {"price": ["A"], "price": ["B"]}}',
            read_rule_file,
            1,
        ),
    ],
)
def test_a_role_that_is_declared_twice_is_refused_with_its_line(
    name, content, read, line, tmp_path
):
    (tmp_path / name).write_text(content)
    with pytest.raises(
        RelxError, match=rf"{name}, line {line}: The role '.rice' is declared twice"
    ):
        read(tmp_path / name)


def test_a_qualifier_that_names_no_span_is_refused_with_its_line(deal, tmp_path):
    deal["relations"][0]["qualifiers"] = {"price": 9}
    (path := tmp_path / "deals.jsonl").write_text(json.dumps(deal))
    with pytest.raises(RelxError, match=r"deals.jsonl, line 1: Relation 0: its qualifier 'price'"):
        spacy_relx.facts(path)
