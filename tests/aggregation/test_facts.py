import csv
import json
import sys

import networkx
import openpyxl
import pyarrow.parquet
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.formats.citations import Citer
from spacy_relx.formats.docs import with_predictions
from spacy_relx.formats.facts import read_facts
from spacy_relx.formats.record import Record
from spacy_relx.formats.relation_table import relation_rows
from tests.helpers import doc_of, linked_record, record


def said(head, tail, verb="bought", label="acquired", types=("ORG", "ORG"), data=(), **fields):
    one = record(f"[{head}|{types[0]}] {verb} [{tail}|{types[1]}].", f"0 {label} 1", **dict(data))
    one["relations"][0].update(fields)
    return one


def rows(records, **options):
    return [
        (fact.head.name, fact.label, fact.tail.name, fact.support)
        for fact in spacy_relx.facts(records, **options)
    ]


def test_a_reprint_is_cited_but_counts_once():
    records = [
        said("Brantex", "Quillon", score=0.5, data={"id": "a"}),
        said("Brantex", "Quillon", " BOUGHT ", score=0.6, data={"id": "b"}),
        said("Brantex", "Quillon", "took over", score=0.5, data={"id": "c"}),
    ]
    [fact] = spacy_relx.facts(records)
    assert (fact.support, fact.score) == (2, pytest.approx(1 - 0.4 * 0.5))
    assert [citation.id for citation in fact.citations] == ["b", "c", "a"]


@pytest.mark.parametrize(
    ("kind", "spellings", "n_entities"),
    [
        (
            "ORG",
            ["Quillon Labs", "Quillon Labs, Inc.", "the QUILLON LABS", "Quillon Labs Incorporated"],
            1,
        ),
        ("ORG", ["Nestlé S.A.", "Nestle"], 1),
        ("ORG", ["Merck & Co.", "Merck KGaA", "Merck"], 3),
        ("ORG", ["Quillon", "Quillon Labs"], 2),
        ("PERSON", ["Mira Voss", "Dr. Mira Voss"], 1),
        ("PERSON", ["Mira Voss", "Oren Voss", "Voss", "Ms Voss", "Mr Voss"], 5),
        ("PERSON", ["Oren Hale", "Oren Hale Jr.", "Mrs Oren Hale"], 3),
        ("PERSON", ["Nguyễn Văn Hùng", "Nguyễn Văn Hưng", "Nguyen Van Hung"], 3),
        ("ORG", ["Wal Mart", "Wal-Mart", "Walmart"], 1),
        ("ORG", ["North Field Bank", "Northfield Bank"], 2),
        ("ORG", ["Quillon", "Quillon S.p.A.", "Quillon SpA"], 1),
        ("ORG", ["Quillon", "QUILLON SPA"], 2),
        ("ORG", ["Fast", "Fast Company"], 2),
        ("ORG", ["Esker Motor Company", "Esker Motor Co.", "Esker Motor"], 1),
        ("ORG", ["CO Ltd", "Co Ltd"], 2),
        ("ORG", ["J. P. Esker!", "J.P. Esker SE"], 1),
        ("THING", ["C", "C++", "C#", "1.5", "15", "-15", "$15", "type", "type AB"], 9),
    ],
)
def test_which_spellings_are_one_name(kind, spellings, n_entities):
    assert len(rows([said(name, "X", types=(kind, "ORG")) for name in spellings])) == n_entities


def born(name, kind, places=("Oslo", "Denver")):
    return [said(name, place, "was born in", "born_in", (kind, "GPE")) for place in places]


