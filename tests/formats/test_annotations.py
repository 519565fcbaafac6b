import gzip
import json

import pytest

from spacy_relx import RelxError
from spacy_relx.errors import RelxWarning
from spacy_relx.formats.sources import Reader
from tests.formats.samples import (
    ANN,
    APF,
    FILES,
    MIRA,
    REGIONS,
    SEMEVAL,
    TEXT,
    VALUES,
    WEBANNO,
    arc,
    quotes,
    region,
    saved,
    triples,
)

pytestmark = pytest.mark.filterwarnings("ignore:Adjusted")
WORKS_FOR = ("Mira Voss", "works_for", "Quillon")


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def read(reader, tmp_path):
    return lambda files: list(reader.read(saved(tmp_path, files)))


@pytest.fixture
def read_changed(read):
    """Reads a format's sample once for each set of changes to its keys."""

    def run(name, *changes):
        return read({"a.jsonl": "\n".join(json.dumps(VALUES[name] | each) for each in changes)})

    return run


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_is_recognized_and_read(name, line_end, reader, tmp_path):
    files = {file: "\ufeff" + text.replace("\n", line_end) for file, text in FILES[name].items()}
    path = saved(tmp_path, files)
    (record,) = reader.read(tmp_path)
    assert triples(record) == [WORKS_FOR]
    assert (reader.formats, reader.skipped) == ({name: 1}, {})
    assert record.has("pairs") == (name in ("semeval", "tacred", "opennre", "fewrel"))
    (named,) = Reader(format=name.upper().replace("-", "")).read(path)
    assert named.data == record.data


@pytest.mark.parametrize("name", VALUES)
def test_any_layout_of_json_under_any_name(name, read):
    value = VALUES[name]
    for files, n_records in [
        ({"array.txt": json.dumps([value, value])}, 2),
        ({"array.jsonl": json.dumps([value], indent=2)}, 1),
        ({"object.json": json.dumps(value, indent=2)}, 1),
        ({"objects.json": (json.dumps(value, indent=1) + "\n") * 2}, 2),
        ({"lines.JSON.gz": gzip.compress(f"{json.dumps(value)}\n\n".encode() * 2)}, 2),
    ]:
        assert list(map(triples, read(files))) == [[WORKS_FOR]] * n_records


@pytest.mark.parametrize(
    "text",
    [
        "[1] Mira Voss, 2020.",
        "{Mira} joined.",
        '{"text": "Hi"} is JSON.',
        '1 "Hello," she said.',
        "[]",
        "",
        "Tag words so:\n" + SEMEVAL,
        ANN,
    ],
)
def test_a_text_is_never_taken_for_annotations(text, read):
    assert [r.data for r in read({"a.txt": text})] == [
        {"id": "a.txt", "text": text, "file": "a.txt"}
    ]


def test_records_with_keys_of_other_programs_are_records(read_changed):
    (record,) = read_changed("records", {"answer": "reject", "label": [[0, 4, "X"]]})
    assert record.data["answer"] == "reject"


def test_a_format_that_does_not_fit_says_what_the_file_looks_like(tmp_path):
    path = saved(tmp_path, FILES["records"])
    with pytest.raises(RelxError, match=r"a\.json: This looks like records, not like brat.*--to"):
        list(Reader(format="brat", skip_damaged=True).read(path))
    with pytest.raises(RelxError, match="no format 'bart'"):
        list(Reader(format="bart").read(path))


@pytest.mark.parametrize("label", ["no_relation", "No-rel", "NA", "none", "No Relation", "-"])
def test_the_spellings_of_no_relation(label, read_changed):
    (record,) = read_changed("doccano", {"relations": [{"from_id": 7, "to_id": 5, "type": label}]})
    assert triples(record) == [("Mira Voss", None, "Quillon")]


def test_character_offsets_given_as_tokens_are_refused(read_changed):
    with pytest.raises(RelxError, match=r"line 2: .*token 17 to token 23 .* has 4 tokens"):
        read_changed("tacred", {}, {"obj_start": 17, "obj_end": 23})


def test_a_span_inside_a_word_leaves_the_text_as_it_is(read):
    (record,) = read({"a.ann": ANN, "a.txt": TEXT + "Labs"})
    assert (record.text, triples(record)) == (TEXT + "Labs", [WORKS_FOR])


