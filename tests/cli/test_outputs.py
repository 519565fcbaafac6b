"""No command's output takes the place of an input, or of anything that a user made or edited."""

import json
import os
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.formats.outputs import Output
from tests.helpers import about_people, record

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

JOINED = about_people("{P} joined {F}.", "0 works_for 1")
FOUNDED = about_people("{P} founded {F}.", "0 founded 1")
BLANK = {"base": "blank:en"}
RULE = {"label": "works_for", "pattern": "[PERSON|head] joined [ORG|tail]"}


def ruler():
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_ruler").add_patterns(
        [{"label": "works_for", "regex": r"(?P<head>\w+ \w+) joined (?P<tail>\w+ \w+)"}]
    )
    return nlp


RULER = ruler()
#: Each takes the documents and the output, and is named after an output that it can write.
COMMANDS = {
    "extract.jsonl": lambda i, o: spacy_relx.extract(RULER, i, output=o),
    "extract.csv": lambda i, o: spacy_relx.extract(RULER, i, output=o),
    "extract.xlsx": lambda i, o: spacy_relx.extract(RULER, i, output=o),
    "facts.csv": lambda i, o: spacy_relx.facts(i, output=o),
    "facts.xlsx": lambda i, o: spacy_relx.facts(i, output=o),
    "facts.neo4j": lambda i, o: spacy_relx.facts(i, output=o),
    "check.json": lambda i, o: spacy_relx.check(i, output=o, **BLANK),
    "evaluate.json": lambda i, o: spacy_relx.evaluate(RULER, i, output=o),
    "suggest.jsonl": lambda i, o: spacy_relx.suggest(i, n=2, output=o, **BLANK),
    "convert.jsonl": lambda i, o: spacy_relx.convert(i, output=o),
    "convert-brat": lambda i, o: spacy_relx.convert(i, output=o, to="brat"),
    "train": lambda i, o: spacy_relx.train(i, output=o, **BLANK),
    "discover": lambda i, o: spacy_relx.discover(i, output=o, **BLANK),
    "compare": lambda i, o: spacy_relx.compare(
        i, output=o, configs=["naive_bayes"], shares=[1], **BLANK
    ),
}


@pytest.fixture(autouse=True)
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    srsly.write_jsonl("in/a.jsonl", JOINED + FOUNDED)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(message, call, *arguments, **options):
    before = contents()
    with pytest.raises(RelxError, match=message):
        call(*arguments, **options)
    assert contents() == before


def visible_files(path):
    files = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
    return [file for file in files if file.is_file()]


def append(path, text="\n"):
    with Path(path).open("a") as file:
        file.write(text)


def written(path, files, **options):
    with Output(path, "train", is_folder=True, **options).writing() as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def texts_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in visible_files(Path(folder))}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_rerun_in_the_input_folder_keeps_the_modes_and_stops_at_an_edit(name):
    run, output = COMMANDS[name], Path("in", name)
    run("in", output)
    paths = [output, *output.rglob("[!.]*")]
    for path in paths:
        path.chmod(0o700 if path.is_dir() else 0o600)
    modes = [path.stat().st_mode for path in paths]
    run("in", output)
    assert [path.stat().st_mode for path in [output, *output.rglob("[!.]*")]] == modes
    assert not [*Path().rglob("*.unfinished"), *Path().rglob("*backup*")]
    append(visible_files(output)[-1])
    refused("It has your edits", run, "in", output)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_that_the_command_did_not_write_is_not_replaced(name):
    output = Path(name)
    if output.suffix in ("", ".neo4j"):
        output.mkdir()
    shutil.copy("in/a.jsonl", output)
    append(visible_files(output)[0])
    refused("may hold your", COMMANDS[name], "in", output)


@pytest.mark.parametrize("folder", ["in", "."])
@pytest.mark.parametrize(
    "relations",
    [[], [{"head": 0, "tail": 1, "label": "founded", "source": "annotator", "score": 1}]],
)
def test_labels_that_look_like_predictions_are_kept(folder, relations):
    srsly.write_jsonl(path := Path(folder, "b.jsonl"), [{**FOUNDED[0], "relations": relations}])
    refused("may hold your work", spacy_relx.extract, RULER, "in", output=path)


