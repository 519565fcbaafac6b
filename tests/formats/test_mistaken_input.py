"""Input that could be misread without a word, or that could stop a run for no good reason."""

import json

import pytest

from spacy_relx import RelxError
from spacy_relx.errors import RelxWarning
from spacy_relx.formats.sources import Reader
from tests.formats.samples import quotes, triples

pytestmark = pytest.mark.filterwarnings("error::spacy_relx.errors.RelxWarning")
TEXT = "Mira Voss joined Quillon Labs in May."


def record(text, *bounds):
    return {"text": text, "spans": [{"start": start, "end": end} for start, end in bounds]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (record(TEXT, (0, 2), (3, 5)), "count tokens: the span from 0 to 2 is 'Mi'"),
        (record("Al Gore works for Norvik Systems.", (0, 2), (4, 6)), "count tokens"),
        (record("IBM bought SAP today.", (0, 1), (2, 3)), "count tokens"),
        (record("In 2019, Mira Voss joined Quillon Labs.", (3, 5), (6, 8)), "count tokens"),
        (record(TEXT, (0, 8), (17, 28)), "include the end"),
        (record(TEXT, (1, 10), (18, 30)), "count from 1"),
        (record("Zoë Müller joined Quillon today.", (0, 12), (20, 27)), "count bytes"),
        (record(f"🙂 {TEXT}", (3, 12), (20, 32)), "seem to count"),
    ],
)
def test_offsets_that_do_not_count_characters_are_refused(file, data, cause):
    with pytest.raises(RelxError, match=f"a.jsonl, line 1: .*{cause}"):
        list(Reader().read(file("a.jsonl", json.dumps(data))))
    with pytest.raises(RelxError, match=f"item 0: .*{cause}"):
        list(Reader().read([data]))


@pytest.mark.parametrize(
    "data",
    [
        record("Germans hired Voss" + " and so on" * 9, (0, 6), (14, 18)),
        record("TNFR1 binds TRAF2 here.", (0, 3), (12, 16)),
        record("山田は会社に入った。", (0, 2), (3, 5)),
        {"text": TEXT, "spans": [{"start": 0, "end": 2, "text": "Mi"}, {"start": 5, "end": 9}]},
    ],
)
def test_a_span_may_lie_inside_a_word(data):
    assert [each.data for each in Reader().read([data])] == [data]


def test_cut_words_with_no_explanation_get_a_warning():
    with pytest.warns(RelxWarning, match="inside a word"):
        assert quotes(*Reader().read([record(TEXT, (0, 7), (19, 24))])) == ["Mira Vo", "illon"]


def test_a_link_from_a_span_to_itself_is_counted(file):
    links = [{"head": 0, "tail": tail, "label": "joined"} for tail in (0, 1, 2)]
    data = record(TEXT, (0, 9), (17, 29), (0, 9)) | {"relations": links, "pairs": [[1, 1], [0, 1]]}
    reader = Reader()
    (found,) = reader.read(file("a.jsonl", json.dumps(data)))
    assert triples(found) == [("Mira Voss", "joined", "Quillon Labs")]
    assert found.data["pairs"] == [[0, 1]]
    assert reader.skipped == {"relations of a span to itself": 3}


def test_a_corpus_of_pairs_goes_on_after_a_pair_of_one_span(file):
    items = (
        {"token": TEXT.split(), "h": {"pos": [0, 2]}, "t": {"pos": tail}, "relation": "joined"}
        for tail in ([0, 2], [3, 5])
    )
    reader = Reader()
    (found,) = reader.read(path := file("a.txt", "\n".join(map(json.dumps, items))))
    assert triples(found) == [("Mira Voss", "joined", "Quillon Labs")]
    assert reader.skipped.places == {"relations of a span to itself": [f"{path}, line 1"]}


STRAYS = {
    "package.json": '{\n  "name": "site",\n  "scripts": {"test": "jest"}\n}\n',
    "tsconfig.json": '{\n  // strict\n  "strict": true,\n}\n',
    "numbers.json": "[1, 2, 3]",
    "log.jsonl": '{"level": "info"}\n',
    "budget.csv": "item,cost\npumps,3\n",
    "locked.xlsx": b"\xd0\xcf\x11\xe0",
}


@pytest.mark.parametrize("name", STRAYS)
def test_a_file_with_no_documents_stops_a_run_only_if_it_is_named(file, name):
    stray, reader = file(name, STRAYS[name]), Reader()
    with pytest.raises(RelxError, match=name):
        list(Reader().read(stray.parent))
    text = file("a.txt", TEXT)
    assert [each.text for each in reader.read(text.parent)] == [TEXT]
    assert list(reader.skipped.places.values()) == [[str(stray)]]
    with pytest.raises(RelxError, match=name):
        list(Reader().read([text, stray]))


def test_damaged_records_in_a_folder_are_not_taken_for_a_stray_file(file):
    file("a.txt", TEXT)
    with pytest.raises(RelxError, match=r"b.jsonl, line 1: Broken JSON"):
        list(Reader().read(file("b.jsonl", '{"text": "Mira\n').parent))


def test_a_stray_quote_in_a_tsv_of_one_column_joins_no_rows(file):
    texts = ['"We will win.', "So it goes.", 'That is all,"']
    with pytest.warns(RelxWarning, match="line 2: A quote opens here"):
        found = [each.text for each in Reader().read(file("a.tsv", "\n".join(["text", *texts])))]
    assert found == texts


def test_a_spreadsheets_tsv_of_one_column_keeps_the_lines_of_a_cell(file):
    path = file("a.tsv", 'text\r\n"One\ntwo"\r\nThree\r\n')
    assert [each.text for each in Reader().read(path)] == ["One\ntwo", "Three"]
