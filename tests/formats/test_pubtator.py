import pytest

from spacy_relx import RelxError, RelxWarning
from spacy_relx.formats.sources import Reader
from tests.formats.samples import quotes, saved, triples

pytestmark = pytest.mark.filterwarnings("error::spacy_relx.errors.RelxWarning")
TITLE, ABSTRACT = "Zelurin and rash", "Zelurin sodium caused a rash, and renal and liver failure."
TEXT = f"{TITLE}\n{ABSTRACT}"
ZELURIN = ("Zelurin", "Chemical", "D1"), ("Zelurin sodium", "Chemical", "D1")


def abstract(*mentions, relations=()):
    lines = [f"7|t|{TITLE}", f"7|a|{ABSTRACT}"]
    for name, *rest in mentions:
        start = TEXT.find(name)
        lines.append("\t".join(["7", str(start), str(start + len(name)), name, *rest]))
    return "\n".join([*lines, *("\t".join(["7", *each.split()]) for each in relations), "\n"])


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def read(reader, tmp_path):
    return lambda text, name="a.pubtator": list(reader.read(saved(tmp_path, {name: text})))


@pytest.mark.parametrize("name", ["a.pubtator", "a.PubTator.txt", "a"])
def test_relations_between_concepts_are_facts(read, reader, name):
    others = ("rash", "Disease", "D2"), ("renal", "Disease", "-1"), ("liver", "Disease", "-1")
    relations = "CID D1 D2 Novel", "CID D1 D9", "CID D1 -1", "CID D1 D1"
    text = abstract(*ZELURIN, *others, relations=relations) + "8|t|No abstract.\n8|a|\n"
    first, second = read(text.replace("\n", "\r\n"), name)
    assert (first.id, first.text, second.id, second.is_labeled) == ("7", TEXT, "8", False)
    assert quotes(first) == ["Zelurin", "Zelurin sodium", "rash", "renal", "liver"]
    assert first.names == ["Zelurin sodium", "Zelurin sodium", "rash", "renal", "liver"]
    assert triples(first) == [("Zelurin sodium", "CID", "rash")]
    assert reader.skipped == {
        "facts about an entity that has no mention": 2,
        "relations of a span to itself": 1,
    }


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        (["D3|D4", "renal failure|liver failure"], ["renal failure", "liver failure"]),
        (["D3,D4"], ["renal and liver failure", "renal and liver failure (2)"]),
        (["-1|D4", "renal failure|liver failure"], ["liver failure"]),
    ],
)
def test_a_composite_mention_is_a_span_for_each_concept(read, columns, names):
    mention = "renal and liver failure", "Disease", *columns
    (record,) = read(abstract(ZELURIN[0], mention, relations=["CID D1 D4"]))
    assert record.names[1:] == names
    assert triples(record) == [("Zelurin", "CID", names[-1])]


def test_ids_that_only_look_composite_or_alike(read):
    mentions = (
        ("Zelurin", "Gene", "9"),
        ("rash", "Variant", "p|SUB|V|600|E"),
        ("liver", "Species", "9"),
    )
    (record,) = read(abstract(*mentions, relations=["Association 9 p|SUB|V|600|E"]))
    assert record.names == ["Zelurin", "rash", "liver"]
    assert triples(record) == [("Zelurin", "Association", "rash")]


def test_an_abstract_with_no_relation_is_labeled_only_if_others_have_some(read):
    with pytest.warns(RelxWarning, match="entities but no relations"):
        (alone,) = read(abstract(*ZELURIN))
    related = abstract(*ZELURIN, ("rash", "Disease", "D2"), relations=["CID D1 D2"])
    among, _ = read(abstract(*ZELURIN) + related.replace("7|", "8|").replace("\n7\t", "\n8\t"))
    assert (alone.facts, alone.names, among.facts) == (None, ["Zelurin sodium"] * 2, [])


def test_spaces_at_the_ends_of_lines_shift_no_offset(read):
    text = abstract(*ZELURIN, ("rash", "Disease", "D2"), relations=["CID D1 D2"])
    (record,) = read(text.replace("\n", " \n"))
    assert triples(record) == [("Zelurin sodium", "CID", "rash")]


def test_a_damaged_mention_is_not_taken_for_a_relation(read):
    with pytest.raises(RelxError, match=r"line 1: This is neither a mention nor a relation"):
        read(abstract(*ZELURIN).replace("\t0\t7\t", "\t0\tx\t"))
