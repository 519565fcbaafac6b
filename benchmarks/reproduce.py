"""Repeats the experiments of Chen et al. (2006), and writes plots to `output/reproduce`."""

from collections import Counter
from pathlib import Path
from statistics import mean

from spacy_relx.api.comparison import Comparison, curve
from spacy_relx.viz.curves import write_curves

from .accuracy import Figures, percent
from .parsed import SCORES, learner, scores, supervised_corpora

OUTPUT = Path("output", "reproduce")
SHARES, DRAWS = (0.01, 0.1, 0.25, 0.5, 0.75, 1), 3
FEATURIZER, METHOD = "relation_featurizer", "label_propagation_rel.method"
METHODS = {
    "default, with WordNet": ("default", {f"{FEATURIZER}.noun_groups": []}),
    "propagation, Jensen-Shannon": ("chen2006_lp_js", {}),
    "propagation, cosine": ("chen2006_lp_cosine", {}),
    "SVM": ("zhang2004_bootstrap", {"relation_classifier.bootstrap.rounds": 0}),
    "bootstrapped SVM": ("zhang2004_bootstrap", {}),
}
# Each row of the paper's table adds a kind of feature to those before.
FEATURES = {
    "words": ("mention_words", "between_positions", "outer_positions"),
    "+ entity types": ("entity_types",),
    "+ parts of speech": ("token_tags",),
    "+ chunks": ("chunk_tags", "constituent_chains"),
}
WINDOWED = ("outer_positions", "token_tags", "chunk_tags")
AS_PRINTED = {f"{METHOD}.n_neighbors": None, f"{METHOD}.rebalance": False}


def learning_curves() -> Figures:
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for corpus, trials in supervised_corpora():
        sizes, curves = [round(share * len(trials.labeled)) for share in SHARES], {}
        for name, (config, settings) in METHODS.items():
            runs = curve(
                trials, learner(trials, config, settings), name, sizes, range(DRAWS), Counter()
            )
            curves |= Comparison(list(runs), len(trials.test), Counter()).curves(SCORES[corpus])
            means = [percent(mean(draws)) for draws in curves[name].values()]
            yield f"{corpus} F1 at 1 to 100% of the labels, {name}", " ".join(means)
        write_curves(OUTPUT / f"{corpus.lower()}.svg", curves, corpus, "labeled sentences")


def ablations() -> Figures:
    """Vary the features and the graph of `chen2006_lp_js`, with all labels."""
    variants, groups = {}, {f"{FEATURIZER}.groups.others": 0}
    for name, added in FEATURES.items():
        variants[name] = groups = groups | {f"{FEATURIZER}.groups.{group}": 1 for group in added}
    for window in (0, 2, 5):
        variants[f"window {window}"] = {
            f"{FEATURIZER}.settings.{g}.window": window for g in WINDOWED
        }
    variants["the dense graph as printed"] = AS_PRINTED
    for corpus, trials in supervised_corpora():
        for name, settings in variants.items():
            component = learner(trials, "chen2006_lp_js", settings)
            yield f"{corpus} F1, {name}", percent(*scores(corpus, trials, component))
