import pickle

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from thinc.api import Adam

from spacy_relx import RelxError
from spacy_relx.corpus import parsing, running
from spacy_relx.corpus.fingerprint import parse_fingerprint
from spacy_relx.corpus.parsing import Resources, process
from spacy_relx.corpus.spilling import held_lightly
from spacy_relx.doc.token_vectors import get_token_vectors, set_token_vectors, to_codes
from spacy_relx.pipeline.cleaner import around_base
from spacy_relx.util.workers import Workers

SENTENCE = "Mira Voss joined Quillon Labs."
TEXTS = [SENTENCE, "", " ", f"# News\n\n- {SENTENCE}[1]\n- Oren Hale left", f"{SENTENCE} " * 30]


def parsed(nlp, resources, texts=TEXTS):
    stages = around_base([pipe for _, pipe in nlp.pipeline])
    return list(process(nlp, stages, map(nlp.make_doc, texts), resources))


def contents(docs):
    return [(doc.to_array(["TAG", "HEAD"]).tolist(), doc.tensor.tolist()) for doc in docs]


def test_rounding_is_slight_and_happens_once(blank):
    values, doc = np.linspace(-30, 30, 100_001)[None], blank("word")
    set_token_vectors(doc, codes := to_codes(values))
    assert np.allclose(get_token_vectors(doc), values, rtol=0.023, atol=0.006)
    assert (to_codes(get_token_vectors(doc)) == codes).all() and len(np.unique(codes)) > 250


def test_a_tok2vec_gives_no_token_vectors(base):
    assert (doc := base(SENTENCE)).tensor.size and get_token_vectors(doc) is None


@pytest.mark.parametrize("all_layers", [False, True])
def test_a_vector_is_the_mean_of_the_pieces_in_two_layers(tiny_path, all_layers):
    key = "components.transformer.all_layer_outputs"
    plain = spacy.load(tiny_path, config={key: True})(SENTENCE)
    layers = plain._.trf_data.all_outputs[2:]
    means = [np.hstack([layer[token.i].data.mean(0) for layer in layers]) for token in plain]
    nlp = spacy.load(tiny_path, config={key: all_layers})
    nlp.add_pipe("token_vectors", after="transformer", config={"quantize": False})
    doc = next(nlp.pipe(TEXTS))
    assert np.allclose(get_token_vectors(doc), means, rtol=0.023, atol=0.006)
    assert doc.to_json() == plain.to_json()
    assert doc._.trf_data.num_outputs == (4 if all_layers else 2)


def test_eight_bits_come_close_and_follow_the_weights_that_are_loaded(tiny_path):
    exact, rounded = spacy.load(tiny_path), spacy.load(tiny_path)
    exact.add_pipe("token_vectors", after="transformer", config={"quantize": False})
    rounded.add_pipe("token_vectors", after="transformer")
    for _ in range(2):
        expected, found = (get_token_vectors(nlp(TEXTS[-1])) for nlp in (exact, rounded))
        assert 0 < abs(found - expected).mean() < 0.02
        for weights in exact.get_pipe("transformer").model.get_ref("transformer").shims:
            list(weights._model.parameters())[-1].data += 1
        rounded.get_pipe("transformer").from_bytes(exact.get_pipe("transformer").to_bytes())


def test_vectors_are_the_same_from_workers_and_from_the_cache(tiny, monkeypatch, tmp_path):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    monkeypatch.setattr(running.by_length, "__defaults__", (40,))
    plain = contents(parsed(tiny, Resources()))
    assert contents(map(tiny, TEXTS)) == plain
    assert contents(parsed(tiny, Resources(True), TEXTS[:1])) == plain[:1]
    assert contents(parsed(tiny, Resources(True, Workers(2)))) == plain
    monkeypatch.setattr(parsing, "_annotate", None)
    assert contents(docs := held_lightly(parsed(tiny, Resources(True)))) == plain
    assert all(get_token_vectors(doc).shape == (len(doc), 32) for doc in docs)
    assert contents(parsed(tiny, Resources(True), TEXTS[:1])) == plain[:1]


def test_the_fingerprint_follows_the_weights_and_outlasts_saving(tiny, tmp_path):
    def of(nlp):
        return parse_fingerprint(nlp, [pipe for _, pipe in nlp.pipeline[2:6]])

    before = of(tiny)
    tiny(SENTENCE)
    tiny.to_disk(tmp_path)
    assert of(spacy.load(tmp_path)) == of(tiny) == before
    network = tiny.get_pipe("transformer").model.get_ref("transformer").shims[0]._model
    list(network.parameters())[-1].data[0] += 1
    assert of(tiny) != before


def test_vectors_follow_the_words_through_layout_and_retokenizing(tiny):
    plain, doc = get_token_vectors(tiny(SENTENCE)), tiny("- Mira Voss\njoined Quillon Labs[1].")
    rows = [token.i for token in doc if token.norm_ not in ("<hidden>", "<break>")]
    assert (get_token_vectors(doc)[rows] == plain).all()
    doc = tiny(SENTENCE)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert (get_token_vectors(doc) == plain[1:]).all()
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["join", "ed"], [(doc[1], 0)] * 2)
    assert (get_token_vectors(doc)[[0, 3, 4, 5]] == plain[[1, 3, 4, 5]]).all()
    assert len(get_token_vectors(doc)) == len(doc)


def test_a_doc_is_saved_without_the_output_of_the_transformer(tiny):
    doc = tiny(TEXTS[-1])
    assert doc._.trf_data is None
    assert (get_token_vectors(Doc(tiny.vocab).from_bytes(doc.to_bytes())) == doc.tensor).all()
    docs = DocBin(docs=[doc], store_user_data=True)
    assert len(docs.to_bytes()) < 2000
    assert get_token_vectors(next(docs.get_docs(tiny.vocab))) is None


def test_the_pipeline_can_be_sent_to_other_processes(tiny):
    expected = contents(map(tiny, TEXTS))
    assert contents(map(pickle.loads(pickle.dumps(tiny)), TEXTS)) == expected
    assert contents(tiny.pipe(TEXTS, n_process=2, batch_size=1)) == expected


def test_the_transformer_can_still_be_trained(tiny):
    before, model = get_token_vectors(tiny(SENTENCE)), tiny.get_pipe("transformer").model
    output, backward = model.begin_update([tiny.make_doc(SENTENCE)])
    backward(output.all_outputs)
    model.finish_update(Adam(0.1))
    assert (get_token_vectors(tiny(SENTENCE)) != before).any()


def test_a_misplaced_component_is_refused(tiny_path, blank):
    with pytest.raises(RelxError, match="directly after"):
        blank.add_pipe("token_vectors")
    nlp = spacy.load(tiny_path)
    nlp.add_pipe("merge_entities")
    nlp.add_pipe("token_vectors")
    with pytest.raises(RelxError, match="directly after"):
        nlp(SENTENCE)
