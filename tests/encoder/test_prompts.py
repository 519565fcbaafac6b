import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_relx.encoder.prompts import window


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