def test_a_corrected_copy_of_an_extraction_is_kept():
    spacy_relx.extract(RULER, "in", output="found.jsonl")
    Path("gold.jsonl").write_text(Path("found.jsonl").read_text().replace("works_for", "leads", 1))
    refused("may hold your work", spacy_relx.extract, RULER, "in", output="gold.jsonl")


def test_the_output_of_another_command_is_kept():
    spacy_relx.convert("in", output="labels.jsonl")
    refused("an output of `convert`", spacy_relx.extract, RULER, "in", output="labels.jsonl")


@pytest.mark.parametrize("way", ["name", "detour", "link", "hard link", "folder", "generator"])
def test_an_earlier_output_is_kept_when_it_is_an_input(way):
    spacy_relx.extract(
        RULER, ["Ada Brandt joined Halden Bank."], output=(own := Path("in/b.jsonl"))
    )
    Path("other").mkdir()
    Path("other/link.jsonl").symlink_to(own.absolute())
    Path("hard.jsonl").hardlink_to(own)
    source = {
        "name": own,
        "detour": "other/../in/b.jsonl",
        "link": "other",
        "hard link": "hard.jsonl",
        "folder": "in",
        "generator": Path("in").glob("*.jsonl"),
    }[way]
    refused("overwrite this input", spacy_relx.extract, RULER, source, output=own)


def test_converted_labels_in_the_input_folder_are_not_dropped_when_the_inputs_change():
    spacy_relx.convert("in", output="in/all.jsonl")
    srsly.write_jsonl("in/a.jsonl", JOINED)
    refused("overwrite this input", spacy_relx.convert, "in", output="in/all.jsonl")


def test_a_schema_is_not_replaced_by_the_findings():
    srsly.write_json("s.json", {"works_for": {}, "founded": {}})
    for options in ({"schema": "s.json"}, {"overrides": {"paths.schema": "s.json"}}):
        refused("overwrite this input", spacy_relx.check, "in", output="s.json", **options)


def test_a_folder_is_not_replaced_while_a_part_of_it_is_read():
    spacy_relx.discover("in", output="found", **BLANK)
    spacy_relx.train("in", output="model", **BLANK)
    Path("own.cfg").write_text('[paths]\nbase = "model"')
    for call, source, output, options in [
        (spacy_relx.discover, "found/relations.jsonl", "found", BLANK),
        (spacy_relx.discover, "found", "found", BLANK),
        (spacy_relx.discover, "in", "found", {"base": "found/model"}),
        (spacy_relx.train, "in", "model", {"base": "model"}),
        (spacy_relx.train, "in", "model", {"config": "own.cfg"}),
        (spacy_relx.train, "in", "model", {"config": "model/config.cfg"}),
    ]:
        refused("overwrite this input", call, source, output=output, **options)
    refused("may hold your work", spacy_relx.evaluate, "model", "in", output="model/meta.json")
    for _ in range(2):
        assert spacy_relx.evaluate("model", "in", output="model/scores.json")["documents"] == 12


def test_a_folder_named_after_a_shipped_config_is_no_input():
    for _ in range(2):
        spacy_relx.train("in", output="naive_bayes", config="naive_bayes", **BLANK)
    assert Path("naive_bayes/relation_classifier").is_dir()


def test_edited_rules_outlast_another_training():
    seeds = [
        (data["text"].split(" joined ")[0], "works_for", "Quillon Labs") for data in JOINED[:1]
    ]
    options = {"seeds": seeds, "unlabeled": "in", "output": "model", "config": "dipre", **BLANK}
    options["seeds"] += [("Oren Hale", "works_for", "Brantex Motors")]
    rules = spacy_relx.train(**options).learned_files["learned_rules.jsonl"]
    learned = rules.read_text()
    append(rules, json.dumps(RULE))
    with pytest.warns(RelxWarning, match="learned_rules.jsonl stays as it is"):
        again = spacy_relx.train(**options).learned_files["learned_rules.jsonl"]
    assert rules.read_text() == learned + json.dumps(RULE)
    assert (again.name, again.read_text()) == ("learned_rules.new.jsonl", learned)


