"""Spares DeBERTa's attention the relative positions that a short text does not have.

As it comes, each layer projects all 512 relative positions, copies them for each row of the batch,
and scores every token against every one. A text of 50 tokens has only 99 of them.
"""

from functools import partial
from typing import Any


def narrow_relative_attention(model: Any) -> None:
    """Give a frozen DeBERTa-v3 a quicker way to the same scores. Any other model stays as it is."""
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if sorted(config.pos_att_type) != ["c2p", "p2c"]:
        return
    encoder = model.base_model.encoder
    positions = encoder.get_rel_embedding()[None]
    for attention in (layer.attention.self for layer in encoder.layer):
        scale = (3 * attention.attention_head_size) ** -0.5
        keys, queries = (
            scale * attention.transpose_for_scores(project(positions), config.num_attention_heads)
            for project in (attention.key_proj, attention.query_proj)
        )
        attention.disentangled_attention_bias = partial(_position_scores, keys, queries)


def _position_scores(
    position_keys: Any, position_queries: Any, queries: Any, keys: Any, distances: Any, *_: Any
) -> Any:
    """Return the sum of the content-to-position and the position-to-content scores.

    position_keys, position_queries: (heads, relative positions, width).
    queries, keys: (rows × heads, tokens, width).
    distances: (1, tokens, tokens), the relative position of each query to each key.
    """
    n_heads, n_positions, width = map(int, position_keys.shape)
    index = (distances[0] + n_positions // 2).clamp(0, n_positions - 1)
    used, n_tokens = slice(index[0, -1], index[-1, 0] + 1), queries.shape[1]
    index = (index - used.start).expand(queries.shape[0], -1, -1)

    def scores(tokens: Any, positions: Any, index: Any) -> Any:
        by_head = tokens.reshape(-1, n_heads, n_tokens, width) @ positions[:, used].transpose(1, 2)
        return by_head.flatten(0, 1).gather(2, index)

    from_positions = scores(keys, position_queries, index.transpose(1, 2)).transpose(1, 2)
    return scores(queries, position_keys, index) + from_positions
