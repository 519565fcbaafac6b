import pytest

from spacy_relx.util import cache


def test_the_cache_is_bounded_and_drops_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 100_000)
    keys = [bytes([number]) for number in range(60)]
    with cache.open_cache(lasting=True) as store:
        for key in keys:
            store.put({key: key * 5000})
    with cache.open_cache(lasting=True) as store:
        kept = store.get(keys)
    assert 10 < len(kept) <= 20
    assert kept == {key: key * 5000 for key in keys[-len(kept) :]}


def test_an_interrupted_run_computes_only_what_is_left():
    batches = []

    def upper(words):
        batches.append(words)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return [word.upper().encode() for word in words]

    items = {cache.digest(word): word for word in "abcab"}
    with cache.open_cache(lasting=False) as store:
        with pytest.raises(KeyboardInterrupt):
            cache.get_or_compute(store, items, upper, batch_size=2)
        values = cache.get_or_compute(store, items, upper, batch_size=2)
    assert batches == [["a", "b"], ["c"], ["c"]]
    assert [values[key] for key in items] == [b"A", b"B", b"C"]
    assert cache.get_or_compute(None, items, upper) == values


def test_a_digest_tells_apart_inputs_that_join_to_the_same_text():
    inputs = [(b"ab", b"c"), (b"a", b"bc"), (b"abc",), ("1",), (1,), ("\ud800",), ()]
    assert len({cache.digest(*parts) for parts in inputs}) == len(inputs)
