import csv

import pytest

from spacy_relx import RelxError
from spacy_relx.formats.cluster_table import read_cluster_edits
from spacy_relx.formats.relation_table import COLUMNS
from spacy_relx.formats.settings import read_schema, read_terms
from spacy_relx.formats.sources import Reader
from spacy_relx.formats.tables import write_rows

TABLES = {
    "clean.csv": 'id,text\na,"One, two\nthree"\nb,Café\n',
    "windows.CSV": '\ufeffid,text\r\na,"One, two\r\nthree"\r\nb,Café\r\n',
    "semicolons.csv": 'sep=;\nID; Text \na;"One, two\nthree"\n;\n\nb;Café',
    "title.csv": 'My export,\n\nid,text,\na,"One, two\nthree",\nb,Café,\n',
    "quoted.tsv": 'id\ttext\na\t"One, two\nthree"\nb\tCafé\n',
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(file, name):
    records = [record.data for record in Reader().read(file(name, TABLES[name]))]
    assert records == [{"id": "a", "text": "One, two\nthree"}, {"id": "b", "text": "Café"}]


def test_quotes_in_an_unquoted_tsv_are_text(file):
    for texts in (['"Yes," she said.'], ['"We will win.', "So it goes.", 'That is all,"']):
        content = "id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts))
        assert [record.text for record in Reader().read(file("plain.tsv", content))] == texts


def test_files_of_one_name_in_two_folders_are_told_apart(file):
    folders = [file(name, "Text").parent for name in ("d1/a.txt", "d2/a.txt")]
    assert [record.id for record in Reader().read(folders)] == ["d1/a.txt", "d2/a.txt"]


def test_other_columns_pass_through_and_empty_texts_are_counted(file):
    reader = Reader("body", "url")
    records = list(reader.read(file("news.csv", "url,body,date\nu1,Hello,2020\nu2,,2021\n")))
    assert [record.data for record in records] == [{"id": "u1", "text": "Hello", "date": "2020"}]
    assert reader.skipped == {"rows with no text": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "url,body\n1,2\n", "'url,body'.*--text-column"),
        ("a.csv", "text\nOne, two\n", "line 2: The row has 2 cells"),
        ("a.csv", 'text\nfine\n"unclosed\nmore\n', "line 3: A quote is unclosed"),
        ("a.csv", "n,type,body\n1,video,One\n2,text,Two\n", "--text-column"),
        ("a.csv", "text,Text\n1,2\n", "Two columns"),
        ("a.spacy", "nonsense", "not a spaCy DocBin"),
        ("a.xyz", "", "Unknown kind of file"),
    ],
)
def test_unreadable_files_are_named_with_the_cause(file, name, content, cause):
    with pytest.raises(RelxError, match=f"{name}.*{cause}"):
        list(Reader().read(file(name, content)))


def test_a_folder_is_read_in_order_and_unknown_files_are_counted(file, tmp_path):
    for name in ("b.txt", "a/c.txt", "scan.xyz", ".hidden.txt"):
        file(name, "\ufeffOne\r\ntwo")
    write_rows(tmp_path / "out.csv", COLUMNS, [])
    reader = Reader()
    assert [(r.id, r.text) for r in reader.read(tmp_path)] == [
        ("a/c.txt", "One\ntwo"),
        ("b.txt", "One\ntwo"),
    ]
    assert reader.skipped == {"files of an unknown kind (.xyz)": 1, "results of earlier runs": 1}


def test_terms(file):
    assert read_terms(file("t.csv", "Label;Term\nDISEASE; Lyme  disease\n")) == [
        ("Lyme disease", "DISEASE")
    ]
    typed = "term,label\nflu,Disease\ngout,DISEASE\n"
    assert {label for _, label in read_terms(file("t.csv", typed))} == {"DISEASE"}
    with pytest.raises(RelxError, match="line 2: The row has no label"):
        read_terms(file("t.csv", "term,label\nflu,\n"))


def test_schemas(file):
    from_yaml = read_schema(file("s.yml", "\ufeffa:\r\n  head: P\r\n  symmetric: true\r\nb:\r\n"))
    assert from_yaml == read_schema(
        file("s.json", '{"a": {"head": ["P"], "symmetric": true}, "b": {}}')
    )
    for content, cause in [
        ("a: {haed: P}", "unknown key 'haed'"),
        ("a: [", "line 1"),
        ("- a", "maps each"),
    ]:
        with pytest.raises(RelxError, match=f"s.yml.*{cause}"):
            read_schema(file("s.yml", content))


def test_cluster_edits(file):
    labels = dict(enumerate("abcdef"))
    table = "ID;Name;label\n0;;a\n1;owns;b\n2;;typed_over\n3;Drop;d\n5;Owns;f\n"
    assert read_cluster_edits(file("c.csv", table), labels) == {
        1: "owns",
        2: "typed_over",
        3: None,
        4: None,
        5: "owns",
    }
    with pytest.raises(RelxError, match="line 2: No cluster has the id '9'"):
        read_cluster_edits(file("c.csv", "id,name\n9,x\n"), labels)


def test_cells_are_never_formulas(tmp_path):
    write_rows(
        path := tmp_path / "out.csv",
        ["a", "b"],
        [{"a": "=SUM(A1)", "b": -1}, {"a": "@x", "b": "a=b"}],
    )
    assert list(csv.reader(path.read_text().splitlines()))[1:] == [
        ["'=SUM(A1)", "-1"],
        ["'@x", "a=b"],
    ]
