"""One review of the sample sentences, answered by their labels, through to its exports."""

import csv
import shlex
import shutil
import subprocess
import venv
import zipfile
from contextlib import chdir
from statistics import quantiles
from sysconfig import get_path

import pytest
import spacy
from packaging.version import Version
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli
from spacy_relx.errors import TrainingError
from spacy_relx.reviewing.exports import next_build
from spacy_relx.reviewing.pair_ids import PairId, digest_of
from tests.helpers import SAMPLE, doc_of
from tests.reviewing.corpora import read_lines

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

GOLD = read_lines(SAMPLE / "train.jsonl")
TEXTS = {digest_of(data["text"]): data["text"] for data in GOLD}


def gold_answers():
    for data in GOLD:
        for each in data["relations"]:
            ends = (data["spans"][each[end]] for end in ("head", "tail"))
            pair_id, forward = PairId.of(
                digest_of(data["text"]), *((span["start"], span["end"]) for span in ends)
            )
            yield str(pair_id), (each["label"], forward)


def triple(pair, label, forward):
    pair_id = PairId.parse(pair)
    names = [TEXTS[pair_id.digest][start:end] for start, end in pair_id.mentions]
    head, tail = names if forward else names[::-1]
    return head, label, tail


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """Its audit finds the higher scores right, and so raises the threshold."""
    folder, gold = tmp_path_factory.mktemp("reviewed"), dict(gold_answers())
    shutil.copy(SAMPLE / "schema.yml", folder)
    with chdir(folder):
        session = spacy_relx.ReviewSession(
            SAMPLE / "train.jsonl",
            project="project",
            base="blank:en",
            schema="schema.yml",
            seed=3,
            overrides={"components.relation_candidates.max_distance": 20},
        )
    with session:
        session.explore.add_rule("acquired", "[ORG] acquired [ORG]")
        answers = {}
        for _ in range(50):
            session.teach.wait()
            pair = session.teach.question()["pair"]
            answers[pair] = gold.get(pair, (None, True))
            session.teach.answer(pair, *answers[pair])
        model = session.trust.model
        scores = {str(f.claim.pair_id): f.score for f in model.predictions}
        unanswered = [score for pair, score in scores.items() if pair not in answers]
        lowest_right = quantiles(unanswered, n=3)[0]
        verdicts = {}
        for _ in range(25):
            question = session.trust.question()
            claim = question["pair"], question["guess"], question["forward"]
            verdicts[claim] = scores[claim[0]] >= lowest_right
            session.trust.judge(*claim, verdicts[claim])
        session.trust.set_target(0.9)
        assert session.trust.model is model
        yield session, answers, verdicts


def test_there_is_no_model_before_there_is_a_relation(session):
    with pytest.raises(TrainingError, match="no relation to learn"):
        session.trust.report()
    assert session.trust.curve()["points"] == []


def test_the_audit_counts_its_verdicts_and_sets_the_threshold(reviewed):
    session, answers, verdicts = reviewed
    report = session.trust.report()
    assert (report["all"]["n_checked"], report["all"]["n_right"]) == (25, sum(verdicts.values()))
    assert not {pair for pair, *_ in verdicts} & answers.keys()
    assert report["threshold"] > session.trust.model.threshold
    assert 0 < (report["sure"] or report["likely"])["n_facts"] < report["n_facts"]


def test_the_curve_ends_with_all_answers_and_higher_than_it_began(reviewed):
    points = reviewed[0].trust.curve()["points"]
    assert points[-1]["answers"] == 50
    assert points[0]["f1"] < points[-1]["f1"] <= 1


def test_the_facts_have_what_was_accepted_and_lack_what_was_rejected(reviewed):
    session, answers, verdicts = reviewed
    with session.exports.write("facts.csv").open(encoding="utf-8-sig") as file:
        facts = {(row["head"], row["relation"], row["tail"]) for row in csv.DictReader(file)}
    accepted = {triple(pair, *answer) for pair, answer in answers.items() if answer[0]}
    accepted |= {triple(*claim) for claim, is_right in verdicts.items() if is_right}
    wrong = {triple(*claim) for claim, is_right in verdicts.items() if not is_right}
    unrelated = [{*triple(pair, *a)[::2]} for pair, a in answers.items() if a[0] is None]
    assert accepted and wrong and unrelated
    assert accepted <= facts
    assert not wrong & facts
    assert not [fact for fact in facts if {*fact[::2]} in unrelated]