@pytest.mark.parametrize(
    ("before", "counted"),
    [("🙂 ", 3), ("🙂 ", 2), ("a\r\n", 2), ("a\r\n", 3), ("a\n", 3), ("🙂\r\n", 3)],
)
def test_drifted_offsets_are_repaired_from_the_quoted_text(before, counted, read_changed, reader):
    regions = [
        region("a", counted, counted + 9, "Mira Voss", "PER"),
        region("b", counted + 17, counted + 24, "Quillon", "ORG"),
    ]
    answer = {"result": [*regions, arc("works_for")]}
    (record,) = read_changed(
        "label-studio", {"data": {"text": before + TEXT}, "annotations": [answer]}
    )
    assert (record.text, triples(record)) == (before + TEXT, [WORKS_FOR])
    assert reader.adjusted.total() == 2 * (counted != len(before))


@pytest.mark.parametrize("shift", [2, 3])
def test_without_quotes_the_edges_of_words_show_how_offsets_count(shift, read_changed):
    entities = [
        {**e, "start_offset": e["start_offset"] + shift, "end_offset": e["end_offset"] + shift}
        for e in VALUES["doccano"]["entities"]
    ]
    (record,) = read_changed("doccano", {"text": f"🙂 {TEXT} today", "entities": entities})
    assert triples(record) == [WORKS_FOR]


def test_offsets_that_nothing_explains_are_reported(read):
    with pytest.raises(RelxError, match=r"a\.ann: .*should be 'Mira Voss', but the text has 'Dr\."):
        read({"a.ann": ANN, "a.txt": f"Dr. {TEXT}"})


def test_an_export_without_relations_makes_no_pair_unrelated(read_changed):
    with pytest.warns(RelxWarning, match=r"entities but no relations.*JSONL\(relation\)"):
        (record,) = read_changed("doccano", {"relations": []})
    assert not record.is_labeled and quotes(record) == ["Mira Voss", "Quillon"]
    assert [r.is_labeled for r in read_changed("doccano", {"relations": []}, {})] == [True, True]


def test_json_min_names_the_export_to_use(read):
    task = {"text": TEXT, "label": [], "annotator": 1, "annotation_id": 1, "lead_time": 2.5}
    with pytest.raises(RelxError, match=r"JSON-MIN.*as JSON instead"):
        read({"a.json": json.dumps([task])})


def test_prodigy_answers(read_changed, reader):
    first = {"_task_hash": 1, "meta": {"url": "u"}}
    (record,) = read_changed("prodigy", {"answer": "reject"}, {"answer": "ignore"}, first, first)
    assert record.data["meta"] == {"url": "u"}
    assert list(reader.skipped) == [
        "rejected tasks",
        "ignored tasks",
        "further annotators' answers to a task",
    ]


def test_prodigy_links_between_plain_tokens_give_untyped_mentions(read_changed, reader):
    verb = {"start": 10, "end": 16, "label": None}
    relation = {"head": 1, "child": 2, "head_span": MIRA, "child_span": verb, "label": "does"}
    (record,) = read_changed("prodigy", {"relations": [relation]})
    assert triples(record) == [("Mira Voss", "does", "joined")]
    assert record.data["spans"][2] == {"start": 10, "end": 16}
    assert reader.adjusted.total() == 1


def test_label_studio_takes_one_answer_and_no_predictions(read_changed, reader):
    def answer(label, **more):
        return {"result": [*REGIONS, arc(label)], **more}

    early, late = answer("early", updated_at="2020"), answer("late", updated_at="2021")
    records = read_changed(
        "label-studio",
        {"annotations": [late, early]},
        {"annotations": [answer("true", ground_truth=True), late]},
        {"annotations": [answer("void", was_cancelled=True)]},
        {"annotations": [], "predictions": [answer("guess")]},
    )
    assert [r.labels if r.is_labeled else None for r in records] == [["late"], ["true"], None]
    assert reader.skipped == {
        "further annotators' answers to a task": 2,
        "tasks that were skipped, cancelled or rejected": 1,
        "predicted relations that nobody has reviewed": 1,
    }