@pytest.mark.parametrize(
    ("kind", "names", "n_entities"),
    [
        ("PERSON", "Hale, Oren, Mr Hale, Dr. Hale, Hale Jr., President Hale, Sgt. Hale", 2),
        ("PERSON", "van Dijk, De la Cruz, O’Neil, Hale-Voss, al-Hassan, Oren H., Хейл, 田中", 2),
        ("PERSON", "Chief Executive Hale, Sheikh Ahmed, young Hale, Hale (52), Ms. O'Neil-Hale", 2),
        ("PERSON", "the director, a spokesman, Hale's wife, his son, director", 2),
        ("Peop", "Hale", 2),
        ("ORG", "the company, The Company, Company, the Bank, Ministry, the Oslo-based firm", 2),
        ("ORG", "company, its parent, the board of directors, this start-up, THE COMPANY", 2),
        ("GPE", "the city, the capital", 2),
        ("NP", "company, workers, this drug", 2),
        ("PERSON", "Oren Hale, O. Hale, Ban Ki-moon, Van Morrison Hale, Henry V, 王小明, Q42", 1),
        ("PERSON", "oren voss, President Oren Hale, Oren_Hale, J.K. Hale, Elizabeth II", 1),
        ("ORG", "Quillon, Apple, adidas, the Bank of Tarnby, the European Commission, US", 1),
        ("GPE", "Bergen, The Hague", 1),
        ("NP", "aspirin, headaches", 1),
        ("POST", "chief executive", 1),
    ],
)
def test_a_name_that_identifies_no_one_stays_within_its_document(kind, names, n_entities):
    found = {
        name: len({fact.head for fact in spacy_relx.facts(born(name, kind))})
        for name in names.split(", ")
    }
    assert found == dict.fromkeys(found, n_entities)


def test_a_lone_surname_is_one_person_in_a_document_or_by_an_alias():
    one = record("[Hale|PERSON] left [Oslo|GPE]. [Hale|PERSON] quit [Oslo|GPE].", "0 r 1", "2 r 3")
    assert rows([one]) == [("Hale", "r", "Oslo", 2)]
    for name in ("Oren Hale", "Hale"):
        facts = spacy_relx.facts(born("Hale", "PERSON"), aliases=[("Hale", name)])
        assert [head.name for head in {fact.head for fact in facts}] == [name]


def test_a_users_own_type_for_people_is_known_by_its_names():
    full = [said(f"{first} Voss", "X", types=("Boss", "ORG")) for first in ("Tom", "Anna", "Eva")]
    assert len({fact.head for fact in spacy_relx.facts(full + born("Hale", "Boss"))}) == 5


def test_two_men_of_one_surname_are_two_nodes_in_every_export(tmp_path):
    for suffix in ("graphml", "ttl", "neo4j", "html"):
        spacy_relx.facts(born("Hale", "PERSON"), output=tmp_path / f"f.{suffix}")
    turtle = rdflib.Graph().parse(tmp_path / "f.ttl")
    assert len({*turtle.subjects(rdflib.RDFS.label, rdflib.Literal("Hale"))}) == 2
    assert len(networkx.read_graphml(tmp_path / "f.graphml")) == 4
    assert len({row["id:ID"] for row in read_csv(tmp_path / "f.neo4j" / "nodes.csv")}) == 4
    assert (tmp_path / "f.html").read_text("utf-8").count('"name": "Hale"') == 2


def test_a_parent_is_not_its_subsidiary_without_the_legal_form():
    text = "[Brantex GmbH|ORG] grew in [Oslo|GPE]. Its parent, [Brantex|ORG], left [Oslo|GPE]."
    found = rows([record(text, "0 r 1", "2 r 3"), said("Brantex", "X")])
    assert sorted(head for head, *_ in found) == ["Brantex", "Brantex", "Brantex GmbH"]
    assert len(rows([record(text.replace("Its parent", "Later"), "0 r 1", "2 r 3")])) == 1


def test_a_fact_that_is_stated_once_has_a_support_of_one():
    text = "[Brantex Holdings Inc.|ORG] ([BHI|ORG]) acquired [Quillon Labs|ORG]."
    data = record(text, "0 r 2", "1 r 2")
    data["spans"][1]["entity"] = "Brantex Holdings Inc."
    assert [support for *_, support in rows([data])] == [1]


def test_overlapping_citations_are_one_statement():
    data = record("[A|ORG] grew. [A|ORG] bought [B|ORG]. It likes [B|ORG].", "0 r 2", "1 r 2")
    assert rows([data]) == [("A", "r", "B", 1)]


def pooled(score, *relations, **fields):
    """A document whose mentions of one fact all have the score of that fact."""
    marked = "[Blues|W] is an album. It sold. Taped in [Oslo|G], it won. [Oslo|G] made [Blues|W]."
    data = record(marked, *relations, **fields)
    return data | {"relations": [each | {"score": score} for each in data["relations"]]}


