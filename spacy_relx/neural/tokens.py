"""Token input: what is known of a word, and of its place relative to the pair."""

from functools import lru_cache

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import HashEmbed, Model
from thinc.types import Ragged

from ..doc.wordnet import WORDNET_POS, sense
from ..errors import ConfigError
from ..features.batch import word_vectors
from .arrays import Array, Backward, side_by_side, take
from .instances import Instances
from .needs import annotations_to_read

#: Beside spaCy's attributes: the word's field in WordNet, and the hypernym of its commonest sense.
WORDNET = {"FIELD": 0, "HYPERNYM": 2}
ATTRIBUTES = (
    "ORTH",
    "NORM",
    "LOWER",
    "PREFIX",
    "SUFFIX",
    "SHAPE",
    "LEMMA",
    "POS",
    "TAG",
    "DEP",
    "ENT_TYPE",
    "ENT_IOB",
    *WORDNET,
)
_NEEDS = {
    **{name: name for name in ("LEMMA", "POS", "TAG", "DEP", "ENT_IOB")},
    **dict.fromkeys(WORDNET, "POS"),
    "ENT_TYPE": "ENT_IOB",
}
# A static vector gets this length, so that its numbers are about as large as an embedding's.
VECTOR_LENGTH = 5.0


def word_embedding(attrs: list[str], rows: list[int], width: int, static_vectors: bool) -> Model:
    """Docs to an array each: a word's static vector, and a hashed embedding of each attribute."""
    if unknown := [name for name in attrs if name not in ATTRIBUTES]:
        raise ConfigError(f"There is no attribute {unknown[0]!r}. Choose from {list(ATTRIBUTES)}.")
    if len(attrs) != len(rows) or not attrs:
        raise ConfigError("`attrs` needs at least one attribute, and `rows` a number for each.")
    tables: list[Model] = [HashEmbed(width, size, seed=seed) for seed, size in enumerate(rows)]
    settings = {"attrs": attrs, "static_vectors": static_vectors, "needs": None, "vector_width": 0}
    return Model("word_embedding", _embed_words, init=_init_words, layers=tables, attrs=settings)


def _init_words(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    if X and model.attrs["static_vectors"]:
        model.attrs["vector_width"] = X[0].vocab.vectors_length
    for table in model.layers:
        table.initialize()


def _embed_words(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Backward]:
    ops, attrs = model.ops, model.attrs
    wanted = {_NEEDS[name] for name in attrs["attrs"] if name in _NEEDS}
    keys = _keys(docs, attrs["attrs"], annotations_to_read(model, docs, wanted, is_train))
    embedded = [
        table(ops.asarray(column), is_train)
        for table, column in zip(model.layers, keys, strict=True)
    ]
    parts = [part for part, _ in embedded]
    if attrs["vector_width"]:
        words = np.concatenate([doc.to_array("ORTH") for doc in docs])
        parts.append(ops.asarray2f(VECTOR_LENGTH * word_vectors(docs[0].vocab, words)))
    rows, split = side_by_side(ops, parts)

    def backward(gradients: list[Array]) -> list[Doc]:
        for (_, back), gradient in zip(
            embedded, split(ops.xp.concatenate(gradients)), strict=False
        ):
            back(gradient)
        return []

    return ops.xp.split(rows, np.cumsum(list(map(len, docs)))[:-1].tolist()), backward


def _keys(docs: list[Doc], names: list[str], usable: list[str]) -> list[np.ndarray]:
    read = ["LEMMA", "POS", *(name for name in names if name not in WORDNET)]
    table = np.concatenate([doc.to_array(read).reshape(-1, len(read)) for doc in docs])
    columns, strings = dict(zip(read, table.T, strict=True)), docs[0].vocab.strings
    if "POS" in usable and not WORDNET.keys().isdisjoint(names):
        senses = [_senses(strings[lemma], strings[pos]) for lemma, pos in table[:, :2].tolist()]
        columns |= zip(
            WORDNET, np.array(senses, np.uint64).reshape(-1, len(WORDNET)).T, strict=True
        )
    blank = np.zeros(len(table), np.uint64)
    return [
        np.ascontiguousarray(columns[n] if _NEEDS.get(n) in (None, *usable) else blank)
        for n in names
    ]


@lru_cache(50_000)
def _senses(lemma: str, pos: str) -> list[int]:
    found = sense(lemma.lower(), WORDNET_POS[pos]) if pos in WORDNET_POS else ()
    return [
        get_string_id(found[min(rank, len(found) - 1)]) if found else 0 for rank in WORDNET.values()
    ]


def token_input(
    tok2vec: Model, position_width: int, max_position: int, type_width: int, path_width: int
) -> Model:
    """Instances to their windows: each token's vector, and embeddings of its place in the pair.

    These are of its distance to each argument, of the type of the argument that it is in, and of
    whether it is on the dependency path. A width of 0 leaves one out.
    """
    kinds = {
        "first": position_width,
        "second": position_width,
        "type": type_width,
        "path": path_width,
    }
    used = {kind: width for kind, width in kinds.items() if width}
    tables: list[Model] = [
        HashEmbed(width, 8 * max_position + 100, seed=seed)
        for seed, width in enumerate(used.values())
    ]
    return Model(
        "token_input",
        _place_tokens,
        init=_init_tokens,
        layers=[tok2vec, *tables],
        attrs={"kinds": list(used), "max_position": max_position, "needs": None},
    )


def _init_tokens(model: Model, X: Instances | None = None, Y: object = None) -> None:
    model.layers[0].initialize(X=X and X.docs)
    for table in model.layers[1:]:
        table.initialize()


def _place_tokens(model: Model, instances: Instances, is_train: bool) -> tuple[Ragged, Backward]:
    ops, (tok2vec, *tables) = model.ops, model.layers
    vectors, back_to_docs = tok2vec(instances.docs, is_train)
    words, back_to_words = take(
        ops, ops.xp.concatenate([ops.asarray2f(v) for v in vectors]), instances.tokens
    )
    kinds, limit = model.attrs["kinds"], model.attrs["max_position"]
    has_parse = annotations_to_read(model, instances.docs, ["DEP"] * ("path" in kinds), is_train)
    keys = (_place_keys(instances, kind, limit, bool(has_parse)) for kind in kinds)
    places = [
        table(ops.asarray(each.astype(np.uint64)), is_train)
        for table, each in zip(tables, keys, strict=True)
    ]
    rows, split = side_by_side(ops, [words, *(part for part, _ in places)])

    def backward(gradient: Ragged) -> Instances:
        d_words, *d_places = split(gradient.dataXd)
        for (_, back), each in zip(places, d_places, strict=True):
            back(each)
        cuts = np.cumsum(list(map(len, instances.docs)))[:-1].tolist()
        back_to_docs(ops.xp.split(back_to_words(d_words), cuts))
        return instances

    return Ragged(rows, ops.asarray1i(instances.lengths.astype("i"))), backward


def _place_keys(instances: Instances, kind: str, limit: int, has_parse: bool) -> np.ndarray:
    if kind == "path":
        return instances.on_path if has_parse else np.zeros(len(instances.tokens))
    if kind == "type":
        # Every token is told both types, and so is each filter.
        first, second = instances.batch.types[instances.windows.rows].T
        within = instances.distances == 0
        return np.where(
            within[:, 0],
            first,
            np.where(within[:, 1], second + np.uint64(1), first ^ (second >> np.uint64(1))),
        )
    return instances.distances[:, int(kind == "second")].clip(-limit, limit) + limit
