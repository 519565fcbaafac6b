"""The shipped networks, under `relx train` and `spacy train`."""

import shutil
import sys

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

import spacy_relx
from spacy_relx import RelxError
from tests.helpers import about_people, doc_of, record, unlabeled
from tests.neural.helpers import (
    MILLER,
    MODEL,
    NAMES,
    TEXTS,
    TOY,
    TRANSFORMER,
    WIDTH,
    answers,
    gold,
    is_right,
    run,
    scores,
)

pytestmark = pytest.mark.filterwarnings(r"ignore:\[W036\]", "ignore:The pipeline has no vectors")

BAGS = ["zeng2015_pcnn", "lin2016_attention", "jiang2016_mimlcnn"]
FACTS = sorted(fact for data in TOY[:3] + TOY[9:12] for fact in gold(data))
ODD = [
    unlabeled("[Mira|PERSON] slept. It rained on [Quillon|ORG].", pairs=[[1, 0]]),
    unlabeled("[Mira|PERSON] " + "and so on " * 150 + "[Quillon|ORG]", pairs=[[0, 1]]),
    unlabeled(f"[Mira|PERSON] {'x' * 90} \n [{'x' * 90}|ORG]", pairs=[[0, 1]]),
    {
        "text": "Voss Bank",
        "spans": [
            {"start": 0, "end": 4, "label": "PERSON"},
            {"start": 0, "end": 9, "label": "ORG"},
        ],
    },
    {"text": ""},
    {"text": "It rained."},
]


def write_facts(path):
    path.write_text("\n".join(map(",".join, [("head", "relation", "tail"), *FACTS])))
    return path


@pytest.mark.timeout(120)
@pytest.mark.parametrize("config", NAMES)
def test_a_network_overfits_reloads_and_ignores_its_batch(train, tmp_path, config):
    trained = train(config).nlp
    assert is_right(trained)
    nlp = spacy.load(tmp_path / "model")
    in_two = list(nlp.pipe(TEXTS, n_process=2, batch_size=5))
    assert answers(in_two) == answers(trained.pipe(TEXTS))
    assert scores(in_two) == pytest.approx(scores(trained.pipe(TEXTS)), abs=1e-4)
    nlp.get_pipe("neural_rel").threshold = 1e-30
    records = [*TOY[::4], *ODD]
    together, alone = run(nlp, records), [run(nlp, [data])[0] for data in records]
    assert all(answers(together)[:-2]) and answers(together)[-2:] == [[], []]
    assert scores(together) == pytest.approx(scores(alone), abs=1e-4)


@pytest.mark.parametrize("config", NAMES)
def test_a_network_learns_under_spacy_train(by_spacy, config):
    nlp = by_spacy(config)
    assert nlp.meta["performance"]["rel_micro_f"] == 1
    assert is_right(nlp)
    assert ("torch" in nlp.meta.get("requirements", ())) == (config == TRANSFORMER)


def test_spacy_train_takes_a_docbin_and_a_schema(by_spacy, blank, tmp_path):
    docs = (doc_of(blank, data) for data in TOY)
    DocBin(store_user_data=True, docs=docs).to_disk(path := tmp_path / "toy.spacy")
    schema = {"founded": {"head": ["PERSON"]}, "works_for": {"head": ["PERSON"]}}
    srsly.write_json(tmp_path / "schema.json", schema)
    nlp = by_spacy("syntax_cnn", train=path, dev=path, schema=tmp_path / "schema.json")
    assert is_right(nlp)
    assert list(nlp.get_pipe("relation_candidates").schema) == list(schema)