def test_a_pooled_score_counts_once_in_each_document():
    [fact] = spacy_relx.facts([pooled(0.6, "0 r 1", "0 r 2", "3 r 2")])
    assert (fact.support, fact.score) == (2, 0.6)
    assert [citation.text for citation in fact.citations[:2]] == [
        "Oslo made Blues.",
        "Blues is an album. […] Taped in Oslo, it won.",
    ]
    other = said("Blues", "Oslo", "hails from", "r", ("W", "G"), score=0.5)
    [fact] = spacy_relx.facts([pooled(0.6, "0 r 1", "3 r 2", id=n) for n in "ab"] + [other])
    assert (fact.support, fact.score) == (3, pytest.approx(1 - 0.4 * 0.5))


def test_every_export_has_all_the_cited_sentences(tmp_path):
    data = linked_record("[Ada Voss|P] sang. Well. [She=Ada Voss|P] joined [Quillon|O].", "1 r 2")
    for suffix in ("csv", "xlsx", "parquet", "graphml", "ttl", "neo4j"):
        spacy_relx.facts([data], output=tmp_path / f"f.{suffix}")
    [row], [edge] = read_csv(tmp_path / "f.csv"), read_csv(tmp_path / "f.neo4j/relationships.csv")
    [stored] = pyarrow.parquet.read_table(tmp_path / "f.parquet").to_pylist()
    [(*_, attributes)] = networkx.read_graphml(tmp_path / "f.graphml").edges(data=True)
    cells = dict(zip(*openpyxl.load_workbook(tmp_path / "f.xlsx").active.values, strict=True))
    quoted = {each["sentence"] for each in (row, stored, attributes, cells)}
    assert quoted == {edge["sentence:string"]} == {"Ada Voss sang. […] She joined Quillon."}
    passages = [
        {"text": "Ada Voss sang.", "start": 0, "end": 14, "page": None},
        {"text": "She joined Quillon.", "start": 21, "end": 40, "page": None},
    ]
    for [citation] in (json.loads(row["citations"]), stored["citations"]):
        assert (citation["sentence"], citation["passages"]) == ("She joined Quillon.", passages)
    found = rdflib.Graph().parse(tmp_path / "f.ttl").objects(None, rdflib.URIRef("urn:relx:text"))
    assert set(map(str, found)) == {each["text"] for each in passages}


def test_a_labeled_fact_cites_the_sentences_of_its_nearest_mentions():
    labeled = record("[A|ORG] grew. It rained. Then came [B|ORG].") | {"relations": None}
    labeled["facts"] = [{"head": "A", "label": "r", "tail": "B"}]
    with pytest.warns(match="do not say where"):
        [fact] = spacy_relx.facts([labeled])
    assert fact.citations[0].text == "A grew. […] Then came B."


def test_types_keep_names_apart_and_aliases_join_them():
    records = [said("Jordan", "X", types=(kind, "ORG")) for kind in ("PERSON", "GPE")]
    assert len(rows(records)) == 2
    records = [said(name, "X") for name in ("QL", "Quillon", "Quillon Inc.")]
    aliases = [("ql", "Quillon"), ("Quillon", "Quillon Labs")]
    assert rows(records, aliases=aliases) == [("Quillon Labs", "acquired", "X", 3)]


def test_an_alias_takes_a_legal_form_along_but_not_another(tmp_path):
    records = [said(name, "X") for name in ("Merck", "Merck KGaA", "IBM", "Big Blue Corp.")]
    found = rows(records, aliases=[("Merck", "Merck & Co."), ("IBM", "Big Blue")])
    assert {name for name, *_ in found} == {"Merck & Co.", "Merck KGaA", "Big Blue"}
    with pytest.raises(RelxError, match="circle"):
        rows(records, aliases=[("A", "B"), ("B", "A")])
    (path := tmp_path / "aliases.csv").write_text("alias,name\nA,B")
    with pytest.raises(RelxError, match="overwrite"):
        rows(records, aliases=path, output=path)


