import json
import re
from itertools import pairwise
from unittest import mock

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import spacy_relx
from spacy_relx.formats.annotations import reading
from spacy_relx.formats.sources import Reader
from spacy_relx.formats.writing import WRITABLE
from tests.formats.samples import VALUES, quotes, triples

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.errors.RelxWarning")
LABELED = VALUES["records"]
PREDICTED = LABELED | {"relations": [LABELED["relations"][0] | {"source": "model", "score": 0.7}]}
CHARACTERS = st.sampled_from("ab  \n\r\t🙂𝒜é名אक्\\n") | st.characters(
    exclude_categories=["Cs", "Cc"]
)


@st.composite
def records(draw):
    text = "".join(draw(st.lists(CHARACTERS, min_size=3, max_size=30)))
    solid = [i for i, character in enumerate(text) if not character.isspace()]
    assume(len(solid) > 1 and not text.startswith("\ufeff"))
    edges = st.tuples(*[st.sampled_from(solid)] * 2).map(lambda pair: tuple(sorted(pair)))
    places = draw(st.lists(edges, min_size=2, max_size=4, unique=True))
    types = st.sampled_from([{"label": "PER"}, {"label": "組織"}, {}])
    spans = [{"start": first, "end": last + 1, **draw(types)} for first, last in places]
    ends = st.permutations(range(len(spans))).map(lambda order: tuple(order[:2]))
    claims = st.sampled_from(
        [{"label": None}, {"label": "works_for"}]
        + [{"label": "épouse", "modality": each} for each in ("negated", "uncertain", "former")]
    )
    pairs = draw(st.lists(ends, min_size=1, max_size=4, unique=True))
    relations = [{"head": head, "tail": tail, **draw(claims)} for head, tail in pairs]
    return {"id": "n1", "text": text, "spans": spans, "relations": relations}


def written(folder, given, to):
    path = folder / ("out.spacy" if to == "docbin" else "out" if to == "brat" else "out.json")
    return path, spacy_relx.convert(given, output=path, to=to)


def through(folder, given, to):
    path, result = written(folder, given, to)
    spacy_relx.convert(path, output=folder / "back.jsonl")
    return list(Reader().read(folder / "back.jsonl")), result


def essence(data):
    spans = [(s["start"], s["end"], s.get("label") or None) for s in data["spans"]]
    relations = {
        (r["head"], r["tail"], r["label"], r.get("modality", "asserted")) for r in data["relations"]
    }
    return data["id"], data["text"], spans, relations


@pytest.mark.parametrize("to", WRITABLE)
@settings(max_examples=40)
@given(data=records())
def test_what_is_written_is_read_back(to, data, tmp_path_factory):
    spans = sorted((span["start"], span["end"]) for span in data["spans"])
    if to == "doccano" and any(end > start for (_, end), (start, _) in pairwise(spans)):
        return
    with mock.patch.object(reading, "check_offsets"):  # random spans look like miscounted ones
        (back,), result = through(tmp_path_factory.mktemp("trip"), [data], to)
    assert essence(back.data) == essence(data)
    assert not result.skipped


@pytest.mark.parametrize("to", ["prodigy", "label-studio", "doccano"])
def test_own_keys_stay_and_unknown_pairs_do_not_become_unrelated(to, tmp_path):
    asked = LABELED | {"pairs": [[0, 1]], "relations": [], "meta": {"url": "u"}}
    (back,), result = through(tmp_path, [asked], to)
    assert triples(back) == [("Mira Voss", None, "Quillon")]
    assert back.data["partial"] and back.data["meta"] == {"url": "u"}
    assert result.skipped.total() == 1


@pytest.mark.parametrize("to", ["prodigy", "label-studio"])
def test_predictions_are_no_labels_until_reviewed(to, tmp_path):
    unrelated = LABELED | {"relations": []}
    nothing_found = unrelated | {"relx_predicted": True}
    back, _ = through(tmp_path, [LABELED, nothing_found, PREDICTED, unrelated], to)
    assert [record.is_labeled for record in back] == [True, False, False, True]
    assert "relx_predicted" not in (tmp_path / "out.json").read_text()
    assert all(quotes(record) == ["Mira Voss", "Quillon"] for record in back)


