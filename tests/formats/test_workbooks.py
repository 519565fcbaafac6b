"""Excel workbooks in and out, and CSV files for Excel."""

import codecs
import csv
import datetime
import zipfile

import openpyxl
import pytest

from spacy_relx import RelxError
from spacy_relx.errors import RelxWarning
from spacy_relx.formats import workbook
from spacy_relx.formats.cluster_table import read_cluster_edits
from spacy_relx.formats.facts import read_aliases, read_facts
from spacy_relx.formats.settings import read_terms
from spacy_relx.formats.sources import Reader
from spacy_relx.formats.tables import read_rows, write_rows


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        made = openpyxl.Workbook()
        made.remove(made.active)
        for name, rows in sheets.items():
            sheet = made.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
        made.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def rewritten(path, *replacements):
    """The workbook with its XML changed, to hold what only other programs write."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


def documents(path):
    return [record.data for record in Reader().read(path)]


def test_titles_gaps_dates_and_numbers(book):
    rows = [
        ["Press clippings"],
        [],
        [None, "ID", " Text", "date", "share"],
        [None, 7.0, "Zoë left.", datetime.date(2021, 3, 4), 0.1 + 0.2],
        [],
        [None, None, "One_x000D_\ntwo", datetime.datetime(2021, 3, 4, 9, 30), True],
    ]
    assert documents(book(News=rows)) == [
        {"id": "7", "text": "Zoë left.", "date": "2021-03-04", "share": "0.3"},
        {"id": "a.xlsx:News:6", "text": "One\ntwo", "date": "2021-03-04T09:30:00", "share": "TRUE"},
    ]


def test_an_id_keeps_the_zeros_that_its_cell_shows(book):
    made = openpyxl.load_workbook(path := book(News=[["id", "text"], [42, "One"]]))
    made.active["A2"].number_format = "00000"
    made.save(path)
    assert documents(path) == [{"id": "00042", "text": "One"}]


def test_every_visible_sheet_with_the_header_is_read(book):
    path = book(
        About=[["Made in May"]],
        May=[["text"], ["One"]],
        Empty=[],
        Hidden=[["text"], ["Old"]],
        June=[["n", "text"], [1, "Two"]],
    )
    with pytest.warns(RelxWarning, match=r"\['About', 'Hidden'\] are not read"):
        assert [each["text"] for each in documents(path)] == ["One", "Two"]


def test_a_formula_gives_its_saved_value_or_an_error_that_names_the_cell(book):
    path = book(News=[["text"], ['="Zoë "&"left."']])
    with pytest.raises(RelxError, match=r"sheet 'News', row 2: Cell A2 has a formula with no"):
        documents(path)
    rewritten(path, ('<c r="A2">', '<c r="A2" t="str">'), ("<v></v>", "<v>Zoë left.</v>"))
    assert [each["text"] for each in documents(path)] == ["Zoë left."]
    with pytest.raises(RelxError, match="Cell B2 has the error #N/A"):
        read_terms(book(Terms=[["term", "label"], ["flu", "#N/A"]]))


def test_a_wrong_size_and_strict_open_xml_lose_no_rows(book):
    path = rewritten(
        book(News=[["text"], ["One"], ["Two"]]),
        ('ref="A1:A3"', 'ref="A1"'),
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
        ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
    )
    assert [each["text"] for each in documents(path)] == ["One", "Two"]


def test_every_table_may_be_a_workbook(book):
    assert read_terms(book(S=[["Term", "Label"], [737, "PRODUCT"]])) == [("737", "PRODUCT")]
    assert list(read_aliases(book(S=[["alias", "name"], ["QL", "Quillon"]]))) == [("QL", "Quillon")]
    (fact,) = read_facts(book(S=[["head", "relation", "tail"], ["Quillon", "founded_in", 1999]]))
    assert fact[:3] == ("Quillon", "founded_in", "1999")
    assert read_cluster_edits(book(S=[["id", "name"], [0, "owns"]]), {0: "a"}) == {0: "owns"}


def test_other_spreadsheets_get_advice(file):
    with pytest.raises(RelxError, match=r"Save it as \.xlsx"):
        read_terms(file("a.xls", b"\xd0\xcf\x11\xe0"))
    with pytest.raises(RelxError, match=r"Save it as \.xlsx"):
        documents(file("a.ods", b"PK"))


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    texts = ["=SUM(A1)", "#N/A", "+44", "007", "2021-03-04", "a\x0bb\x00", "_x000B_", "Zoë 🙂"]
    write_rows(path := tmp_path / "a.xlsx", ["a", "b"], ({"a": text, "b": 0.5} for text in texts))
    cells = list(openpyxl.load_workbook(path).active.iter_rows(min_row=2))
    assert {(a.data_type, b.value) for a, b in cells} == {("s", 0.5)}
    assert [row["a"] for _, row in read_rows(path, ["a"])] == texts


def test_what_excel_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(RelxError, match=r"'a' of row 2 has 32,768 characters.*\.csv"):
        write_rows(tmp_path / "a.xlsx", ["a"], [{"a": "🙂" * 16_384}])
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    write_rows(tmp_path / "b.xlsx", ["a"], [{"a": 1}] * 2)
    with pytest.raises(RelxError, match="more rows than the 3 of a sheet"):
        write_rows(tmp_path / "a.xlsx", ["a"], [{"a": 1}] * 3)
    assert [path.name for path in tmp_path.iterdir()] == ["b.xlsx"]


@pytest.mark.parametrize(
    ("name", "text", "is_marked"),
    [("a.csv", "Zoë", True), ("a.csv", "Zoe", False), ("a.tsv", "Zoë", False)],
)
def test_only_a_csv_that_excel_would_garble_gets_a_byte_order_mark(tmp_path, name, text, is_marked):
    write_rows(path := tmp_path / name, ["head"], [{"head": text}])
    assert path.read_bytes().startswith(codecs.BOM_UTF8) == is_marked
    with path.open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file)) == [{"head": text}]