def test_a_symmetric_fact_appears_once(tmp_path):
    both = [said("A", "B", label="met"), said("B", "A", label="met")]
    assert len(rows(both)) == 2
    (schema := tmp_path / "schema.yml").write_text("met: {symmetric: true}")
    assert rows(both, schema=schema) == [("A", "met", "B", 2)]
    both[1]["relations"][0]["symmetric"] = True
    assert rows(both) == [("A", "met", "B", 2)]


CLAIMS = [
    said("Brantex", "Quillon"),
    said("Brantex", "Quillon", "took over"),
    said("Brantex", "Quillon", "did not buy", modality="negated"),
    said("Brantex", "Esker", "may buy", modality="uncertain"),
]


def test_each_modality_is_a_row_and_contradictions_are_shown():
    table = spacy_relx.facts(CLAIMS).to_pandas()
    assert table[["modality", "support", "contradicted_by"]].values.tolist() == [
        ["asserted", 2, 1],
        ["negated", 1, 2],
        ["uncertain", 1, 0],
    ]


def test_what_is_left_out_is_counted():
    records = [
        *CLAIMS,
        said("She", "X"),
        said("A", "B", label="No_Relation"),
        said("Esker", "ESKER"),
        said("C", "D", score=0.1),
    ]
    table = spacy_relx.facts([*records, "It rained."], threshold=0.5, min_support=2)
    assert (len(table), sorted((+table.skipped).values())) == (1, [1, 1, 1, 1, 1, 2])


def test_docs_and_no_relations_will_do(blank, tmp_path):
    assert rows([doc_of(blank, CLAIMS[0])]) == [("Brantex", "acquired", "Quillon", 1)]
    for suffix in ("csv", "xlsx", "parquet", "graphml", "ttl", "neo4j", "html"):
        assert not rows([record("It rained.")], output=tmp_path / f"facts.{suffix}")
    with pytest.raises(RelxError, match="with `extract`"):
        spacy_relx.facts(["It rained."])


@pytest.mark.parametrize(
    "sentence",
    ["Ms. Voss joined X Inc. and the U.S. Senate.", "“Did J. Voss go?” he asked.", "沃斯来了。"],
)
def test_a_citation_is_the_whole_sentence(sentence):
    citer = Citer(Record({"text": f"It rained in 2019. {sentence} Then it stopped"}))
    assert citer.pair((21, 22), (22, 23)).sentence == (19, 19 + len(sentence))


@pytest.mark.parametrize("filler", ["", "and lengthy words " * 40, "沃斯来了" * 200])
def test_the_tables_of_relations_and_of_facts_cite_the_same_words(blank, filler):
    data = record(f"It rained. Then {filler}[A|ORG] bought [B|ORG] {filler}too. So.", "0 r 1")
    doc = doc_of(blank, data)
    [row] = relation_rows(Record(data), doc)
    [fact] = spacy_relx.facts([with_predictions(Record(data), doc)])
    assert row["sentence"] == fact.citations[0].sentence
    assert "A bought B" in row["sentence"] and len(row["sentence"]) <= 1010
    assert not filler.isascii() or set(row["sentence"].split()) <= set(data["text"].split())


def test_a_citation_has_its_page_and_source():
    data = record(
        "One. [A|ORG] bought [B|ORG].", "0 r 1", page_starts=[0, 3, 3], URL="u", title="T"
    )
    [[citation]] = [fact.citations for fact in spacy_relx.facts([data])]
    assert (citation.page, citation.url, citation.title) == (3, "u", "T")


@given(st.text(st.characters(codec="utf-8"), max_size=40), st.text(".!\n ”A", max_size=9))
def test_offsets_lead_back_to_the_text(before, after):
    data = record(" [A|ORG] bought [B|ORG] ", "0 r 1")
    data["text"] = text = before + data["text"] + after
    for span in data["spans"]:
        span.update(start=span["start"] + len(before), end=span["end"] + len(before))
    [[cited]] = [fact.citations for fact in spacy_relx.facts([data])]
    assert text[cited.start : cited.end] == cited.sentence and "A bought B" in cited.sentence
    assert (text[cited.head_start : cited.head_end], text[cited.tail_start]) == ("A", "B")


