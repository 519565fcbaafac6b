"""Finds pairs by their words, names and types, or by the meaning of a description."""

from collections import defaultdict

import numpy as np
from spacy.tokens import Doc

from ..features.space import in_batches
from ..features.token_table import is_one_of
from ..learn.vectors import unit_rows
from ..util.words import folded
from .catalog import Catalog
from .texts import Texts

# Below this cosine, two words have no more in common than any two.
MIN_SIMILARITY = 0.35


class WordIndex:
    """Searches the tokens of all Docs, which it holds end to end in one array."""

    def __init__(self, texts: Texts) -> None:
        self._nlp = texts.candidates.nlp
        self._firsts = np.cumsum([0, *map(len, texts.docs)])
        starts = (own + first for own, first in zip(texts.starts, self._firsts, strict=False))
        self._sentences = np.unique(np.concatenate([*starts, self._firsts]))
        forms = np.concatenate(
            [doc.to_array(["LOWER", "LEMMA"]).reshape(-1, 2) for doc in texts.docs]
        )
        distinct, self._forms = np.unique(forms, axis=0, return_inverse=True)
        self._by_word: dict[str, set[int]] = defaultdict(set)
        self._lemmas: dict[str, set[str]] = defaultdict(set)
        for number, keys in enumerate(distinct.tolist()):
            word, lemma = (folded(self._nlp.vocab.strings[key]) for key in keys)
            self._by_word[lemma or word].add(number)
            self._lemmas[word].add(lemma or word)

    def search(self, catalog: Catalog, query: str, types: tuple[str, str]) -> np.ndarray:
        """Return the rows whose mentions' sentences have all the query's words, in any inflection.

        A word such as ORG matches the mentions of that type. Pairs come first that have the words
        in their mentions, or between them in the sentence that would state the relation.

        types: the entity types of the two mentions, in either order. An empty one matches any.
        """
        pairs = catalog.pairs
        own = pairs.types[pairs.ends]
        one, other = (is_one_of(own, [name]) | (not name) for name in types)
        is_hit = catalog.is_listed & (one & other[:, ::-1]).any(axis=1)
        bounds = pairs.bounds[pairs.ends] + self._firsts[catalog.doc_index, None, None]
        # Both are (pairs, 2): the edges of each mention's sentence.
        before = self._sentences[np.searchsorted(self._sentences, bounds[:, :, 0], "right") - 1]
        after = self._sentences[np.searchsorted(self._sentences, bounds[:, :, 1])]
        start, end = np.maximum(bounds[:, 0, 0], before[:, 1]), bounds[:, :, 1].max(axis=1)
        scores, words = catalog.chances.copy(), []
        for term in query.split():
            if term.isupper() and (is_typed := is_one_of(own, [term]).any(axis=1)).any():
                is_hit &= is_typed
            else:
                words += [t.text for t in self._nlp.make_doc(term) if not t.is_punct] or [term]
        for word in words:
            # With this running count, a range of tokens has the word if the count rises over it.
            seen = np.r_[0, np.cumsum(self._token_mask(folded(word)))]
            is_hit &= (seen[after] > seen[before]).any(axis=1)
            is_named = (seen[bounds[:, :, 1]] > seen[bounds[:, :, 0]]).any(axis=1)
            scores += (is_named | (seen[end] > seen[start])) + 0.5 * is_named
        rows = np.flatnonzero(is_hit)
        return rows[np.argsort(-scores[rows], kind="stable")]

    def _token_mask(self, word: str) -> np.ndarray:
        """Return for each token of the corpus whether it is a form of this word."""
        lemmas = {word, *self._lemmas.get(word, ())}
        forms = [form for lemma in lemmas for form in self._by_word.get(lemma, ())]
        return np.isin(self._forms.ravel(), forms)


def similarity_to(description: Doc, catalog: Catalog, rows: np.ndarray) -> np.ndarray:
    """Return how close each pair's best linking word is to a word of the description: (rows,).

    This is the cosine of their word vectors, or 1 for the same lemma, less `MIN_SIMILARITY`. It is
    never negative.
    """
    words = [t for t in description if t.is_alpha and not t.is_stop]
    # The nouns of "a person works for a company" are mostly its arguments, and not its link.
    word_weights = np.array([0.85 if t.pos_ == "NOUN" else 1.0 for t in words])
    wanted = [(t.lemma_ or t.text).lower() for t in words]
    vocab, similarity = description.vocab, [np.empty(0)]
    for batch in in_batches(catalog.pairs[rows]):
        slots = batch.keywords if catalog.is_parsed else batch.between
        slots = slots.where(~batch.in_mention[slots.tokens] & (batch["IS_STOP"] == 0)[slots.tokens])
        keys, key = np.unique(batch.lemmas[slots.tokens], return_inverse=True)
        linking = [batch.text(each).lower() for each in keys.tolist()]
        cosines = np.equal.outer(np.array(linking, str), np.array(wanted, str)).astype(float)
        if vocab.vectors.size and cosines.size:
            one, other = (
                unit_rows(np.array(list(map(vocab.get_vector, each)))) for each in (linking, wanted)
            )
            cosines = np.maximum(cosines, one @ other.T)
        best = np.zeros(len(batch))
        np.maximum.at(best, slots.rows, (cosines * word_weights).max(axis=1, initial=0)[key])
        similarity.append(best)
    return (np.concatenate(similarity) - MIN_SIMILARITY).clip(0)
