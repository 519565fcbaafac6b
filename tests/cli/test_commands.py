import csv
import json
import shutil

import pytest
import spacy
import srsly
from spacy.cli import app
from spacy.tokens import DocBin
from typer.testing import CliRunner

import spacy_relx.cli
from spacy_relx.doc.foreign import FOREIGN
from spacy_relx.formats.tables import read_rows
from tests.helpers import SAMPLE, about_people, doc_of, record, triples, unlabeled

JOINED = about_people("{P} joined {F}.", "0 works_for 1")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def relx(*arguments, fails=False):
    result = CliRunner().invoke(app, ["relx", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == int(fails), result.output
    return result.output


def saved(name, records):
    srsly.write_jsonl(name, records)
    return name


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_extract_to_a_table_cites_the_sentence(model_path, tmp_path):
    text = "It rained. 🙂\n\nLater, John Smith founded Microsoft. It grew."
    (tmp_path / "news.csv").write_text(f'url;Body\n=u1;"{text}"\nu2;\n', encoding="utf-8")
    output = relx(
        "extract",
        model_path,
        "news.csv",
        "-o",
        "out.csv",
        "--text-column",
        "body",
        "--id-column",
        "url",
    )
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["head"], row["relation"], row["tail"]) == ("John Smith", "founded", "Microsoft")
    assert (row["sentence"], row["id"]) == ("Later, John Smith founded Microsoft.", "'=u1")
    assert text[int(row["tail_start"]) : int(row["tail_end"])] == "Microsoft"
    assert "Skipped rows with no text: 1" in output


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_every_kind_of_table_has_the_same_rows_and_is_no_input(model, tmp_path, name):
    (tmp_path / "a.txt").write_text("José Pérez founded Microsoft.", encoding="utf-8")
    for _ in range(2):
        assert spacy_relx.extract(model, ".", output=name).n_documents == 1
    ((_, row),) = read_rows(tmp_path / name, ["head"])
    assert (row["head"], row["relation"], row["tail_start"]) == ("José Pérez", "founded", "19")


def test_extract_to_records_keeps_the_input_and_is_the_same_in_two_processes(model_path, tmp_path):
    given = [{**data, "note": "mine"} for data in srsly.read_jsonl(SAMPLE / "test.jsonl")] * 8
    relx("extract", model_path, saved("in.jsonl", given), "-o", "one.jsonl")
    relx("extract", model_path, "in.jsonl", "-o", "two.jsonl", "--n-process", 2)
    assert (tmp_path / "one.jsonl").read_text() == (tmp_path / "two.jsonl").read_text()
    written = list(srsly.read_jsonl("one.jsonl"))
    assert [data.pop("relx_predicted", False) for data in written] == [
        not data["relations"] for data in written
    ]
    for data, source in zip(written, given, strict=True):  # qualifiers add spans and values
        data["spans"] = [
            {key: s[key] for key in own}
            for s, own in zip(data["spans"], source["spans"], strict=False)
        ]
    assert [{**data, "relations": 0} for data in written] == [
        {**data, "relations": 0} for data in given
    ]
    assert {r["source"] for data in written for r in data["relations"]} == {"label_propagation_rel"}


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("It rained.", [], "found no mentions"),
        ("John Smith slept.", [], "No two mentions"),
        ("John Smith founded Microsoft.", ["--threshold", 1], "1 candidate pair, 0 relations"),
    ],
)
def test_a_run_that_finds_nothing_says_why(model_path, tmp_path, text, options, reason):
    assert reason in relx(
        "extract", model_path, saved("in.jsonl", [{"text": text}]), "-o", "out.csv", *options
    )
    assert rows_of(tmp_path / "out.csv") == []


def test_sentences_in_another_language_are_counted_and_placed(model):
    text = "Gestern hat John Smith die Firma Microsoft verlassen, weil er sich nicht wohl fühlte."
    marked = text.replace("John Smith", "[John Smith|PERSON]").replace(
        "Microsoft", "[Microsoft|ORG]"
    )
    result = spacy_relx.extract(model, ["It rained.", unlabeled(marked)], output="out.csv")
    assert (result.skipped.places, result.relations) == ({FOREIGN: ["item 1"]}, {})


