"""What syntax alone says of a pair: whether it may be related, which way, and in what words."""

import numpy as np

from .batch import PairBatch, is_one_of
from .paths import first_conjuncts

HEAD, TAIL, GAP = "X", "Y", "…"
MAX_QUOTED_GAP = 3
MAX_PHRASE_WORDS = 5
_ROLES = (("nsubj", "csubj", "sb"), ("poss", "nmod:poss"), ("dobj", "obj", "attr", "oa"))


def may_be_related(batch: PairBatch, max_path_length: int, is_parsed: bool) -> np.ndarray:
    """Whether the arguments are linked closely, and not through another mention or as a list."""
    start, end = batch.gap
    if not is_parsed:
        return (end - start <= 2 * max_path_length) & (np.ptp(batch.pairs.ends, axis=1) == 1)
    paths = batch.paths
    lists = first_conjuncts(batch.heads, batch.has("DEP", "conj"))[batch.roots]
    passed = batch.on_path.where(batch.in_mention[batch.on_path.tokens] != 0)
    return (
        (paths.top >= 0)
        & (paths.length <= max_path_length)
        & (lists[:, 0] != lists[:, 1])
        & (passed.count(len(batch)) == 0)
    )


def second_is_head(batch: PairBatch, is_value: np.ndarray, is_parsed: bool) -> np.ndarray:
    """The head dominates the tail, or has the more prominent role; it is no date or amount."""
    prominence = np.zeros((len(batch), 2))
    if is_parsed:
        paths, climbs = batch.paths, batch.paths.climbs
        rank = np.zeros(len(batch.deps))
        for level, labels in enumerate(_ROLES):
            rank[is_one_of(batch.deps, labels)] = len(_ROLES) - level
        prominence[:] = len(_ROLES) + 1
        first_arc = np.cumsum(paths.length) - paths.length
        for side, has_arcs in enumerate((climbs > 0, climbs < paths.length)):
            at_top = (first_arc + climbs - 1 + side)[has_arcs]
            prominence[has_arcs, side] = rank[paths.child[at_top]]
    prominence -= 10 * is_value
    return prominence[:, 1] > prominence[:, 0]


def phrases(batch: PairBatch, is_parsed: bool) -> list[str]:
    """Each pair's wording, such as "X president of Y": the words on its path, in text order."""
    slots = batch.on_path if is_parsed else batch.between
    slots = slots.where((batch["IS_SPACE"] | batch["IS_PUNCT"])[slots.tokens] == 0)
    edges = np.searchsorted(slots.rows, np.arange(len(batch) + 1))
    is_plain = (batch["IS_STOP"] | batch["IS_PUNCT"]).astype(bool) & (batch.in_mention == 0)
    is_possessive = np.append(batch.has("TAG", "POS"), False)
    results = []
    for row, (start, end) in enumerate(zip(*batch.gap, strict=True)):
        tokens = slots.tokens[edges[row] : edges[row + 1]].tolist()
        if is_parsed:
            tokens += _markers(batch, batch.roots[row], is_possessive)
        if not tokens and end - start <= MAX_QUOTED_GAP and is_plain[start:end].all():
            tokens = list(range(start, end))
        words = {token: _word(batch, token) for token in tokens[:MAX_PHRASE_WORDS]}
        if not tokens and end > start:
            words[start] = GAP
        words |= {batch.starts[row, 0]: HEAD, batch.starts[row, 1] + 0.5: TAIL}
        results.append(" ".join(word for _, word in sorted(words.items())).replace(" ,", ",").replace(" 's", "'s"))
    return results


def _markers(batch: PairBatch, roots: np.ndarray, is_possessive: np.ndarray) -> list[int]:
    """The small words that the path skips but a reader needs: the "by" of an agent, and "'s"."""
    written_heads = roots + batch["HEAD"][roots].astype(np.int64)
    return [
        *written_heads[written_heads != batch.heads[roots]].tolist(),
        *(roots + 1)[is_possessive[roots + 1]].tolist(),
    ]


def _word(batch: PairBatch, token: int) -> str:
    """A phrase is kept with the model, so other mentions in it show only as a gap."""
    if batch.in_mention[token]:
        return GAP
    return batch.text(int(batch["LOWER"][token])).replace("’", "'")