@pytest.mark.parametrize("train_on", ["given", "predicted"])
def test_spacys_own_reader_with_annotating_pipes(by_spacy, blank, tmp_path, train_on):
    docs = (doc_of(blank, data) for data in TOY)
    DocBin(store_user_data=True, docs=docs).to_disk(path := tmp_path / "toy.spacy")
    reader = {"@readers": "spacy.Corpus.v1", "path": str(path), "gold_preproc": False}
    pipes = ["tok2vec", "tagger", "parser", "ner", "relation_candidates"]
    overrides = {
        "corpora.train": reader,
        "training.annotating_components": pipes,
        "components.neural_rel.train_on": train_on,
    }
    nlp = by_spacy("syntax_cnn", overrides)
    assert is_right(nlp)
    with nlp.select_pipes(disable="tagger"), pytest.raises(RelxError, match="trained with TAG"):
        nlp(TEXTS[0])


def test_bags_from_known_facts(train, by_spacy, tmp_path):
    texts = [*TEXTS[:3], *TEXTS[9:12], "Mira Voss read about Quillon Labs then."]
    texts += ["Nina Park read about Norvik Group then.", "Ada Brandt read about Halden Bank then."]
    srsly.write_jsonl(text := tmp_path / "text.jsonl", [{"text": each} for each in texts])
    kb = write_facts(tmp_path / "kb.csv")
    for nlp in (
        *(train(config, None, unlabeled=text, kb=kb).nlp for config in BAGS),
        by_spacy("lin2016_attention", train=None, unlabeled=text, kb=kb),
    ):
        assert answers([nlp(TEXTS[1])]) == [list(gold(TOY[1]))]
        assert spacy_relx.evaluate_facts(nlp, text, kb=kb)["area"] > 0.9


@pytest.mark.parametrize("config", ["syntax_cnn", MILLER])
def test_a_saved_config_trains_again_and_keeps_the_base(train, small_base, tmp_path, config):
    first = train(config).nlp
    saved = shutil.copy(tmp_path / "model" / "config.cfg", tmp_path)
    again = spacy_relx.train(TOY, config=saved, base=small_base, output=tmp_path / "again").nlp
    assert scores(again.pipe(TEXTS)) == pytest.approx(scores(first.pipe(TEXTS)))
    assert again(TEXTS[0])[0].tag_ == "NNP"


def test_a_joint_model_learns_new_types_when_it_is_fitted_again(train):
    nlp = train(MILLER).nlp
    renamed = [{**d, "spans": [{**s, "label": s["label"][:3]} for s in d["spans"]]} for d in TOY]
    spacy_relx.fit(nlp, renamed)
    assert [span.label_ for span in nlp(TEXTS[0]).ents] == ["PER", "ORG"]
    assert is_right(nlp)


def test_a_failed_joint_fit_leaves_all_pipes_as_they_were(small, small_base, monkeypatch):
    nlp = spacy_relx.build(MILLER, base=small_base, overrides=small(MILLER))
    before = nlp.to_bytes(exclude=["vocab"])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("spacy_relx.pipeline.neural.NeuralRelations.dev_score", lambda *_: 1 / 0)
        spacy_relx.fit(nlp, TOY, dev=TOY)
    assert nlp.to_bytes(exclude=["vocab"]) == before
    spacy_relx.fit(nlp, TOY)
    assert is_right(nlp)


def test_a_listener_is_refused_behind_another_encoder(train, small_base, tmp_path):
    trained, other = train(MILLER).nlp, spacy.load(small_base)
    for name in ("relation_candidates", "neural_rel"):
        other.add_pipe(name, source=trained)
    other.to_disk(tmp_path / "moved")
    for nlp in (other, spacy.load(tmp_path / "moved")):
        with pytest.raises(RelxError, match="another tok2vec"):
            nlp(TEXTS[0])


def test_a_listener_serves_docs_that_have_lost_their_vectors(train):
    nlp = train(MILLER).nlp
    docs = list(nlp.pipe(TEXTS, disable=["neural_rel"]))
    for doc in docs:
        doc.tensor = doc.tensor[:0]
    assert answers(nlp.get_pipe("neural_rel").pipe(docs)) == answers(nlp.pipe(TEXTS))


def test_a_listener_trains_through_batches_with_no_pairs(train):
    overrides = {"components.neural_rel.training.batch_size": 2}
    nlp = train(MILLER, [*TOY, *about_people("{P} slept.", count=18)], overrides).nlp
    assert answers([nlp(TEXTS[0])]) == [list(gold(TOY[0]))]


