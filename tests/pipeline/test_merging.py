"""spaCy's components that merge tokens, anywhere in a pipeline."""

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.doc.storage import full_name
from tests.helpers import SAMPLE, doc_of, unlabeled

TEXTS = ["Janet Cole founded Norvik Systems.", "Halden Bank acquired Corvane Labs last year."]
FACTS = [
    {("Janet Cole", "founded", "Norvik Systems")},
    {("Halden Bank", "acquired", "Corvane Labs")},
]


def facts(doc):
    return {(full_name(r.head), r.label, full_name(r.tail)) for r in doc._.relations}


@pytest.fixture(scope="module")
def own_model(model_path):
    """Merging adds to the word vectors, so the shared model is not used."""
    return spacy.load(model_path)


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
@pytest.mark.parametrize(
    "after",
    ["ner", "text_restorer", "mention_linker", "relation_candidates", "label_propagation_rel"],
)
def test_a_model_runs_with_merged_tokens_and_its_docs_can_be_kept(own_model, merger, after):
    nlp = own_model
    nlp.add_pipe(merger, after=after)
    try:
        marked = doc_of(nlp, unlabeled("[Janet Cole|PERSON] founded [Norvik Systems|ORG]."))
        docs = [*map(nlp, TEXTS), nlp(marked)]
    finally:
        nlp.remove_pipe(merger)
    for doc, expected in zip(docs, [*FACTS, FACTS[0]], strict=True):
        [binned] = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
        for each in (doc, doc.copy(), Doc(nlp.vocab).from_bytes(doc.to_bytes()), binned):
            [(head, label, tail)] = expected
            assert " " in each[0].text
            assert facts(each) == expected
            assert [span.text for span in each._.relx_candidates[0]] == [head, tail]
            assert label in spacy_relx.render(each)


def test_merged_docs_come_back_from_other_processes(own_model):
    own_model.add_pipe("merge_entities")
    try:
        assert list(map(facts, own_model.pipe(TEXTS, n_process=2, batch_size=1))) == FACTS
    finally:
        own_model.remove_pipe("merge_entities")


def test_training_with_merged_tokens_keeps_no_names_and_refuses_other_vectors(own_model):
    nlp = own_model
    nlp.add_pipe("merge_noun_chunks", before="mention_linker")
    n_keys = nlp.vocab.vectors.n_keys
    spacy_relx.fit(nlp, SAMPLE / "train.jsonl")
    assert nlp.vocab.vectors.n_keys == n_keys
    assert "Harlan Freight Group" not in list(nlp.vocab.strings)
    assert [facts(nlp(text)) for text in TEXTS] == FACTS
    nlp.vocab.vectors.data[0] += 0.1
    with pytest.raises(RelxError, match="other features"):
        nlp(TEXTS[0])