def test_a_bad_record_late_in_the_input_leaves_no_output(model_path, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "It rained."}\n' * 900 + "{oops\n")
    assert "in.jsonl, line 901: Broken JSON" in relx(
        "extract", model_path, "in.jsonl", "-o", "out.csv", fails=True
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_the_input_is_never_overwritten(model_path):
    assert "would overwrite" in relx(
        "extract", model_path, saved("a.jsonl", JOINED), "-o", "a.jsonl", fails=True
    )
    assert list(srsly.read_jsonl("a.jsonl")) == JOINED


def test_evaluate_scores_given_and_predicted_mentions_apart(model_path, tmp_path):
    hidden = record("[the boss|PERSON] founded [the shop|ORG].", "0 founded 1", id="hidden")
    gold = [
        record("[John Smith|PERSON] founded [Microsoft|ORG].", "0 founded 1"),
        hidden,
        {"text": "x"},
    ]
    output = relx("evaluate", model_path, saved("gold.jsonl", gold), "-o", "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["given"]["micro"]["recall"], scores["predicted"]["micro"]["recall"]) == (1, 0.5)
    assert [(m["id"], m["lost_at"]) for m in scores["predicted"]["missed"]] == [
        ("hidden", "mention")
    ]
    assert "Skipped documents that are not labeled: 1" in output


def test_the_sample_is_learned(model):
    scores = spacy_relx.evaluate(model, SAMPLE / "test.jsonl")
    assert min(scores[mode]["micro"]["f1"] for mode in ("given", "predicted")) > 0.85


def test_later_settings_win_and_the_pipeline_keeps_them(tmp_path):
    (tmp_path / "mine.cfg").write_text(
        "[components.label_propagation_rel]\nseed = 1\nridge = 0.3\nalpha = 0.1\n"
        "[components.relation_featurizer.groups]\nlayout = 0\n"
    )
    relx("train", saved("a.jsonl", JOINED), "-o", "m", "--base", "blank:en", "--config", "mine.cfg",
         "--seed", 2, "--components.label_propagation_rel.alpha", 0.7)  # fmt: skip
    components = spacy.load("m").config["components"]
    assert [components["label_propagation_rel"][key] for key in ("seed", "ridge", "alpha")] == [
        2,
        0.3,
        0.7,
    ]
    assert components["relation_featurizer"]["groups"]["layout"] == 0


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([record("[Ada|P] saw [Eve|P].")], [], "a.jsonl: There is no relation to learn from"),
        ([{"text": "It rained."}], [], "no relation to learn from"),
        ([], [], "no relation to learn from"),
        ([record("[Ada|P] left. Then [Eve|P] came.", "0 r 1")], [], "none is a candidate pair"),
        (JOINED, ["--unlabelled", "x"], "no option --unlabelled"),
        (JOINED, ["--unlabeled", "gone"], "gone: There is no such file"),
        (JOINED, ["--components.label_propagation_rel.alfa", 1], "no setting"),
        (JOINED, ["--components.label_propagation_rel.alpha", "high"], "alpha"),
        (JOINED, ["--components.spectral_rel_clusterer.seed", 1], "would not use"),
        (JOINED, ["--components.relation_candidates.factory", "x"], "no setting"),
        (
            [*JOINED, record("[A|P] [B|O]", "0 Works_For 1")],
            [],
            "line 7: The label 'Works_For' is also",
        ),
        (JOINED, ["--config", "nope"], "neither a file nor one of the configs"),
        (JOINED, ["--base", "en_core_web_none"], "spacy download en_core_web_none"),
    ],
)
def test_train_explains_bad_input_and_writes_nothing(tmp_path, records, options, message):
    assert message in relx(
        "train", saved("a.jsonl", records), "-o", "m", "--base", "blank:en", *options, fails=True
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_check_finds_the_problems_in_labels(tmp_path):
    flawed = [
        record("[Ada|P] left. Then [Eve|P] came.", "0 works_for 1"),
        record("[Ada|P] joined [Quillon|ORG]Labs.", "0 Works_For 1"),
        {**JOINED[0], "relations": []},
    ]
    files = saved("a.jsonl", JOINED + flawed), "--test", saved("b.jsonl", JOINED[1:2])
    output = relx("check", *files, "--base", "blank:en", "-o", "found.json")
    assert "Train: 9 documents (9 labeled)" in output
    findings = json.loads((tmp_path / "found.json").read_text())["findings"]
    assert {
        kind: [case.partition(":")[0] for case in cases] for kind, cases in findings.items()
    } == {
        "Relations that are no candidate: across a sentence break (see `sentence_window`)": [
            "a.jsonl, line 7"
        ],
        "Misaligned spans: they split a token": ["a.jsonl, line 8"],
        "Contradictions: one sentence with two answers": ["a.jsonl, line 9"],
        "Labels with two spellings": ["'Works_For' and 'works_for'"],
        "Labels with fewer than 5 training examples": ["Works_For has 1"],
        "Test sentences that are in the training data": ["b.jsonl, line 1"],
        "Test facts whose names have that label in training": ["b.jsonl, line 1"],
    }
    assert "No problems were found" in relx("check", saved("c.jsonl", JOINED), "--base", "blank:en")


def test_what_the_schema_keeps_from_being_learned_is_named(tmp_path):
    types = {"head": "PERSON", "tail": "ORG"}
    srsly.write_json("s.json", {"works_for": types, "owns": types, "sued": types})
    flawed = [
        record("[Halden|ORG] owns [Ada|PERSON].", "0 owns 1"),
        record("[Eve|PERSON] joined [Ada|PERSON].", "0 works_for 1"),
    ]
    options = saved("a.jsonl", JOINED + flawed), "--base", "blank:en", "--schema", "s.json"
    output = relx("train", *options, "-o", "m")
    assert "will never be found: owns; sued." in output
    assert "forbids: 1 (a.jsonl, line 7: 'Halden' (ORG) owns 'Ada' (PERSON))" in output
    assert "pairs: 1 (a.jsonl, line 8: 'Eve' (PERSON) works_for 'Ada' (PERSON))" in output
    assert "with no label, which are not learned: 1\n    sued\n" in relx("check", *options)


def test_answers_are_neither_documents_nor_a_test_of_the_recognizer(tmp_path):
    text = "John Smith joined Microsoft. Mary Jones joined Google. Paul Brown joined Intel."
    (tmp_path / "a.txt").write_text(text)
    questions = spacy_relx.suggest("a.txt", n=3, output="questions.jsonl").records
    for question in questions:
        ((head, tail),) = question["pairs"]
        question["relations"] = [{"head": head, "tail": tail, "label": "works_for"}]
    output = relx("train", saved("a.jsonl", questions), "--unlabeled", "a.txt", "-o", "m")
    assert "from 1 document (1 labeled), with 6 mentions and 3 candidate pairs" in output
    assert "do not show how many it misses" in output and "100" not in output
    assert "1 document (1 labeled)" in relx("check", "a.jsonl", "--base", "blank:en")
    own = [record("[the boss|PERSON] joined [Microsoft|ORG].", "0 works_for 1")]
    assert "finds 50% of the other labeled" in relx(
        "train", saved("b.jsonl", own), "a.jsonl", "-o", "m"
    )


def test_a_folder_of_documents_gives_cited_facts(model_path, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.html").write_text("<title>News</title><p>John Smith founded Microsoft.</p>")
    (folder / "b.txt").write_text("John Smith never founded Microsoft Corp.")
    (folder / "c.xyz").write_text("?")
    assert "(.xyz): 1 (in/c.xyz)" in relx("extract", model_path, "in", "-o", "found.jsonl")
    assert "denied by another: 1" in relx("facts", "found.jsonl", "-o", "facts.csv")
    assert {(r["modality"], r["file"], r["title"]) for r in rows_of(tmp_path / "facts.csv")} == {
        ("asserted", "a.html", "News"),
        ("negated", "b.txt", ""),
    }
    assert "`extract` to a .jsonl" in relx("facts", "facts.csv", "-o", "more.csv", fails=True)


def test_a_docbin_trains_only_if_it_kept_its_relations(blank):
    docs = [doc_of(blank, data) for data in JOINED]
    DocBin(docs=docs, store_user_data=True).to_disk("kept.spacy")
    DocBin(docs=docs).to_disk("lost.spacy")
    assert "works_for" in relx("train", "kept.spacy", "-o", "m", "--base", "blank:en")
    assert "store_user_data=True" in relx(
        "train", "lost.spacy", "-o", "m", "--base", "blank:en", fails=True
    )
    assert spacy_relx.evaluate("m", "kept.spacy")["given"]["micro"]["f1"] == 1


def test_a_model_from_a_newer_format_is_refused(tmp_path):
    relx("train", saved("a.jsonl", JOINED), "-o", "m", "--base", "blank:en")
    state = tmp_path / "m" / "label_propagation_rel" / "state.json"
    state.write_text(state.read_text().replace('"format_version": ', '"format_version": 9'))
    assert "upgrade spacy-relx" in relx("extract", "m", "a.jsonl", "-o", "out.csv", fails=True)
    state.write_text("{")
    assert "damaged" in relx("extract", "m", "a.jsonl", "-o", "out.csv", fails=True)


DRUGS = ["aspirin", "ibuprofen", "codeine", "naproxen", "morphine", "insulin"]
ILLS = ["headache", "fever", "cough", "nausea", "back pain", "swelling"]
TREATS = [
    record(f"Doctors say that [{drug}|DRUG] relieves [{ill}|ILL] quickly.", "0 treats 1")
    for drug, ill in zip(DRUGS, ILLS, strict=True)
]


def test_terms_make_raw_text_work(tmp_path):
    (tmp_path / "terms.csv").write_text("term,label\nCodeine,DRUG\nfever,ILL\n")
    assert "finds 17% of the labeled mentions" in relx(
        "train", saved("a.jsonl", TREATS), "-o", "m", "--terms", "terms.csv"
    )
    assert triples(spacy.load("m")("We know that codeine relieves fever.")) == {
        ("codeine", "treats", "fever")
    }


def test_the_built_in_rules_take_terms_and_a_schema(model_path, tmp_path):
    (tmp_path / "a.txt").write_text("Then zorbla acquired quux. John Smith founded Microsoft.")
    (tmp_path / "terms.csv").write_text("term,label\nzorbla,ORG\nquux,ORG\n")
    (tmp_path / "s.yml").write_text("acquired: {head: ORG, tail: ORG}")
    options = "a.txt", "--rules", "builtin", "--terms", "terms.csv", "--schema", "s.yml"
    relx("extract", "en_core_web_md", *options, "-o", "out.csv")
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["head"], row["relation"], row["tail"]) == ("zorbla", "acquired", "quux")
    assert "keeps the schema" in relx("extract", model_path, *options, "-o", "out.csv", fails=True)


def test_a_trained_recognizer_makes_raw_text_work(tmp_path):
    labeled = [*TREATS, *JOINED, unlabeled("[Zorblatine|DRUG] is new.")]
    assert "finds 100% of the labeled mentions" in relx(
        "train", saved("a.jsonl", labeled), "-o", "m", "--train-ner"
    )
    doc = spacy.load("m")("Nurses say that codeine relieves fever. John Smith joined Microsoft.")
    assert triples(doc) == {
        ("codeine", "treats", "fever"),
        ("John Smith", "works_for", "Microsoft"),
    }
    assert "Zorblatine" not in (tmp_path / "m" / "vocab" / "strings.json").read_text()


def test_discover_name_train(discovered, tmp_path):
    folder = shutil.copytree(discovered, tmp_path / "found")
    assert "No cluster is named" in relx("train", "--clusters", folder, "-o", "m", fails=True)
    rows = rows_of(folder / "clusters.csv")
    names = {
        "acquired": "owns",
        "bought": "owns",
        "born_in": "birthplace",
        "partnered_with": "drop",
    }
    with (folder / "clusters.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows({**row, "name": names.get(row["label"], "")} for row in rows)
    relx("train", "--clusters", folder, "-o", "m")
    doc = spacy.load("m")(
        "Google bought Motorola. John Smith was born in Chicago. Sony partnered with Honda."
    )
    assert triples(doc) == {("Google", "owns", "Motorola"), ("John Smith", "birthplace", "Chicago")}
    assert "It has your edits" in relx("discover", SAMPLE / "articles", "-o", folder, fails=True)


def test_discover_on_two_pairs_and_on_none(tmp_path):
    texts = [{"text": "John Smith founded Microsoft."}, {"text": "Mary Jones was born in Chicago."}]
    assert "2 in 2 clusters" in relx("discover", saved("two.jsonl", texts), "-o", "two")
    assert {path.name for path in (tmp_path / "two").iterdir()} == {
        ".relx",
        "model",
        "relations.jsonl",
        "report.html",
        "clusters.csv",
    }
    output = relx(
        "discover", saved("none.jsonl", [{"text": "It rained."}]), "-o", "none", fails=True
    )
    assert "none.jsonl: There is nothing to cluster" in output


def test_only_an_earlier_result_in_the_input_folder_is_overwritten(model_path, tmp_path):
    saved("gold.jsonl", JOINED)
    assert "would overwrite" in relx("extract", model_path, ".", "-o", "gold.jsonl", fails=True)
    for output in ("out.csv", "out.csv", "out.jsonl", "out.jsonl"):
        assert "6 documents" in relx("extract", model_path, ".", "-o", output)


def test_a_rerun_replaces_the_model_and_does_not_read_it(model_path, tmp_path):
    shutil.copytree(model_path, "m")
    saved("a.jsonl", JOINED)
    relx("train", ".", "-o", "m", "--base", "blank:en", "--config", model_path / "config.cfg")
    assert not (tmp_path / "m" / "parser").exists()


def test_a_discovery_keeps_its_model_and_its_settings(discovered, tmp_path):
    folder = shutil.copytree(discovered, tmp_path / "found")
    table = folder / "clusters.csv"
    table.write_text(table.read_text().replace(",born_in,", ",birthplace,"))
    assert "It has your edits" in relx("discover", SAMPLE / "articles", "-o", folder, fails=True)
    assert "nor an earlier result" in relx(
        "train", "--clusters", folder, "-o", folder / "model", fails=True
    )
    override = "--components.relation_candidates.sentence_window=2"
    assert "keeps the settings" in relx(
        "train", "--clusters", folder, "-o", "m", override, fails=True
    )
    assert str(folder / "model") in relx(
        "extract", folder, SAMPLE / "articles", "-o", "o.csv", fails=True
    )


@pytest.mark.parametrize("config", ['[paths]\nunlabeled = "a.jsonl"', "[training]\nseed = 1"])
def test_a_config_setting_that_would_be_ignored_is_refused(tmp_path, config):
    (tmp_path / "mine.cfg").write_text(config)
    assert "would not use" in relx(
        "train", saved("a.jsonl", JOINED), "-o", "m", "--config", "mine.cfg", fails=True
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--kb", "facts.csv", "--threshold", "0.5"], "leave out --threshold"),
        (["--aliases", "aliases.csv"], "--aliases needs --kb"),
    ],
)
def test_evaluate_names_the_option_that_does_not_fit(options, cause):
    assert cause in relx("evaluate", "model", "gold.jsonl", *options, fails=True)
