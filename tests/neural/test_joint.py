"""`joint_rel_tagger`: its tag schemes, its gradients, and the component."""

from itertools import product

import numpy as np
import pytest
import spacy
import srsly
from spacy.cli.train import train as spacy_train
from spacy.training import Example
from spacy.util import fix_random_seed

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.config.components import CONFIGS, JOINT
from spacy_relx.doc.candidates import Pairs, get_candidates
from spacy_relx.learn import bilou
from spacy_relx.neural import schemes
from spacy_relx.neural.joint import loss_targets
from spacy_relx.pipeline.joint import OVERLAPPING, UNTAGGABLE
from tests.helpers import about_people, doc_of, found_in, record, triples, unlabeled
from tests.neural.helpers import TEXTS, TOY, answers, gold, is_right, run, scores, with_names

HEADS = {
    "pointer": {"@architectures": "spacy_relx.Pointer.v1", "width": 12},
    "roles": {"@architectures": "spacy_relx.RoleTagger.v1", "width": 24, "role_weight": 2.0},
}
WORDS = {"attrs": ["NORM", "SHAPE"], "rows": [300, 20], "width": 8}
TRAINING = {"epochs": 15, "batch_size": 6, "learn_rate": 0.03, "dropout": 0.0}
FOUNDED = {("Mira Voss", "founded", "Quillon Labs")}
NESTED = {
    "text": "Voss Bank",
    "spans": [{"start": 0, "end": 4, "label": "PERSON"}, {"start": 0, "end": 9, "label": "ORG"}],
}


def add_tagger(nlp, head="pointer", tok2vec=WORDS, **training):
    model = {"tok2vec": tok2vec, "encoder": {"width": 12}, "head": HEADS[head]}
    return nlp.add_pipe(JOINT, config={"model": model, "training": TRAINING | training})


