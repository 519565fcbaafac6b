import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_relx.encoder.prompts import window
from spacy_relx.util import cache


@given(
    st.lists(st.integers(0, 99), min_size=4, max_size=4, unique=True).map(sorted),
    st.integers(4, 60),
)
def test_a_window_is_round_the_pair_and_never_through_it(edges, width):
    tokens = np.arange(100)
    first, second = ((tokens >= start) & (tokens <= end) for start, end in (edges[:2], edges[2:]))
    kept = window(first, second, width)
    assert kept.sum() == width
    assert kept[edges].all()
    if (first | second).sum() <= width:
        assert kept[first | second].all()
    if edges[3] - edges[0] < width:
        assert kept[edges[0] : edges[3]].all()
        assert np.ptp(np.flatnonzero(kept)) == width - 1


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
