"""Input layers, which embed each token's word and its position relative to the pair."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import HashEmbed, Model
from thinc.types import Ragged

from ..doc.wordnet import WORDNET_POS, sense
from ..errors import ConfigError, ModelError
from ..features.vector_table import word_vectors
from .arrays import Array, Backward, concatenate, take
from .instances import Instances

#: Two attributes beyond spaCy's: the WordNet field, and the hypernym of the most frequent sense.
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
# The annotation that a Doc must have for each attribute.
_NEEDS = {
    **{name: name for name in ("LEMMA", "POS", "TAG", "DEP", "ENT_IOB")},
    **dict.fromkeys(WORDNET, "POS"),
    "ENT_TYPE": "ENT_IOB",
}
# A static vector gets this length, so that its numbers are about as large as an embedding's.
VECTOR_LENGTH = 5.0


def word_embedding(attrs: list[str], rows: list[int], width: int, static_vectors: bool) -> Model:
    """Build a `tok2vec` that joins a hashed embedding of each attribute and the static vector.

    rows: the size of each attribute's hash table.
    """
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
    keys = _attribute_keys(
        docs, attrs["attrs"], _annotations_to_read(model, docs, wanted, is_train)
    )
    embedded = [
        table(ops.asarray(column), is_train)
        for table, column in zip(model.layers, keys, strict=True)
    ]
    parts = [part for part, _ in embedded]
    if attrs["vector_width"]:
        words = np.concatenate([doc.to_array("ORTH") for doc in docs])
        parts.append(ops.asarray2f(VECTOR_LENGTH * word_vectors(docs[0].vocab, words)))
    rows, split = concatenate(ops, parts)

    def backward(gradients: list[Array]) -> list[Doc]:
        d_parts = split(ops.xp.concatenate(gradients))  # the static vectors' gradient is not used
        for (_, back), gradient in zip(embedded, d_parts, strict=False):
            back(gradient)
        return []

    return ops.xp.split(rows, np.cumsum(list(map(len, docs)))[:-1].tolist()), backward


def _annotations_to_read(
    model: Model, docs: list[Doc], wanted: Collection[str], is_train: bool
) -> list[str]:
    """Return the annotations that the layer had in training, and check that the Docs have them.

    The first training batch decides which they are, since the Examples for `initialize` are not
    annotated. They are kept in the model's attribute `needs`, which is None until then.
    """
    docs = [doc for doc in docs if len(doc) > 1]
    if model.attrs["needs"] is None and is_train and docs:
        model.attrs["needs"] = sorted(
            name for name in wanted if all(doc.has_annotation(name) for doc in docs)
        )
    needs = model.attrs["needs"] or []
    for name in needs:
        if not all(doc.has_annotation(name) for doc in docs):
            raise ModelError(
                f"The network was trained with {name}, which this Doc lacks. Run the whole "
                "pipeline that it was trained with, or train it again."
            )
    return needs


def _attribute_keys(docs: list[Doc], names: list[str], usable: list[str]) -> list[np.ndarray]:
    """Return the tokens' keys for each attribute, or zeros if its annotation is not usable."""
    read = ["LEMMA", "POS", *(name for name in names if name not in WORDNET)]
    table = np.concatenate([doc.to_array(read).reshape(-1, len(read)) for doc in docs])
    columns, strings = dict(zip(read, table.T, strict=True)), docs[0].vocab.strings
    if "POS" in usable and not WORDNET.keys().isdisjoint(names):
        senses = [_senses(strings[lemma], strings[pos]) for lemma, pos in table[:, :2].tolist()]
        keys = np.array(senses, np.uint64).reshape(-1, len(WORDNET))
        columns |= zip(WORDNET, keys.T, strict=True)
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
    """Build the layer that gives each window token its `tok2vec` vector and position embeddings.

    These embed its distance from each argument, the arguments' types, and whether it lies on the
    dependency path. A width of 0 leaves one out.
    """
    features = {
        "first": position_width,
        "second": position_width,
        "type": type_width,
        "path": path_width,
    }
    used = {feature: width for feature, width in features.items() if width}
    tables: list[Model] = [
        HashEmbed(width, 8 * max_position + 100, seed=seed)
        for seed, width in enumerate(used.values())
    ]
    return Model(
        "token_input",
        _embed_windows,
        init=_init_tokens,
        layers=[tok2vec, *tables],
        attrs={"kinds": list(used), "max_position": max_position, "needs": None},
    )


def _init_tokens(model: Model, X: Instances | None = None, Y: object = None) -> None:
    model.layers[0].initialize(X=X and X.docs)
    for table in model.layers[1:]:
        table.initialize()


def _embed_windows(model: Model, instances: Instances, is_train: bool) -> tuple[Ragged, Backward]:
    ops, (tok2vec, *tables) = model.ops, model.layers
    vectors, back_to_docs = tok2vec(instances.docs, is_train)
    joined = ops.xp.concatenate([ops.asarray2f(each) for each in vectors])
    words, back_to_words = take(ops, joined, instances.tokens)
    features, limit = model.attrs["kinds"], model.attrs["max_position"]
    wanted = ["DEP"] if "path" in features else []
    has_parse = _annotations_to_read(model, instances.docs, wanted, is_train)
    keys = (_position_keys(instances, feature, limit, bool(has_parse)) for feature in features)
    positions = [
        table(ops.asarray(each.astype(np.uint64)), is_train)
        for table, each in zip(tables, keys, strict=True)
    ]
    rows, split = concatenate(ops, [words, *(part for part, _ in positions)])

    def backward(gradient: Ragged) -> Instances:
        d_words, *d_positions = split(gradient.dataXd)
        for (_, back), each in zip(positions, d_positions, strict=True):
            back(each)
        cuts = np.cumsum(list(map(len, instances.docs)))[:-1].tolist()
        back_to_docs(ops.xp.split(back_to_words(d_words), cuts))
        return instances

    return Ragged(rows, ops.asarray1i(instances.lengths.astype("i"))), backward


def _position_keys(instances: Instances, feature: str, limit: int, has_parse: bool) -> np.ndarray:
    if feature == "path":
        return instances.on_path if has_parse else np.zeros(len(instances.tokens))
    if feature == "type":
        # A token outside the arguments gets a key for both types, so that every filter sees them.
        first, second = instances.batch.types[instances.windows.rows].T
        within = instances.distances == 0
        both = first ^ (second >> np.uint64(1))
        return np.select([within[:, 0], within[:, 1]], [first, second + np.uint64(1)], both)
    return instances.distances[:, int(feature == "second")].clip(-limit, limit) + limit