def test_a_saved_transformer_needs_no_pickle_and_no_source(train, small_transformer, tmp_path):
    source = shutil.copytree(small_transformer, tmp_path / "source")
    train(TRANSFORMER, overrides={f"{MODEL}.tokens.name": str(source)})
    shutil.rmtree(source)
    nlp = spacy.load(tmp_path / "model")
    assert is_right(nlp)
    assert {"torch", "transformers"} <= set(nlp.meta["requirements"])
    saved = {path.name for path in (tmp_path / "model" / "neural_rel").iterdir()}
    assert saved == {"state.json", "arrays.npz", "weights.msgpack"}


def test_a_missing_transformer_library_is_named_before_any_work(small_base, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RelxError, match=r'pip install "spacy-relx\[transformers\]"'):
        spacy_relx.train([record("")], config=TRANSFORMER, base=small_base, output=tmp_path)


def test_a_student_learns_from_its_teacher_who_is_not_saved(train, tmp_path):
    report = train("syntax_cnn", TOY[::3], unlabeled=TEXTS, distill=True).report
    assert report.sources["teacher"]["founded"] == 6
    nlp = spacy.load(tmp_path / "model")
    assert nlp.pipe_names[-3:] == ["relation_candidates", "neural_rel", "relation_qualifier"]
    assert is_right(nlp)
    assert nlp.get_pipe_config("neural_rel")["teacher"] is None


def test_overrides_can_name_another_architecture(train):
    encoder = {f"{MODEL}.encoder.@architectures": "spacy_relx.BiLSTM.v1"}
    nlp = train("syntax_cnn", overrides=encoder).nlp
    assert "lstm" in {node.name for node in nlp.get_pipe("neural_rel").model.walk()}


@pytest.mark.parametrize(
    ("config", "setting", "value", "message"),
    [
        ("bilstm", "model.encoder.@architectures", "typo.v1", "typo.v1"),
        ("bilstm", "model.encoder.windows", [3], "windows"),
        ("bilstm", "model.encoder.width", 0, "`width` must be greater than or equal to 1"),
        ("bilstm", "model.tokens.tok2vec.attrs", ["TYPO"], "no attribute 'TYPO'"),
        ("bilstm", "training.epochs", 0, "epochs` must be greater than or equal to 1"),
        ("bilstm", "training.typo", 0, "typo"),
        (MILLER, "model.tokens.tok2vec.width", 5, f"the width {WIDTH}"),
        (MILLER, "train_on", "predicted", "a recognizer that is trained already"),
    ],
)
def test_senseless_settings_are_refused(train, config, setting, value, message):
    with pytest.raises(RelxError, match=message):
        train(config, overrides={f"components.neural_rel.{setting}": value})


def test_compare_takes_a_network_but_none_that_would_change_the_base(small, small_base, tmp_path):
    options = {"output": tmp_path, "base": small_base, "shares": [1]}
    options |= {"test": [{**data, "text": data["text"] + " "} for data in TOY]}
    result = spacy_relx.compare(TOY, configs=["bilstm"], overrides=small("bilstm"), **options)
    assert [each.f1 for each in result.runs] == [1]
    with pytest.raises(RelxError, match="can neither train its encoder"):
        spacy_relx.compare(TOY, configs=[MILLER], overrides=small(MILLER), **options)


def test_the_commands_that_need_features_refuse_a_network(train, tmp_path):
    output = tmp_path / "questions.jsonl"
    for refused in (
        lambda: spacy_relx.ReviewSession(TEXTS, project=tmp_path / "review", config="bilstm"),
        lambda: spacy_relx.check(TOY, config="bilstm"),
        lambda: spacy_relx.suggest(TEXTS, n=1, output=output, config="bilstm"),
        lambda: spacy_relx.suggest(TEXTS, n=1, output=output, model=train("simple_nn").nlp),
    ):
        with pytest.raises(RelxError, match="network"):
            refused()