def test_train_makes_the_same_pipeline_from_the_exported_answers(reviewed):
    session = reviewed[0]
    exported = spacy.load(session.exports.write("pipeline"))
    with chdir(session.exports.write("answers.jsonl").parent):
        result = CliRunner().invoke(app, shlex.split(session.exports.command())[3:])
        assert result.exit_code == 0, result.output
        trained = spacy.load("model")

    def found(nlp):
        docs = nlp.pipe(doc_of(nlp, {"text": d["text"], "spans": d["spans"]}) for d in GOLD)
        return [(r.head.text, r.label, r.tail.text, r.score) for d in docs for r in d._.relations]

    threshold, predictions = session.trust.report()["threshold"], session.trust.model.predictions
    assert found(trained) == found(exported)
    audited = sorted(each.score for each in predictions if each.score >= threshold)
    assert sorted(each[-1] for each in found(exported)) == pytest.approx(audited, abs=1e-4)
    assert 0 < len(audited) < len(predictions)


@pytest.fixture(scope="module")
def wheel_path(reviewed):
    return reviewed[0].exports.write("wheel")


def test_each_wheel_has_a_higher_version_than_the_last(reviewed, wheel_path):
    version = Version(wheel_path.name.split("-")[1])
    with zipfile.ZipFile(wheel_path) as wheel:
        metadata = wheel.read(f"en_relations-{version}.dist-info/METADATA").decode()
    assert f"Version: {version}\n" in metadata
    assert Version("0.1.0") < version
    assert reviewed[0]._workspace.store.value("setting", "wheel") == version.micro
    for last in (version.micro, 2 * version.micro):  # the second: the clock was set back
        assert next_build(last) > last


def test_pip_installs_a_wheel_and_upgrades_it_to_the_next(reviewed, wheel_path, tmp_path):
    """The environment is new, but reads the libraries of this one, so that nothing is fetched."""
    venv.create(tmp_path)
    (site,) = tmp_path.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(f"import site; site.addsitedir({get_path('purelib')!r})")
    python, wheels = tmp_path / "bin" / "python", wheel_path.parent
    install = [python, "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
    subprocess.run([*install, wheel_path], check=True)
    newer = reviewed[0].exports.write("wheel").name.split("-")[1]
    subprocess.run([*install, "--upgrade", "--find-links", wheels, "en_relations"], check=True)
    code = (
        "import spacy; nlp = spacy.load('en_relations'); print(nlp.meta['version'], nlp.pipe_names)"
    )
    printed = subprocess.run(
        [python, "-c", code], capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith(f"{newer} [") and "label_propagation_rel" in printed


def test_the_wheel_holds_the_pipeline_and_none_of_the_text(wheel_path):
    with zipfile.ZipFile(wheel_path) as wheel:
        assert any(name.endswith("label_propagation_rel/arrays.npz") for name in wheel.namelist())
        content = b"".join(map(wheel.read, wheel.namelist()))
    names = {d["text"][s["start"] : s["end"]] for d in GOLD for s in d["spans"]}
    words = {word for name in names for word in name.split() if len(word) > 7}
    assert len(words) > 30
    leaked = {word for word in words if word.encode() in content}
    assert leaked <= set(spacy.blank("en").vocab.strings)


def test_the_threshold_outlasts_a_model_whose_audit_has_only_begun(reviewed):
    """This comes last, since it changes the review that the tests share."""
    session = reviewed[0]
    before = session.trust.report()
    session._workspace.write({("verdict", pair): None for pair, *_ in reviewed[2]})
    question = session.teach.question()
    session.teach.answer(question["pair"], None, version=question["version"])
    after = session.trust.report()
    assert (after["sure"], after["likely"]) == (None, None)
    assert after["threshold"] == after["kept"]["threshold"] == before["threshold"]
    exported = spacy.load(session.exports.write("pipeline")).get_pipe("label_propagation_rel")
    assert exported.threshold == before["threshold"] > session.trust.model.threshold