NASTY = '=SUM(A1) <script>"x" \\ \'; 沃'
HOSTILE = [*CLAIMS, said(NASTY, "Quillon", 'ate\x0b"""\n', label='a>b"', data={"title": "\ud83d"})]


def exported(tmp_path, suffix):
    spacy_relx.facts(HOSTILE, output=(path := tmp_path / f"facts.{suffix}"))
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv(tmp_path):
    table = read_csv(path := exported(tmp_path, "csv"))
    assert list(table[0])[:6] == ["head", "relation", "tail", "support", "score", "modality"]
    assert table[-1]["head"] == f"'{NASTY}"
    assert [each["tail_start"] for each in json.loads(table[0]["citations"])] == [15, 18]
    with pytest.warns(match="uncertain rows"):
        assert [fact.holds for fact in read_facts(path)] == [True, False, True]


def test_a_cell_never_outgrows_a_spreadsheet(tmp_path):
    records = [said("A", "B", f"bought {n} shares of") for n in range(400)]
    skipped = spacy_relx.facts(records, output=(path := tmp_path / "facts.csv")).skipped
    [row] = read_csv(path)
    assert len(row["citations"]) < 32_767
    assert len(json.loads(row["citations"])) + skipped.total() == int(row["support"]) == 400


def test_xlsx(tmp_path):
    header, *table = openpyxl.load_workbook(exported(tmp_path, "xlsx")).active.iter_rows()
    assert [cell.value for cell in table[0][:4]] == ["Brantex", "acquired", "Quillon", 2]
    assert (header[0].value, table[-1][0].value, table[-1][0].data_type) == ("head", NASTY, "s")


def test_parquet(tmp_path):
    table = pyarrow.parquet.read_table(exported(tmp_path, "parquet")).to_pylist()
    assert table[-1]["head"] == NASTY
    assert [each["sentence"] for each in table[0]["citations"]] == [r["text"] for r in CLAIMS[:2]]


def test_graphml(tmp_path):
    graph = networkx.read_graphml(exported(tmp_path, "graphml"))
    name = dict(graph.nodes(data="label"))
    assert {(name[one], label, name[other]) for one, other, label in graph.edges(data="label")} == {
        ("Brantex", "acquired", "Quillon"),
        ("Brantex", "acquired (negated)", "Quillon"),
        ("Brantex", "acquired (uncertain)", "Esker"),
        (NASTY, 'a>b"', "Quillon"),
    }


def test_turtle_has_triples_only_for_plain_facts(tmp_path):
    graph = rdflib.Graph().parse(exported(tmp_path, "ttl"))
    name = {node: str(label) for node, label in graph.subject_objects(rdflib.RDFS.label)}
    triples = {(name[one], name[other]) for one, _, other in graph if one in name and other in name}
    assert triples == {("Brantex", "Quillon"), (NASTY, "Quillon")}
    sentences = graph.objects(None, rdflib.URIRef("urn:relx:sentence"))
    assert set(map(str, sentences)) == {each["text"] for each in HOSTILE}


def test_neo4j(tmp_path):
    folder = exported(tmp_path, "neo4j")
    nodes, edges = (read_csv(folder / f"{name}.csv") for name in ("nodes", "relationships"))
    assert [edge[":TYPE"] for edge in edges[:3]] == [
        "acquired",
        "negated_acquired",
        "uncertain_acquired",
    ]
    assert {e[end] for e in edges for end in (":START_ID", ":END_ID")} == {
        n["id:ID"] for n in nodes
    }


def test_a_missing_library_is_named_before_anything_is_read(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "rdflib", None)
    with pytest.raises(RelxError, match=r"pip install .*\[exports\]"):
        spacy_relx.facts("nowhere.jsonl", output=tmp_path / "facts.ttl")


@pytest.mark.parametrize("suffix", ["csv", "html", "neo4j"])
def test_an_export_in_the_input_folder_is_no_input(tmp_path, suffix):
    (tmp_path / "found.jsonl").write_text(json.dumps(CLAIMS[0]))
    for _ in range(2):
        table = spacy_relx.facts(tmp_path, output=tmp_path / f"facts.{suffix}")
    assert (len(table), +table.skipped) == (1, {"results of earlier runs": 1})