def test_an_editable_file_is_renewed_only_while_it_is_untouched_and_no_input():
    options = {"editable": ["rules*"]}
    written("m", {"rules.txt": "1", "weights": "1"}, **options)
    written("m", {"weights": "2"}, **options)
    written("m", {"rules.txt": "3"}, **options)
    written("m", {"rules.txt": "4"}, inputs=["m/rules.txt"], **options)
    assert texts_in("m") == {"rules.txt": "3", "rules.new.txt": "4"}


def test_added_files_stay_and_stale_ones_go():
    written("m", {"parser/model": "1", "tagger/model": "1", "meta": "1"})
    for name in ("notes", "parser/notes"):
        Path("m", name).write_text("mine")
    written("m", {"meta": "2"})
    assert texts_in("m") == {"meta": "2", "notes": "mine", "parser/notes": "mine"}
    assert not Path("m/tagger").exists()
    refused("may hold your work", written, "m", {"meta": "3", "notes": "3"})


def test_a_model_is_the_same_in_an_empty_folder_as_in_a_new_one():
    Path("empty").mkdir()
    for name in ("new", "empty"):
        spacy_relx.train("in", output=name, **BLANK)
    new, empty = ({p.relative_to(n) for p in Path(n).rglob("*")} for n in ("new", "empty"))
    assert new == empty and Path("relation_featurizer") in new


def test_an_edit_during_the_run_is_kept():
    written("m", {"a": "1"})
    with pytest.raises(RelxError, match="your edits"):  # noqa: SIM117
        with Output("m", "train", is_folder=True).writing() as folder:
            (folder / "a").write_text("2")
            Path("m/a").write_text("mine")
    assert texts_in("m") == {"a": "mine"}


def test_a_file_that_cannot_be_moved_leaves_the_whole_folder_as_it_was(monkeypatch):
    """Windows refuses to move a table that is open in Excel."""
    written("m", {"a": "1", "b": "1", "c": "1"})
    rename = Path.rename

    def refusing(path, target):
        if path.name == "c":
            raise PermissionError(13, "In use by another process")
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(RelxError, match="In use"):
        patch.setattr(Path, "rename", refusing)
        written("m", dict.fromkeys("abc", "2"))
    assert texts_in("m") == dict.fromkeys("abc", "1")
    written("m", dict.fromkeys("abc", "2"))
    assert texts_in("m") == dict.fromkeys("abc", "2")


def test_a_failed_write_leaves_the_old_file():
    spacy_relx.facts("in", output="out.csv")
    before = contents()
    with pytest.raises(KeyboardInterrupt), Output("out.csv", "facts").writing() as scratch:
        scratch.write_text("half")
        assert not stat.S_IMODE(Path(".out.csv.unfinished").stat().st_mode) & 0o077
        raise KeyboardInterrupt
    assert contents() == before


