"""Compares the graph methods with scikit-learn's, on the same vectors and one core.

FewRel's pairs are mixed with pairs of noun chunks from the other corpora, and only they are scored.
"""

import time
from collections.abc import Callable

import numpy as np
import spacy
from scipy.sparse import csr_array
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from spacy_relx.doc.candidates import Pairs
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record
from spacy_relx.learn.graph import neighbor_graph, normalize, spread
from spacy_relx.learn.neighbors import Sketch, nearest
from spacy_relx.learn.spectral import spectral_clusters
from spacy_relx.learn.vectors import Vectors, unit_rows
from spacy_relx.scoring.clusters import b_cubed

from . import corpora
from .accuracy import Figures, percent
from .large import all_texts

N_PAIRS, N_CLUSTERED, N_LABELS = 100_000, 50_000, 800
N_NEIGHBORS, ALPHA, N_CLUSTERS = 15, 0.8, 40


def compare() -> Figures:
    points, truth = _points()
    seeds = np.random.default_rng(0).choice(len(truth), N_LABELS, replace=False)
    given = np.full(len(points), -1)
    given[seeds] = truth[seeds]
    is_scored = given[: len(truth)] < 0

    def accuracy(found: np.ndarray) -> str:
        return percent(float(np.mean((found[: len(truth)] == truth)[is_scored])))

    def b_cubed_and_ami(found: np.ndarray) -> str:
        both = truth.tolist(), found[: len(truth)].tolist()
        return f"{percent(b_cubed(*both)['f1'])}, {percent(adjusted_mutual_info_score(*both))}"

    def our_propagation() -> np.ndarray:
        known = np.eye(truth.max() + 2, dtype=np.float32)[given, :-1]
        return spread(normalize(_graph(points)), known, ALPHA).argmax(axis=1)

    spreading = LabelSpreading(kernel="knn", n_neighbors=N_NEIGHBORS, alpha=ALPHA)
    yield _race(
        f"Propagation at {len(points):,} pairs",
        our_propagation,
        lambda: spreading.fit(points, given).transduction_,
        accuracy,
    )
    some = points[:N_CLUSTERED]
    clustering = SpectralClustering(
        N_CLUSTERS,
        affinity="nearest_neighbors",
        n_neighbors=N_NEIGHBORS,
        eigen_solver="lobpcg",
        n_init=1,
        random_state=0,
    )
    yield _race(
        f"Spectral clustering at {len(some):,} pairs",
        lambda: spectral_clusters(_graph(some), N_CLUSTERS, N_CLUSTERS, 4.0, 0),
        lambda: clustering.fit_predict(some),
        b_cubed_and_ami,
    )


def _race(name: str, ours: Callable, theirs: Callable, quality: Callable) -> tuple[str, str]:
    seconds, scores = [], []
    for method in (ours, theirs):
        with threadpool_limits(1):
            start = time.process_time()
            found = method()
            seconds.append(time.process_time() - start)
        scores.append(quality(found))
    figure = f"{seconds[1] / seconds[0]:.1f} ({seconds[0]:.0f} s); {' / '.join(scores)}"
    return f"{name}: times faster; quality, ours / theirs", figure


def _graph(points: np.ndarray) -> csr_array:
    vectors = Vectors(points, csr_array((len(points), 0), dtype=np.float32))
    return neighbor_graph(*nearest(vectors, np.arange(len(points)), N_NEIGHBORS))


def _points() -> tuple[np.ndarray, np.ndarray]:
    """Return the vectors and FewRel's labels. They are dense, as scikit-learn is then faster."""
    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("relation_candidates", config={"mentions": "chunks"})
    featurizer, fewrel = nlp.add_pipe("relation_featurizer"), corpora.fewrel()
    docs = list(nlp.pipe(record_to_doc(nlp, Record(record)) for record in fewrel))
    own, n_pairs = {record["text"] for record in fewrel}, len(docs)
    others = nlp.pipe((text for text in all_texts() if text not in own), batch_size=32)
    while n_pairs < N_PAIRS:
        docs.append(doc := next(others))
        n_pairs += len(doc._.relx_candidates)
    pairs = Pairs.of(docs)[:N_PAIRS]
    space = featurizer.fit_space(pairs[::5], {"entity_types": 0.0})
    vectors = space.transform(featurizer.extractor_for(space, pairs), pairs)
    hashed = (vectors.sparse @ Sketch.fit(vectors).hashing).toarray()
    labels = [record["relations"][0]["label"] for record in fewrel]
    return unit_rows(np.hstack([vectors.dense, hashed])), np.unique(labels, return_inverse=True)[1]
