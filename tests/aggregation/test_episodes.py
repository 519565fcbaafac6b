"""Facts with qualifiers, values and ids: which mentions become one row, and how it is exported."""

import csv

import networkx
import openpyxl
import pyarrow.parquet
import pytest
import rdflib
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.kb import InMemoryLookupKB

import spacy_relx
from spacy_relx.aggregation.episodes import episode_numbers
from spacy_relx.aggregation.fact import Qualifier
from spacy_relx.api.building import add_text_cleaning
from tests.helpers import linked_record, record

TYPES = {"price": "MONEY", "post": "TITLE", "stake": "PERCENT"}


def stated(modality="asserted", **qualifiers):
    phrases = "".join(f", [{text}|{TYPES.get(role, 'DATE')}]" for role, text in qualifiers.items())
    data = record(f"[Brantex|ORG] {modality} [Quillon|ORG]{phrases}.", "0 deal 1")
    roles = {role: number for number, role in enumerate(qualifiers, 2)}
    data["relations"][0] |= {"modality": modality, "qualifiers": roles}
    return data


def rows(*records):
    facts = spacy_relx.facts(list(records))
    return [(fact.support, fact.qualifiers, *fact.conflicts) for fact in facts]


def test_mentions_that_agree_become_one_row_with_the_fullest_qualifiers():
    mentions = (
        stated(),
        stated(date="2004", price="$5m"),
        stated(date="March 2004", price="$5 million"),
    )
    assert rows(*mentions) == [(3, {"date": "2004-03", "price": "5000000 USD"})]


def test_two_stints_stay_two_rows():
    first, second = stated(start="1990", end="1995"), stated(start="2001", post="chairman")
    assert rows(first, second, stated(date="1992"), stated(post="Chairman"), stated()) == [
        (3, {"start": "2001", "post": "chairman"}),
        (2, {"start": "1990", "end": "1995", "date": "1992"}),
    ]


def test_a_post_with_no_date_is_not_lent_to_one_of_two_stints():
    found = rows(stated(start="1990"), stated(start="2001"), stated(post="chairman"))
    assert sorted(map(str, (row[1] for row in found))) == [
        "{'post': 'chairman'}",
        "{'start': '1990'}",
        "{'start': '2001'}",
    ]


def test_joining_and_leaving_are_one_stint_that_is_over():
    mentions = [stated(start="2001"), stated("former", end="2005"), stated(start="2010")]
    assert [(fact.modality, fact.qualifiers) for fact in spacy_relx.facts(mentions)] == [
        ("former", {"start": "2001", "end": "2005"}),
        ("asserted", {"start": "2010"}),
    ]


def test_two_prices_for_one_deal_are_a_conflict_but_a_conversion_is_none():
    mentions = stated(price="$5m"), stated(price="$6m"), stated(price="$6 million")
    assert rows(*mentions) == [(3, {"price": "6000000 USD; 5000000 USD"}, "price")]
    assert rows(stated(price="$5m"), stated(price="£3m")) == [(2, {"price": "5000000 USD"})]


def test_a_denial_contradicts_only_its_own_year():
    for year, against in (("2004", 1), ("1999", 0)):
        facts = spacy_relx.facts([stated(date="2004"), stated("negated", date=year)])
        assert [fact.contradicted_by for fact in facts] == [against] * 2


@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(["start", "date", "end"]),
            st.sampled_from(["2001", "2001-03", "2001-04", "2005"]),
            max_size=1,
        )
    )
)
def test_no_episode_has_two_dates_that_disagree(mentions):
    numbers = episode_numbers([[Qualifier(k, v, v) for k, v in each.items()] for each in mentions])
    values = {}
    for number, mention in zip(numbers, mentions, strict=True):
        for role, value in mention.items():
            values.setdefault((number, role), []).append(value)
    assert all(max(own, key=len).startswith(each) for own in values.values() for each in own)


def causes(effect, type="DISEASE", **span):
    data = record(f"[Zelurin|DRUG] causes [{effect}|{type}].", "0 causes 1")
    data["spans"][1] |= span
    return data


def tails(*records, **options):
    facts = spacy_relx.facts(list(records), **options)
    return sorted((fact.tail.name, fact.tail.kb_id or fact.tail.value) for fact in facts)


@pytest.mark.parametrize(
    ("names", "n_entities"),
    [
        (["seizure", "seizures", "Seizures", "Seizure"], 1),
        (["allergy", "allergies"], 1),
        (["part", "party"], 2),
        (["Williams", "William"], 2),
        (["AIDS", "aid"], 2),
    ],
)
def test_a_term_and_its_plural_are_one_entity(names, n_entities):
    assert len(tails(*map(causes, names))) == n_entities


def test_ids_decide_what_is_one_entity():
    same = causes("convulsions", kb_id="D1"), causes("seizure", kb_id="D1"), causes("seizures")
    assert tails(*same) == [("convulsions", "D1")]
    apart = causes("cold", kb_id="D2"), causes("cold", kb_id="D3"), causes("cold", kb_id="NIL")
    assert tails(*apart) == [("cold", ""), ("cold", "D2"), ("cold", "D3")]


