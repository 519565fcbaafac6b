import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relx import RelxError
from spacy_relx.errors import InputError
from spacy_relx.formats import documents
from spacy_relx.formats.sources import Reader
from tests.formats.samples import FILES, SEMEVAL, VALUES, saved

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.errors.RelxWarning")
WRONG = [None, True, -1, 99, 1.5, "", "x", [], [None], [[1]], {}, {"a": 1}]


def mutations(value):
    """The value with each of its parts in turn left out, or replaced by something wrong."""
    yield from WRONG
    if isinstance(value, dict):
        for key in value:
            yield {other: part for other, part in value.items() if other != key}
            yield from ({**value, key: part} for part in mutations(value[key]))
    elif isinstance(value, list):
        for i in range(len(value)):
            yield [*value[:i], *value[i + 1 :]]
            yield from ([*value[:i], part, *value[i + 1 :]] for part in mutations(value[i]))


@pytest.mark.parametrize("name", VALUES)
def test_every_malformed_record_is_read_or_named(name, tmp_path):
    values = [VALUES[name], *mutations(VALUES[name]), VALUES[name]]
    path = saved(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, values))})
    reader = Reader(format=name, skip_damaged=True)
    records = list(reader.read(path))
    assert records[0].labels == records[-1].labels == ["works_for"]
    assert len(reader.skipped.places["damaged records"]) > 20
    assert "damaged files, from the damage on" not in reader.skipped


@pytest.mark.parametrize("name", ["brat", "webanno", "semeval", "ace", "prodigy"])
@settings(max_examples=40)
@given(data=st.data())
def test_no_damage_to_a_file_gives_a_traceback(name, data, tmp_path_factory):
    file, text = next(iter(FILES[name].items()))
    at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
    damaged = text[:at] + data.draw(st.text('\t\n 9;:[|<"*E', max_size=3)) + text[at + length :]
    path = saved(tmp_path_factory.mktemp("damaged"), FILES[name] | {file: damaged})
    list(Reader(skip_damaged=True).read(path))


GOOD = json.dumps(VALUES["doccano"])


@pytest.mark.parametrize(
    ("name", "content", "place", "cause"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "cut\n{"text": "b"}', "line 2", "Broken JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": 1}\n{"text": "b"}', "line 2", "must be a string"),
        ("a.json", f"[{GOOD}, {GOOD.replace('to_id', 'to')}, {GOOD}]", "record 2", "lacks 'to_id'"),
        ("a.json", f"[{GOOD}, {GOOD}, {GOOD[:50]}", "from record 3", "Broken JSON"),
        ("a.json", f"[{GOOD}, {GOOD},", "from record 3", "cut off"),
        ("a.txt", SEMEVAL + SEMEVAL.replace("</e2>", "") + SEMEVAL, "line 5", "<e2>"),
        ("a.csv", "text\nOne\nTwo, three\nFour", "line 3", "2 cells"),
    ],
)
def test_damage_is_named_and_can_be_passed_over(name, content, place, cause, tmp_path):
    path = saved(tmp_path, {name: content})
    with pytest.raises(RelxError, match=f"{name}, {place}: .*{cause}.*--skip-damaged"):
        list(Reader().read(path))
    reader = Reader(skip_damaged=True)
    assert len(list(reader.read(path))) == 2
    assert list(reader.skipped.places.values()) == [[f"{path}, {place}"]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.jsonl": '{"text": 1}\n{"text": "b"}'}, "must be a string"),
        ({"a.json": '[{"text": '}, "Broken JSON"),
        ({"a.json": '{"annotator": 1, "annotation_id": 1, "lead_time": 2}'}, "JSON-MIN"),
        ({"a.json": '{"result": [], "task": {}, "completed_by": 1}'}, "target storage"),
        ({"a.jsonl": '{"pages": [], "answer": "accept"}'}, "tasks with pages"),
        ({"a.tsv": " # custom.Name | value\n\n#id=1\n#text=Mira\n1-1\tMira\tB-PER"}, "TSV 2"),
        (
            {"a.ann": "T1\tPER 0 4\tMira\nR2\tknows Arg1:T1", "a.txt": "Mira"},
            "Line 2 is not a brat",
        ),
    ],
)
def test_skipping_is_not_advised_where_nothing_could_be_read(files, cause, tmp_path):
    with pytest.raises(RelxError, match=cause) as caught:
        list(Reader().read(saved(tmp_path, files)))
    assert "--skip-damaged" not in str(caught.value)


def test_the_damaged_and_unknown_files_of_a_folder_are_named(tmp_path, monkeypatch):
    def refuse(path, name, skipped):
        raise InputError("The file is damaged.", path)

    monkeypatch.setattr(documents, "read_document", refuse)
    damaged = {"a.ann": "", "b.csv": b"\xff", "c.json.gz": "plain", "d.pdf": ""}
    saved(tmp_path, {**damaged, "e.txt": "Fine.", "f.xyz": ""})
    with pytest.raises(RelxError, match=r"a\.ann: The text is missing.*--skip-damaged"):
        list(Reader().read(tmp_path))
    reader = Reader(skip_damaged=True)
    assert [record.text for record in reader.read(tmp_path)] == ["Fine."]
    named = sorted(place for places in reader.skipped.places.values() for place in places)
    assert named == [str(tmp_path / name) for name in (*damaged, "f.xyz")]