def initialized(head, records):
    """The tagger, and its Examples."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    tagger = add_tagger(nlp, head)
    examples = [Example(nlp.make_doc(data["text"]), doc_of(nlp, data)) for data in records]
    tagger.initialize(lambda: examples)
    return tagger, examples


def mentions(doc):
    return [(span.text, span.label_) for span in get_candidates(doc).mentions]


@pytest.fixture(scope="module", params=HEADS)
def saved(request, tmp_path_factory):
    """Alone in a blank pipeline."""
    nlp = spacy.blank("en")
    add_tagger(nlp, request.param, epochs=30)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spacy_relx.neural.training_loop.MIN_UPDATES", 1)
        spacy_relx.fit(nlp, [*TOY, record("It rained then.")])
    assert is_right(nlp)
    nlp.to_disk(path := tmp_path_factory.mktemp(request.param))
    return path


@pytest.fixture
def nlp(saved):
    return spacy.load(saved)


def test_spans_become_tags_and_come_back():
    bounds, kinds = np.array([[0, 1], [1, 4], [5, 7], [7, 9]]), np.array([1, 0, 1, 1])
    tags = bilou.to_tags(bounds, kinds, 10)
    assert tags.tolist() == [8, 1, 2, 3, 0, 5, 7, 5, 7, 0]
    assert [each.tolist() for each in schemes.to_spans(tags)] == [bounds.tolist(), kinds.tolist()]


def test_of_overlapping_spans_the_earlier_or_outer_is_kept():
    bounds = np.array([[0, 1], [0, 3], [2, 4], [3, 5]])
    assert schemes.without_overlaps(bounds).tolist() == [False, True, False, True]


def test_the_best_tags_are_those_of_an_exhaustive_search():
    def is_well_formed(tags):
        places, kinds = bilou.positions_of(np.array([0, *tags, 0])), (np.r_[0, tags, 0] - 1) // 4
        is_open = np.isin(places[:-1], (bilou.BEGIN, bilou.INSIDE))
        continues = np.isin(places[1:], (bilou.INSIDE, bilou.END))
        return (is_open == continues).all() and (kinds[:-1] == kinds[1:])[is_open].all()

    every = {n: list(filter(is_well_formed, product(range(9), repeat=n))) for n in (1, 2, 3)}
    lengths = np.array([2, 3, 1, 3, 2] * 6)
    table = np.random.default_rng(0).normal(size=(lengths.sum(), 9))
    expected = [
        max(every[len(rows)], key=lambda tags: rows[range(len(rows)), tags].sum())
        for rows in np.split(table, lengths.cumsum()[:-1])
    ]
    assert schemes.viterbi(table, lengths).tolist() == [tag for own in expected for tag in own]


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ({(0, 0, 1), (3, 1, 2)}, None),
        ({(0, 0, 1), (3, 0, 2)}, None),
        ({(0, 0, 1), (0, 0, 3)}, None),
        ({(0, 0, 1), (1, 1, 2)}, {(0, 0, 1)}),
        ({(0, 0, 3), (2, 0, 1)}, {(0, 0, 1), (2, 0, 1), (2, 0, 3)}),
    ],
    ids=["two relations", "one twice", "a shared head", "two roles", "not the nearest"],
)
def test_relations_become_roles_and_come_back_if_they_can(said, told):
    ends = np.column_stack(np.triu_indices(4, 1))

    def links(relations):
        cells = product(ends.tolist(), (1, -1), (0, 1))
        found = [(pair[::way][0], label, pair[::way][1]) in relations for pair, way, label in cells]
        return np.reshape(found, (-1, 2, 2))

    roles = schemes.to_roles(ends, links(said), 4)
    assert (schemes.to_links(ends, roles, np.diff(ends)[:, 0], 2) == links(told or said)).all()


@pytest.mark.parametrize("head", HEADS)
def test_the_gradients_are_the_numerical_ones(head):
    both = "[Ada|PERSON] founded [Norvik Group|ORG]. Then [Halden|ORG] hired [Tom Keller|PERSON]."
    records = [TOY[0], record(both, "0 founded 1", "3 works_for 2"), record(""), record("No.")]
    tagger, examples = initialized(head, records)
    random, model = np.random.default_rng(0), tagger.model
    parameters = [(node, name) for node in model.walk() for name in node.param_names]
    for node, name in parameters:
        node.set_param(name, random.normal(0, 0.3, node.get_param(name).shape).astype("f"))
    tagger.update(examples)
    marked = tagger._batch(examples)
    for node, name in parameters:
        value, gradient = node.get_param(name), node.get_grad(name)
        # Partly along the gradient, so that the slope stands out from the rounding errors.
        noise = random.normal(size=value.shape)
        way = (gradient / np.linalg.norm(gradient) + noise / np.linalg.norm(noise) / 2).astype("f")
        losses = []
        for step in (0.003, -0.003, 0):
            node.set_param(name, value + step * way)
            losses.append(tagger.get_loss(examples, model.predict(marked))[0])
        slope = (losses[0] - losses[1]) / 0.006
        assert slope == pytest.approx((gradient * way).sum(), rel=0.02), (node.name, name)


@pytest.mark.parametrize("head", HEADS)
def test_what_a_partial_record_leaves_open_is_not_learned(head):
    text = "[Mira|PERSON] founded [Quillon|ORG] near [Norvik|ORG]"
    records = [record(text, "0 founded 1"), record(text, "0 founded 1", partial=True)]
    tagger, examples = initialized(head, records)
    (_, of_mentions), (_, of_head) = loss_targets(tagger.model, tagger._batch(examples))
    assert of_mentions.tolist() == [1, 1, 1, 1, 1, 1, 0, 1, 0, 1]
    expected = [1, 1, 1, 1] if head == "pointer" else [2, 1, 2, 1, 1, 2, 0, 2, 0, 0]
    assert of_head.tolist() == expected


def test_with_only_partial_records_an_unmarked_word_is_no_mention():
    tagger, examples = initialized("pointer", [TOY[0] | {"partial": True}])
    assert loss_targets(tagger.model, tagger._batch(examples))[0][1].all()


@pytest.mark.parametrize("head", HEADS)
def test_batches_with_nothing_to_relate_are_learned_from(head):
    tagger, examples = initialized(head, [TOY[0], record("[Mira|PERSON] slept."), record("")])
    assert tagger.update(examples[1:])[JOINT] > 0
    assert tagger.update(examples[2:])[JOINT] == 0


def test_it_reloads_and_runs_in_two_processes(nlp):
    assert is_right(nlp)
    in_two = list(nlp.pipe(TEXTS, n_process=2, batch_size=5))
    assert answers(in_two) == answers(nlp.pipe(TEXTS))
    assert mentions(in_two[0]) == [("Mira Voss", "PERSON"), ("Quillon Labs", "ORG")]


def test_a_prediction_does_not_depend_on_its_batch(nlp):
    nlp.get_pipe(JOINT).threshold = 1e-30
    texts = ["", *TEXTS[::4], "It rained then.", "\n\n", "Mira Voss founded " * 80, ""]
    together, alone = list(nlp.pipe(texts)), list(map(nlp, texts))
    assert list(map(mentions, together)) == list(map(mentions, alone))
    assert answers(together) == answers(alone)
    assert scores(together) == pytest.approx(scores(alone), abs=1e-4)
    assert [mentions(nlp(text)) for text in ("", "It rained then.", "\n\n")] == [[], [], []]


def test_a_long_doc_is_read_as_its_sentences(nlp):
    doc = nlp(" ".join(TEXTS * 20))
    assert scores([doc]) == pytest.approx(scores(nlp.pipe(TEXTS)) * 20, abs=1e-4)


def test_given_mentions_and_pairs_are_the_only_ones(nlp):
    assert found_in(nlp, "[Mira Voss|PERSON] founded [Quillon Labs|ORG] then.") == FOUNDED
    assert not found_in(nlp, "[Mira Voss|PERSON] founded Quillon Labs then.")
    twice = "[Mira Voss|PERSON] founded [Quillon Labs|ORG] then. " * 2
    (doc,) = run(nlp, [unlabeled(twice, pairs=[[3, 2]])])
    assert [(r.head.start, r.tail.start) for r in doc._.relations] == [(7, 10)]
    odd = [NESTED, unlabeled("[Mira|NEW] slept. It rained on [Quillon|].", pairs=[[1, 0]])]
    assert [len(mentions(doc)) for doc in run(nlp, odd)] == [2, 2]


def test_it_keeps_to_the_threshold_and_to_a_schema_which_is_saved(nlp):
    tagger = nlp.get_pipe(JOINT)
    tagger.threshold = 1
    assert not triples(nlp(TEXTS[0]))
    tagger.threshold = None
    tagger.candidates.set_schema({"founded": {"head": "ORG"}, "works_for": {"head": "PERSON"}})
    tagger.from_bytes(tagger.to_bytes())
    assert list(map(triples, nlp.pipe([TEXTS[0], TEXTS[6]]))) == [set(), gold(TOY[6])]


def test_the_commands_see_its_mentions(nlp, tmp_path):
    assert spacy_relx.extract(nlp, TEXTS, output=tmp_path / "found.jsonl").n_mentions == 36
    wrong = [record("Mira [Voss|PERSON] founded [Quillon Labs|ORG] then.", "0 founded 1")]
    wrong += about_people("{P} read about {F} then.", "0 founded 1", count=1)
    lost = spacy_relx.evaluate(nlp, wrong)["predicted"]["lost"]
    assert lost == {"mention": 1, "candidate": 0, "decision": 1}
    (facts := tmp_path / "kb.csv").write_text("head,relation,tail\nMira Voss,founded,Quillon Labs")
    assert spacy_relx.evaluate_facts(nlp, TEXTS[:1], kb=facts)["area"] == 1
    ranked = nlp.get_pipe(JOINT).all_scores(Pairs.of([nlp(""), nlp(TEXTS[0])]), 0.5)
    assert {(head.text, label, tail.text) for head, label, tail, _ in ranked} == FOUNDED


@pytest.mark.parametrize("head", HEADS)
def test_symmetry_full_names_and_modality(head):
    nlp = spacy.blank("en")
    nlp.add_pipe("mention_linker")
    nlp.add_pipe("relation_candidates").set_schema({"met": {"symmetric": True}})
    add_tagger(nlp, head)
    met = record("[Mira Voss|PERSON] slept. [Voss|PERSON] met [Oren Hale|PERSON].", "2 met 1")
    spacy_relx.fit(nlp, [met])
    (relation,) = nlp(met["text"])._.relations
    assert (relation.head._.relx_entity, relation.tail.text) == ("Mira Voss", "Oren Hale")
    assert relation.symmetric and relation.modality == "unknown"


def test_what_tags_cannot_hold_is_counted():
    add_tagger(nlp := spacy.blank("en"), "roles", epochs=1)
    chain = record("[Mira|PERSON] of [Quillon|ORG] in [Oslo|GPE]", "0 works_for 1", "1 in 2")
    skipped = spacy_relx.fit(nlp, [chain, NESTED | {"relations": []}]).skipped
    assert skipped == {UNTAGGABLE: 1, OVERLAPPING: 1}


def test_it_learns_the_pipelines_mentions_from_rules_alone():
    nlp = with_names()
    nlp.add_pipe("relation_candidates")
    rule = {"label": "founded", "regex": r"(?P<head>\w+ \w+) founded (?P<tail>\w+ \w+)"}
    nlp.add_pipe("relation_ruler").add_patterns([rule])
    add_tagger(nlp)
    spacy_relx.fit(nlp, unlabeled=TEXTS)
    with nlp.select_pipes(enable=JOINT):
        assert triples(doc := nlp(TEXTS[0])) == FOUNDED
        assert len(mentions(doc)) == 2


def test_it_trains_an_encoder_that_it_listens_to():
    nlp = spacy.blank("en")
    cnn = {"width": 16, "depth": 1, "embed_size": 200, "subword_features": False}
    nlp.add_pipe("tok2vec", config={"model": cnn}).initialize(
        lambda: [Example(doc := nlp.make_doc(TEXTS[0]), doc)]
    )
    add_tagger(nlp, tok2vec={"@architectures": "spacy.Tok2VecListener.v1", "width": 16})
    spacy_relx.fit(nlp, TOY)
    assert is_right(nlp)


@pytest.mark.filterwarnings(r"ignore:\[W036\]", "ignore:The pipeline has no vectors")
@pytest.mark.parametrize("name", ["zheng2017_tagging", "katiyar2017_pointer", "joint_transformer"])
def test_a_config_runs_under_both_commands(name, small_base, request, tmp_path):
    model = f"components.{JOINT}.model"
    small = {f"components.{JOINT}.training.{key}": value for key, value in TRAINING.items()}
    small |= {f"{model}.head.width": 16}
    if name == "joint_transformer":
        folder = request.getfixturevalue("small_transformer")
        small |= {f"{model}.tok2vec.name": str(folder), f"{model}.tok2vec.rate": 0.5}
    else:
        small |= {f"{model}.encoder.width": 12, f"{model}.tok2vec.width": 8}
    options = {"base": small_base, "output": tmp_path / "model", "overrides": small}
    nlp = spacy_relx.train(TOY, config=name, **options).nlp
    assert is_right(nlp)
    with pytest.raises(RelxError, match="finds its own"):
        spacy_relx.extract(nlp, TEXTS, output=tmp_path / "found.jsonl", fast=True)
    srsly.write_jsonl(toy := tmp_path / "toy.jsonl", TOY)
    small |= {"paths.base": str(small_base), "paths.train": str(toy), "paths.dev": str(toy)}
    small |= {"training.max_steps": 46, "training.eval_frequency": 45}
    small |= {"training.batcher.size": 6, "training.dropout": 0.0}
    small["training.optimizer.learn_rate"] = TRAINING["learn_rate"]
    spacy_train(CONFIGS / f"{name}.cfg", tmp_path, overrides=small)
    assert is_right(spacy.load(tmp_path / "model-last"))