def test_label_studio_directions_and_several_labels(read_changed, reader):
    arcs = [arc("employs", direction="left"), arc("knows", direction="bi"), arc("a", "no_relation")]
    answer = {"result": [*REGIONS, *arcs, {"id": "c", "type": "choices"}]}
    (record,) = read_changed(
        "label-studio", {"data": {"body": TEXT, "by": "Oren"}, "annotations": [answer]}
    )
    assert [triple[:2] for triple in triples(record)] == [
        ("Quillon", "employs"),
        ("Mira Voss", "knows"),
        ("Mira Voss", "a"),
    ]
    assert record.data["relations"][1]["symmetric"] and record.data["by"] == "Oren"
    assert reader.skipped.total() == 2


def test_every_kind_of_brat_line_is_read_or_counted(read, reader):
    lines = [
        "T3\tJoin 10 16\tjoined",
        "T4\tPER 0 4;10 16\tMira joined",
        "E1\tJoin:T3 Agent:T1 Agent2:T2",
        "R2\tcauses Arg1:E1 Arg2:T2\t",
        "*\tAlias T1 T4",
        "A1\tNegation E1",
        "M1\tSize T2 Large",
        "N1\tReference T2 Wiki:1\tQuillon",
        "#1\tAnnotatorNotes T1\tUnsure",
    ]
    (record,) = read({"a.ann": ANN + "\n".join(lines), "a.txt": TEXT})
    assert triples(record)[1:] == [
        ("joined", "Agent", "Mira Voss"),
        ("joined", "Agent", "Quillon"),
        ("joined", "causes", "Quillon"),
        ("Mira Voss", "Alias", "Mira Voss joined"),
    ]
    assert record.data["relations"][1]["modality"] == "negated"
    assert reader.skipped == {"attributes": 1, "normalizations": 1, "annotators' notes": 1}
    assert reader.adjusted["spans in several pieces, read from the first to the last"] == 1


def test_a_brat_folder_is_one_export_and_its_texts_are_read_once(reader, tmp_path):
    files = {"b.ann": ANN.rpartition("R1")[0], "b.txt": TEXT, "c.ann": "", "c.txt": TEXT}
    saved(tmp_path, {**FILES["brat"], **files, "annotation.conf": "[entities]"})
    for source in (tmp_path, sorted(tmp_path.glob("?.*"))):
        found = [(record.id, record.is_labeled) for record in reader.read(source)]
        assert found == [("a", True), ("b", True), ("c", False)]
    assert not reader.skipped


def test_webanno_sentences_emoji_escapes_and_stacked_values(read):
    second = [
        "#Text=🙂 A\\_B",
        "#Text=left",
        "2-1\t26-28\t🙂\t_\t_\t_\t_",
        "2-2\t29-32\tA\\_B\t*[2]|*[3]\tORG[2]|X[3]\towns|knows\t1-4[0_2]|1-1[1_3]",
        "2-3\t33-37\tleft\t*[3]\tX[3]\t_\t_",
    ]
    (record,) = read({"a.tsv": WEBANNO + "\n" + "\n".join(second)})
    assert record.text == f"{TEXT}\n\n🙂 A_B\nleft"
    assert triples(record)[1:] == [("Quillon", "owns", "A_B"), ("Mira Voss", "knows", "A_B\nleft")]


def test_semeval_directions_other_and_the_unlabeled_test_file(read):
    text = SEMEVAL.replace("e1,e2", "e2,e1") + SEMEVAL.replace("works_for(e1,e2)", "Other")
    labels = [triples(record) for record in read({"a.txt": text})]
    assert labels == [[("Quillon", "works_for", "Mira Voss")], [("Mira Voss", None, "Quillon")]]
    records = read({"a.txt": SEMEVAL.splitlines(keepends=True)[0] * 2})
    assert [(r.is_labeled, r.data["pairs"]) for r in records] == [(False, [[0, 1]])] * 2


def test_crossre_is_dygie_with_one_sentence(read):
    item = {"sentence": TEXT.split(), "ner": [[0, 1, "PER"], [3, 3, "ORG"]]}
    item["relations"] = [[0, 1, 3, 3, "works_for", "", False, False]]
    assert triples(*read({"a.json": json.dumps(item)})) == [WORKS_FOR]