def test_prodigy_gets_tokens_and_arcs_from_last_tokens(tmp_path):
    path, _ = written(tmp_path, [PREDICTED | {"text": LABELED["text"] + "Labs"}], "prodigy")
    task = json.loads(path.read_text())
    assert [token["text"] for token in task["tokens"]][-2:] == ["Quillon", "Labs"]
    (arc,) = task["relations"]
    assert (arc["head"], arc["child"], arc["head_span"]) == (1, 3, task["spans"][0])
    path.write_text(json.dumps(task | {"answer": "accept"}))
    assert [record.data["relations"] for record in Reader().read(path)] == [LABELED["relations"]]


def test_offsets_count_as_each_program_does(tmp_path):
    data = {"text": "🙂 Mira", "spans": [{"start": 2, "end": 6, "label": "PER"}]}
    assert '"start_offset": 3' in written(tmp_path, [data], "doccano")[0].read_text("utf-8")
    assert '"start": 2' in written(tmp_path, [data], "label-studio")[0].read_text("utf-8")


def test_brat_gets_safe_names_and_what_it_cannot_hold_is_counted(tmp_path):
    relations = [PREDICTED["relations"][0] | {"label": name} for name in ("works for", "works:for")]
    given = [LABELED | {"id": name, "relations": relations} for name in ("../a", "A", "a", "con")]
    folder, result = written(tmp_path, given, "brat")
    assert {path.stem for path in folder.glob("*.ann")} == {"_._a", "A", "a-2", "con_"}
    assert "works_for\tArg1:<ENTITY>" in (folder / "annotation.conf").read_text()
    assert {tuple(record.labels) for record in Reader().read(folder)} == {
        ("works for", "works:for")
    }
    assert result.skipped['"score" of relations, which the format cannot hold'] == 8
    assert result.skipped["the spelling of ids that cannot be file names"] == 3


def test_brat_gets_only_the_letters_that_it_allows_and_shows_the_true_ones(tmp_path):
    spans = [span | {"label": name} for span, name in zip(LABELED["spans"], "人社", strict=True)]
    relations = [LABELED["relations"][0] | {"label": "employé de"}]
    folder, _ = written(tmp_path, [LABELED | {"spans": spans, "relations": relations}], "brat")
    (annotations,) = folder.glob("*.ann")
    assert re.findall(r"(?m)^\w+\t(\S+)", annotations.read_text()) == ["_", "_-2", "employe_de"]
    assert "employe_de | employé de" in (folder / "visual.conf").read_text("utf-8")
    (back,) = Reader().read(folder)
    assert ([span["label"] for span in back.items("spans")], back.labels) == (
        ["人", "社"],
        ["employé de"],
    )


def test_doccano_gets_no_overlapping_spans_and_no_relation_to_a_missing_one(tmp_path):
    bounds = [(0, 13), (8, 13), (20, 24), (20, 24), (0, 4)]
    spans = [{"start": start, "end": end, "label": "X"} for start, end in bounds]
    arcs = [(2, 1, "left"), (3, 1, "sued"), (3, 0, "joined")]
    relations = [{"head": head, "tail": tail, "label": label} for head, tail, label in arcs]
    data = {"text": "Bank of Tarny hired Voss", "spans": spans, "relations": relations}
    (back,), result = through(tmp_path, [data], "doccano")
    assert quotes(back) == ["Tarny", "Voss", "Bank"]
    assert triples(back) == [("Voss", "left", "Tarny"), ("Voss", "sued", "Tarny")]
    assert result.skipped == {
        "spans that overlap another, which doccano refuses": 2,
        "relations of spans that overlap another": 1,
    }
    assert result.skipped.places["relations of spans that overlap another"] == ["item 0"]
