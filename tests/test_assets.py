import pytest

import spacy_relx
from benchmarks import assets, corpora
from tests.helpers import add_pipes


def test_a_missing_or_altered_corpus_stops_the_benchmarks(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "DATA", tmp_path)
    (tmp_path / "conll04").mkdir()
    (tmp_path / "conll04" / "conll04_dev.json").write_text("[]")
    with pytest.raises(
        SystemExit, match=r"train\.json is missing; .*dev\.json has the wrong checksum"
    ):
        assets.verify()


@pytest.mark.parametrize(
    ("corpus", "sentences", "least"), [("LLL", 65, 0.5), ("AIMed", 1554, 0.45)]
)
def test_the_protein_how_to_on_the_real_corpora(nlp, corpus, sentences, least):
    if not corpora.locate(f"lll/{corpus}-train.xml").is_file():
        pytest.skip("The corpus is not here: see docs/benchmarks.md")
    train, test = (corpora.interactions(corpus, split) for split in ("train", "test"))
    assert len(train) == sentences
    add_pipes(nlp, "label_propagation_rel")
    nlp.get_pipe("relation_candidates").set_schema({"interacts": {"symmetric": True}})
    with pytest.warns(spacy_relx.RelxWarning, match="finds under 50% of the labeled mentions"):
        spacy_relx.fit(nlp, train)
    assert spacy_relx.evaluate(nlp, test, mentions=["given"])["given"]["micro"]["f1"] > least