def test_docred_gives_facts_between_entities_with_distinct_names(read_changed, reader):
    def at(sentence, start, end):
        return {"sent_id": sentence, "pos": [start, end], "type": "X"}

    works_for = {"h": 0, "t": 1, "r": "works_for"}
    document = {
        "sents": [TEXT.split(), ["Voss", "praised", "Quillon", "in", "Quillon"]],
        "vertexSet": [[at(1, 0, 1), at(0, 0, 2)], [at(0, 3, 4), at(1, 2, 3)], [at(1, 4, 5)]],
        "labels": [works_for | {"evidence": [0]}, works_for, {"h": 1, "t": 2, "r": "based_in"}],
    }
    labeled, hidden = read_changed("docred", document, document | {"labels": None})
    assert triples(labeled) == [WORKS_FOR, ("Quillon", "based_in", "Quillon (2)")]
    assert labeled.names == hidden.names == [*["Mira Voss"] * 2, *["Quillon"] * 2, "Quillon (2)"]
    assert not (labeled.has("partial") or labeled.has("relations") or hidden.is_labeled)
    assert reader.skipped == {
        "facts that repeat another": 1,
        "lists of a fact's evidence sentences": 1,
    }
    with pytest.raises(RelxError, match="links 0 and 7, but one is not an entity"):
        read_changed("docred", {"labels": [works_for | {"t": 7}]})


def test_facts_among_a_tools_own_keys_are_not_labels(read_changed):
    (record,) = read_changed("prodigy", {"facts": []})
    assert (record.facts, record.data["facts_original"]) == (None, [])