KILLED = """
import os, pathlib
from spacy_relx.formats.outputs import Output

def killed(name, moves):
    rename = pathlib.Path.rename
    def counted(*paths):
        return rename(*paths) if moves and moves.pop() else os._exit(9)
    pathlib.Path.rename = counted
    with Output(name, "train", is_folder=True).writing() as folder:
        for each in "ab":
            (folder / each).write_text("killed")

for name, moves in (("new", 0), ("empty", 0), ("old", 3)):
    if not os.fork():
        killed(name, [True] * moves)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 9
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks, to import spaCy only once.")
def test_a_rerun_works_after_a_kill():
    Path("empty").mkdir()
    written("old", {"a": "1", "b": "1"})
    subprocess.run([sys.executable, "-c", KILLED], check=True)
    for name in ("new", "empty", "old"):
        written(name, {"a": "2", "b": "2"})
        assert texts_in(name) == {"a": "2", "b": "2"}
    assert not list(Path().rglob("*.unfinished"))


def test_a_link_is_written_through_and_an_empty_file_is_free():
    Path("real.csv").touch()
    Path("link.csv").symlink_to("real.csv")
    for _ in range(2):
        spacy_relx.facts("in", output="link.csv")
    assert Path("link.csv").is_symlink() and "works_for" in Path("real.csv").read_text()


@pytest.mark.parametrize("name", ["arcs.svg", "arcs.html"])
def test_a_picture_does_not_replace_one_that_was_retouched(name):
    for text in ("Mira Voss joined Quillon Labs.", "Oren Hale joined Halden Bank."):
        spacy_relx.render(RULER(text), output=name)
    append(name)
    refused("your edits", spacy_relx.render, RULER("It rained."), output=name)


def test_a_project_is_made_only_once():
    spacy_relx.init("project")
    refused("not empty", spacy_relx.init, "project")


OLD_RECORD = record("[Mira Voss|PERSON] joined [Quillon Labs|ORG].", "0 old 1")
OLD_RECORD["relations"][0] |= {"score": 0.9, "source": "relation_ruler", "modality": "asserted"}
#: As release 0.1.0 wrote them, cut short.
RELEASED = {
    "extract.jsonl": json.dumps(OLD_RECORD) + "\n",
    "extract.csv": "head,relation,tail,score,modality,head_type,tail_type,sentence,id,head_start,"
    "head_end,tail_start,tail_end,source,rule,head_entity,tail_entity,file,page,title,date,url\r\n",
    "facts.csv": "head,relation,tail,support,score,modality,contradicted_by,head_type,tail_type,"
    "symmetric,sentence,id,file,page,title,date,url,citations\r\n",
    "check.json": '{\n  "labels": {\n    "old": 1\n  },\n  "findings": {}\n}\n',
    "evaluate.json": '{\n  "documents": 1\n}\n',
    "suggest.jsonl": '{"relx_question": "?", "text": "It rained.", "partial": true}\n',
}


@pytest.mark.parametrize("name", RELEASED)
def test_an_output_without_a_receipt_is_replaced_and_a_copy_is_kept(name):
    Path("in", name).write_bytes(old := RELEASED[name].encode())
    with pytest.warns(RelxWarning, match="a copy is kept"):
        COMMANDS[name]("in", Path("in", name))
    (backup,) = Path("in").glob(".*backup*")
    assert Path("in", name).read_bytes() != old == backup.read_bytes()


@pytest.mark.parametrize("output", ["in/b.jsonl", "corrected.jsonl"])
def test_predictions_without_a_receipt_are_kept_if_they_are_of_other_documents(output):
    srsly.write_jsonl(output, [{**OLD_RECORD, "text": OLD_RECORD["text"] + " Really."}])
    before = Path(output).read_bytes()
    with pytest.raises(RelxError, match="would overwrite this"):
        spacy_relx.extract(RULER, "in", output=output)
    assert Path(output).read_bytes() == before


def test_a_file_that_is_now_read_differently_is_the_same_document():
    Path("a.md").write_text(markup := f"{OLD_RECORD['text']} *Really.*")
    srsly.write_jsonl("b.jsonl", [{**OLD_RECORD, "text": markup, "id": "a.md", "file": "a.md"}])
    assert spacy_relx.extract(RULER, "a.md", output="b.jsonl").n_documents == 1
    assert "*" not in Path("b.jsonl").read_text()


@pytest.mark.parametrize("name", ["convert.jsonl", "train", "discover", "compare", "facts.neo4j"])
def test_a_rerun_works_without_the_receipt(name):
    COMMANDS[name]("in", name)
    (receipt,) = Path().rglob("*.relx")
    receipt.unlink()
    COMMANDS[name]("in", name)
    assert receipt.is_file()


def test_edits_in_a_folder_without_a_receipt_are_kept():
    spacy_relx.train("in", output="model", **BLANK)
    spacy_relx.discover("in", output="found", **BLANK)
    for receipt in list(Path().rglob(".relx")):
        receipt.unlink()
    append("model/config.cfg", "# mine")
    spacy_relx.train("in", output="model", **BLANK)
    assert zipfile.Path("model/.relx-backup1.zip", "config.cfg").read_text().endswith("# mine")
    table = Path("found/clusters.csv")
    table.write_bytes(table.read_bytes().replace(b"\n0,,", b"\n0,mine,"))
    refused("may hold your edits", spacy_relx.discover, "in", output="found", **BLANK)