def test_a_pronoun_has_the_id_of_its_entity():
    data = linked_record("[Voss|PERSON] sang. [She=Voss|PERSON] left [Quillon|ORG].", "1 left 2")
    data["spans"][0]["kb_id"] = "Q1"
    (fact,) = spacy_relx.facts([data, {**data, "id": "another"}])
    assert (fact.head.kb_id, len(fact.citations)) == ("Q1", 2)


def test_dates_are_one_entity_by_their_value():
    dates = [causes(text, "DATE") for text in ("12 May 1901", "May 12, 1901")]
    dates += [{**causes("last year", "DATE"), "date": f"{year}-06-01"} for year in (2004, 2005)]
    assert [value for _, value in tails(*dates)] == ["1901-05-12", "2003", "2004"]


def test_a_table_of_aliases_gives_ids(tmp_path):
    (aliases := tmp_path / "aliases.csv").write_text(
        "Alias;Name;ID\nfits;seizure;D1\nspasm;cramp;D1\n"
    )
    found = tails(causes("fits"), causes("seizures"), causes("cramp"), aliases=aliases)
    assert found == [("seizure", "D1")]


def test_a_name_in_a_table_of_aliases_has_plain_spaces():
    assert tails(causes("fits"), aliases=[("fits", "grand\xa0mal")]) == [("grand mal", "")]


def test_the_ids_of_terms_are_saved_and_reach_the_facts(tmp_path):
    terms = "term,label,kb_id\nzelurin,DRUG,\nfits,DISEASE,D1\nconvulsions,DISEASE,D1\n"
    (tmp_path / "terms.csv").write_text(terms)
    rule = {"label": "causes", "pattern": "[DRUG] causes [DISEASE]"}
    spacy_relx.train(rules=[rule], terms=tmp_path / "terms.csv", output=tmp_path / "model")
    texts = ["Zelurin causes fits.", "Zelurin causes convulsions."]
    (fact,) = spacy_relx.facts(list(spacy.load(tmp_path / "model").pipe(texts)))
    assert (fact.support, fact.head.kb_id, fact.tail.kb_id) == (2, "", "D1")


def test_the_ids_of_an_entity_linker_reach_the_facts(nlp):
    def knowledge_base(vocab):
        kb = InMemoryLookupKB(vocab, entity_vector_length=1)
        kb.add_entity("Q37156", 1, [0])
        for alias in ("IBM", "Microsoft's", "the International Business Machines Corporation"):
            kb.add_alias(alias, ["Q37156"], [1])
        return kb

    linker = nlp.add_pipe(
        "entity_linker", config={"incl_context": False, "entity_vector_length": 1}
    )
    linker.set_kb(knowledge_base)
    add_text_cleaning(nlp)
    nlp.add_pipe("relation_candidates")
    nlp.add_pipe("relation_ruler").add_patterns("builtin")
    names = ("IBM", "the International Business Machines Corporation")
    (fact,) = spacy_relx.facts(list(nlp.pipe(f"Janet Cole works for {name}.[1]" for name in names)))
    assert (fact.support, fact.head.kb_id, fact.tail.kb_id) == (2, "", "Q37156")


def read_csv(path):
    return next(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def read_workbook(path):
    return dict(zip(*openpyxl.load_workbook(path).active.values, strict=True))


def read_graphml(path):
    graph = networkx.read_graphml(path)
    ((_, tail, edge),) = graph.edges(data=True)
    return edge | {"tail_kb_id": graph.nodes[tail]["kb_id"]}


def read_turtle(path):
    values = {key.removeprefix("urn:relx:"): value for _, key, value in rdflib.Graph().parse(path)}
    return values | {"tail_kb_id": values["kb_id"], "odd role_1": values["odd%20role_1"]}


def read_neo4j(path):
    edge = {
        key.rpartition(":")[0]: cell for key, cell in read_csv(path / "relationships.csv").items()
    }
    *_, tail = csv.DictReader((path / "nodes.csv").read_text().splitlines())
    return edge | {"tail_kb_id": tail["kb_id"]}


READERS = {
    "csv": read_csv,
    "xlsx": read_workbook,
    "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist()[0],
    "graphml": read_graphml,
    "ttl": read_turtle,
    "neo4j": read_neo4j,
}


@pytest.mark.parametrize("suffix", READERS)
def test_every_export_has_the_qualifiers_and_the_ids(suffix, tmp_path):
    data = stated(price="£328m", date="March 2004", **{"odd role:1": "soon"}) | {"date": "2005"}
    data["spans"][1]["kb_id"] = "Q7"
    spacy_relx.facts([data], output=(path := tmp_path / f"facts.{suffix}"))
    row = READERS[suffix](path)
    assert float(row["price_amount"]) == 328e6
    keys = "price_unit", "relation_date", "date", "tail_kb_id", "odd role_1"
    assert [str(row[key]) for key in keys] == ["GBP", "2004-03", "2005", "Q7", "soon"]