def test_ace_subtypes_events_and_unsafe_xml(read, reader):
    apf = APF.replace('"works_for"', '"ORG-AFF" SUBTYPE="Employment"')
    (record,) = read(
        FILES["ace"] | {"a.apf.xml": apf.replace("</document>", "<event/></document>")}
    )
    assert (record.id, record.labels, reader.skipped) == (
        "d1",
        ["ORG-AFF.Employment"],
        {"events": 1},
    )
    assert record.data["spans"][0]["entity"] == "Mira Voss"
    with pytest.raises(RelxError, match="declares entities"):
        read(FILES["ace"] | {"a.apf.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'})


def claims(record):
    return [(r["label"], r.get("modality")) for r in record.data["relations"]]


@pytest.mark.parametrize(
    ("attributes", "modality"),
    [
        ("A1\tNegation E1", "negated"),
        ("A1\tNegation E1\nA2\tSpeculation E1", "uncertain"),
        ("A1\tSpeculation E1\nA2\tNegation E1", "uncertain"),
    ],
)
def test_brat_events_keep_their_roles_and_pass_on_their_modality(attributes, modality, read):
    event = "T3\tJoin 10 16\tjoined\nE1\tJoin:T3 Arg0:T1 Arg1:T2\nR2\tat Arg1:E1 Arg2:T2\n"
    (record,) = read({"a.ann": ANN + event + attributes, "a.txt": TEXT})
    assert claims(record) == [("works_for", None), *((x, modality) for x in ("Arg0", "Arg1", "at"))]


@pytest.mark.parametrize(
    ("features", "cells", "label"),
    [
        ("checked|kind", "false\towns", "owns"),
        ("comment|kind", "*\towns", "owns"),
        ("comment|relation", "unsure\towns", "owns"),
        ("label", "*", "related"),
        ("checked", "true", "Link"),
    ],
)
def test_the_label_of_a_webanno_relation(features, cells, label, read):
    tsv = WEBANNO.replace("|label|", f"|{features}|").replace("works\\_for", cells)
    (record,) = read({"a.tsv": tsv.replace("\t_\t\n", "\t_\t_\n")})
    assert record.labels == [label]


@pytest.mark.filterwarnings("ignore:.*entities but no relations")
@pytest.mark.parametrize(
    "rows",
    [
        [{"text": TEXT, "annotations": [{"label": 1, "start_offset": 0, "end_offset": 9}]}],
        [{"data": TEXT, "label": [[0, 9, "PER"]]}],
        [{"text": TEXT, "entities": [[0, 9, "PER"]], "cats": []}],
        [{"text": TEXT, "label": {k: VALUES["doccano"][k] for k in ("entities", "relations")}}],
        [{"text": TEXT, "label": [], "Comments": []}] * 60 + [VALUES["doccano"]],
    ],
)
def test_the_other_exports_of_doccano(rows, read):
    assert quotes(read({"a.json": json.dumps(rows)})[-1])[0] == "Mira Voss"


def test_a_named_format_overrides_what_the_file_looks_like(tmp_path):
    path = saved(tmp_path, {"a.json": json.dumps([{"text": TEXT}] * 60 + [VALUES["doccano"]])})
    assert triples(list(Reader(format="doccano").read(path))[-1]) == [WORKS_FOR]


@pytest.mark.parametrize(
    ("text", "places", "expected"),
    [
        (f"🙂 {TEXT}Labs", [(2, 11), (19, 26)], ["Mira Voss", "Quillon"]),
        ("🙂米拉去了塔城的。", [(2, 4), (6, 8)], ["米拉", "塔城"]),
    ],
)
def test_the_counting_that_cuts_fewest_words_is_used(text, places, expected, read_changed):
    entities = [
        entity | {"start_offset": start, "end_offset": end}
        for entity, (start, end) in zip(VALUES["doccano"]["entities"], places, strict=True)
    ]
    assert quotes(*read_changed("doccano", {"text": text, "entities": entities})) == expected


def test_names_are_compared_with_the_text(read, read_changed, reader):
    ends = {"h": {"name": "米拉", "pos": [2, 4]}, "t": {"name": "塔城", "pos": [6, 8]}}
    (record,) = read({"a.json": json.dumps({"text": "🙂米拉去了塔城的。", **ends})})
    assert quotes(record) == ["米拉", "塔城"]
    read({"a.json": json.dumps(VALUES["fewrel"])})
    read_changed("opennre", {"h": {"name": "Mira Voss", "pos": [0, 1]}})
    assert reader.adjusted["spans whose text is not their name, kept at their offsets"] == 1


def test_label_studio_addresses_are_no_texts(read_changed, reader):
    link = "https://news.example/a-long-address-of-the-article"
    (record,) = read_changed(
        "label-studio",
        {"data": {"url": link, "body": TEXT}, "annotations": [], "drafts": [{}]},
        {"data": {"text": link}, "annotations": []},
    )
    assert record.text == TEXT and reader.skipped.total() == 2
    with pytest.raises(RelxError, match='valueType="url"'):
        read_changed("label-studio", {"data": {"text": "/data/upload/1/a.txt"}})


def test_unreadable_labels_leave_the_pairs_unknown(read_changed):
    regions = [{"id": key, "type": "hypertextlabels", "value": {}} for key in "ab"]
    (record,) = read_changed("label-studio", {"annotations": [{"result": [*regions, arc("a")]}]})
    assert record.data["partial"]


def test_prodigy_corrections_rejected_spans_and_uncased_tokens(read_changed, reader):
    first = {"_task_hash": 1, "_annotator_id": "ada", "relations": []}
    verb = {"start": 10, "end": 16, "token_end": 2, "label": "X", "answer": "reject"}
    second = first | {
        "text": f"{TEXT} 🙂",
        "tokens": [
            {"text": "mira", "start": 0, "end": 4},
            {"text": "[UNK]", "start": 25, "end": 26},
        ],
        "spans": [*VALUES["prodigy"]["spans"], verb],
        "relations": [*VALUES["prodigy"]["relations"], {"head": 1, "child": 2, "label": "does"}],
        "relx_predicted": True,
    }
    (record,) = read_changed("prodigy", first | {"text": second["text"]}, second)
    assert (triples(record), len(quotes(record))) == ([WORKS_FOR], 2)
    assert reader.skipped.total() == 3 and "relx_predicted" not in record.data


def test_a_past_ace_relation_is_former(read):
    apf = APF.replace('"works_for"', '"works_for" TENSE="Past" MODALITY="Asserted"')
    assert claims(*read(FILES["ace"] | {"a.apf.xml": apf})) == [("works_for", "former")]


def test_an_ambiguous_ubiai_arc_is_counted(read_changed, reader):
    entities = VALUES["ubiai"]["tokens"]
    read_changed("ubiai", {"tokens": [*entities, entities[0] | {"text": "Mira", "end": 4}]})
    assert reader.adjusted.total() == 1


def test_annotations_that_go_unread_are_warned_of(read, reader, tmp_path):
    with pytest.warns(RelxWarning, match=r"without its annotations.*a\.ann"):
        read({"a.txt": TEXT, "a.ann": ANN})
    with pytest.warns(RelxWarning, match="Export the project as JSON"):
        read({"a.csv": f"annotation_id,annotator,label,lead_time,text\n1,1,[],2,{TEXT}"})
    with pytest.warns(RelxWarning, match=r"must be a pathlib\.Path"):
        list(reader.read([str(tmp_path / "a.csv")]))
