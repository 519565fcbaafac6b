from hypothesis import given
from hypothesis import strategies as st

from spacy_relx.corpus.sampling import Sample
from spacy_relx.formats.record import Record

TEXTS = [f"This is text {number}." for number in range(60)]


def sample_of(texts, max_characters):
    return Sample.of((Record({"text": text}) for text in texts), max_characters)


@given(st.permutations(TEXTS), st.integers(200, 1200))
def test_a_sample_is_bounded_and_does_not_depend_on_the_order(texts, limit):
    sample = sample_of(texts, limit)
    kept = [record.text for record in sample.records]
    assert kept == [record.text for record in sample_of(TEXTS, limit).records]
    size, whole = sum(map(len, kept)), sum(map(len, TEXTS))
    assert min(limit - len(TEXTS[-1]), whole) <= size <= limit
    assert (sample.n_documents, round(sample.share * whole)) == (len(TEXTS), size)


def test_a_long_document_is_sampled_in_pieces():
    sample = sample_of(["\n\n".join(TEXTS)], 500)
    assert len(sample.records) >= 10 and 0.3 < sample.share < 0.5
