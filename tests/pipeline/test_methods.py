"""The shipped configs, from fitting to a reloaded model."""

import shutil
import sys
from itertools import combinations

import pytest
import spacy
import srsly

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.api.building import Recipe
from spacy_relx.api.overrides import LEARNERS
from spacy_relx.api.trials import Trials, score_clusters, use
from spacy_relx.config.components import CLUSTERER, CONFIGS, NETWORKS
from spacy_relx.formats.sources import Reader
from tests.helpers import SAMPLE, about_people, add_pipes, doc_of, found_in, record, unlabeled

# The networks are in tests/neural.
NAMES = sorted(
    path.stem
    for path in CONFIGS.glob("*.cfg")
    if path.stem not in ("default", "dipre", "snowball")
    and Recipe(config=path).learner(LEARNERS) not in NETWORKS
)
DISCOVERY = [name for name in NAMES if Recipe(config=name).learner(LEARNERS) == CLUSTERER]
LINKS = ["founded", "sued", "works for", "invested in", "was fired by", "wrote a book about"]
ODD = [
    unlabeled("[Mira|PERSON]\n\n[Quillon|ORG]", pairs=[[0, 1]]),
    unlabeled("[Mira|PERSON] slept. It rained on [Quillon|ORG].", pairs=[[1, 0]]),
    unlabeled("[Mira|PERSON] " + "and so on " * 150 + "[Quillon|ORG]", pairs=[[0, 1]]),
    {
        "text": "Voss Bank",
        "spans": [
            {"start": 0, "end": 4, "label": "PERSON"},
            {"start": 0, "end": 9, "label": "ORG"},
        ],
    },
    {"text": ""},
]


@pytest.fixture(scope="module")
def trials():
    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("relation_candidates")
    sources = (
        SAMPLE / "train.jsonl",
        sorted((SAMPLE / "articles").iterdir())[:6],
        SAMPLE / "test.jsonl",
    )
    with Trials.on(nlp, *sources, Reader()) as made:
        yield made


def fitted_on(trials, config, **overrides):
    overrides = {f"components.{key.replace('__', '.')}": value for key, value in overrides.items()}
    learner = use(trials.nlp, Recipe(config=config, overrides=overrides))
    trials.fit(learner, range(len(trials.labeled)))
    return learner


def answers(learner, docs):
    return [
        [(r.head.start, r.tail.start, r.label, round(r.score, 3)) for r in each]
        for each in learner.predict(docs)
    ]


@pytest.mark.parametrize("config", NAMES)
def test_a_method_learns_reloads_and_ignores_its_batch(trials, config):
    learner = fitted_on(trials, config)
    least = 0.2 if config in DISCOVERY else 0.55
    assert trials.score(learner, range(len(trials.labeled)))["micro"]["f1"] > least
    docs = [*trials.test[:12], *(trials.nlp(doc_of(trials.nlp, data)) for data in ODD)]
    before, saved = answers(learner, docs), learner.to_bytes()
    reloaded = use(trials.nlp, Recipe(config=config)).from_bytes(saved)
    assert [answers(reloaded, [doc])[0] for doc in docs] == before


@pytest.mark.parametrize(
    "config", ["chen2006_lp_cosine", "chen2006_lp_js", "zhou2005_svm", "zhang2006_composite"]
)
def test_explanations(trials, config):
    learner = fitted_on(trials, config)
    relation = next(r for each in learner.predict(trials.test) for r in each)
    explanation = learner.explain(relation)
    assert bool(explanation.examples) == config.startswith("chen")
    if explanation.examples:
        assert explanation.examples[0].labels == (relation.label,)
    else:
        assert max(feature.effect for feature in explanation.features) > 0


@pytest.mark.parametrize("kernel", ["shallow_tree", "subsequences_between", "syntax_levels"])
@pytest.mark.parametrize("config", ["default", "chen2006_lp_cosine", "kmeans", "chen2006_spectral"])
def test_any_kernel_is_a_similarity_for_propagation_and_clustering(trials, config, kernel):
    block = f"{CLUSTERER}__weights" if config in DISCOVERY else "relation_featurizer__groups"
    count = {f"{CLUSTERER}__n_clusters": 20} if config in DISCOVERY else {}
    learner = fitted_on(trials, config, **{f"{block}__others": 0, f"{block}__{kernel}": 1}, **count)
    assert list(learner.state.space.weights) == [kernel]
    assert trials.score(learner, range(len(trials.labeled)))["micro"]["f1"] > 0.3


def test_the_dense_graph_as_printed_collapses(trials):
    method = "label_propagation_rel__method"
    printed = {
        f"{method}__n_neighbors": None,
        f"{method}__rebalance": False,
        f"{method}__seen_types_only": False,
    }
    assert not any(fitted_on(trials, "chen2006_lp_cosine", **printed).predict(trials.test))


def synthetic(links, count=12):
    return [
        data
        for number, link in enumerate(links)
        for start, end in (("", "."), ("Last year, ", " again."))
        for data in about_people(f"{start}{{P}} {link} {{F}}{end}", f"0 r{number} 1", count=count)
    ]


@pytest.mark.parametrize("config", ["chen2005_stability", "chen2006_spectral"])
def test_the_number_of_types_is_found_in_text(nlp, config):
    nlp.add_pipe("relation_candidates")
    with Trials.on(nlp, synthetic(LINKS), None, None, Reader()) as made:
        for count in (2, 4, 6):
            docs, clusterer = made.labeled[: 24 * count], use(nlp, Recipe(config=config))
            Trials(nlp, docs, [], []).fit(clusterer, [])
            assert score_clusters(clusterer, docs).scores()["b_cubed"]["f1"] == 1, (
                clusterer.clusters
            )
        if config == "chen2005_stability":
            assert {"found", "sue", "work", "invest", "fire"} < set(clusterer.labels)


def test_all_mentions_of_two_entities_get_one_cluster(nlp):
    nlp.add_pipe("relation_candidates")
    corpus = [*about_people("{P} founded {F}.") * 2, *about_people("{P} sued {F}.", count=12)[6:]]
    corpus.append(record("[Mira Voss|PERSON] sued [Quillon Labs|ORG]."))
    clusterer = use(
        nlp, Recipe(config="hasegawa2004", overrides={f"components.{CLUSTERER}.partition.cut": 0.5})
    )
    spacy_relx.fit(nlp, unlabeled=corpus)
    assert {(c.label, c.size) for c in clusterer.clusters} == {("found", 13), ("sue", 6)}
    assert found_in(nlp, "[Eve Lund|PERSON] sued [Esker|ORG].") == {("Eve Lund", "sue", "Esker")}


def test_a_classifier_finds_its_own_negatives(nlp):
    add_pipes(nlp, "relation_classifier")
    positives = about_people("{P} founded {F}.", "0 founded 1", count=10, partial=True)
    with pytest.warns(RelxWarning, match="saw no unrelated pair"):
        spacy_relx.fit(nlp, positives)
    spacy_relx.fit(nlp, positives, SAMPLE / "articles")
    assert found_in(nlp, "[Eve Lund|PERSON] founded [Esker|ORG].")
    assert not found_in(nlp, "[Eve Lund|PERSON] read an article about [Esker|ORG].")


def test_unlabeled_text_that_a_classifier_does_not_use_is_counted(nlp):
    add_pipes(nlp, "relation_classifier")
    report = spacy_relx.fit(nlp, SAMPLE / "test.jsonl", ["John Smith left Microsoft."])
    assert report.skipped == {"unlabeled pairs, which this method does not learn from": 1}


@pytest.mark.parametrize("config", ["zhao2005_composite", "chen2006_spectral", "hasegawa2004"])
def test_a_quadratic_method_refuses_a_large_corpus_before_parsing_it(nlp, config, monkeypatch):
    nlp.add_pipe("relation_candidates")
    use(nlp, Recipe(config=config))
    monkeypatch.setattr("spacy_relx.corpus.parsing.run_components", None)
    pairs = [list(pair) for pair in combinations(range(40), 2)]
    corpus = [
        record(" ".join(f"[N{d}x{n}|ORG]" for n in range(40)), "0 r 1", pairs=pairs)
        for d in range(16)
    ]
    with pytest.raises(RelxError, match=r"at most 12,000 pairs.*the default learner"):
        spacy_relx.fit(nlp, corpus)


def test_raw_text_is_refused_while_it_is_parsed(nlp, monkeypatch):
    nlp.add_pipe("relation_candidates")
    use(nlp, Recipe(config="chen2006_spectral"))
    monkeypatch.setattr("spacy_relx.corpus.limits.MAX_QUADRATIC_PAIRS", 50)
    with pytest.raises(RelxError, match=r"there are \d{3} or more"):
        spacy_relx.fit(nlp, unlabeled=["John Smith founded Microsoft."] * 5000)


def test_a_missing_extra_is_named_before_any_work(nlp, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    nlp.add_pipe("relation_candidates")
    with pytest.raises(RelxError, match=r"pip install \"spacy-relx\[kernels\]\""):
        use(nlp, Recipe(config="zelenko2003_tree"))


def test_wordnet_is_left_out_for_other_languages():
    learner = add_pipes(german := spacy.blank("de"), "label_propagation_rel")
    with pytest.warns(RelxWarning, match="no wordnet.* left out:.* wordnet_arguments"):
        spacy_relx.fit(german, about_people("{P} leitet {F}.", "0 leads 1"))
    assert "wordnet_arguments" not in learner.state.space.weights


def test_a_kernel_needs_the_kernel_svm(nlp):
    add_pipes(nlp, "relation_classifier", weights={"syntax_levels": 1})
    with pytest.raises(RelxError, match=r'need `estimator\.name = "svm"`'):
        spacy_relx.fit(nlp, SAMPLE / "test.jsonl")


def test_a_saved_kernel_model_names_its_extra_and_runs_in_two_processes(tmp_path):
    spacy_relx.train(SAMPLE / "train.jsonl", output=tmp_path / "model", config="bunescu2005_path")
    assert "numba" in srsly.read_json(tmp_path / "model" / "meta.json")["requirements"]
    assert {p.name for p in (tmp_path / "model" / "relation_classifier").iterdir()} == {
        "state.json",
        "arrays.npz",
    }
    docs = spacy.load(tmp_path / "model").pipe(["John Smith founded Microsoft."] * 2, n_process=2)
    assert [[r.label for r in doc._.relations] for doc in docs] == [["founded"]] * 2


@pytest.mark.parametrize(
    ("command", "config", "other"),
    [("train", "kmeans", "discover"), ("discover", "naive_bayes", "train")],
)
def test_a_config_for_the_other_command_is_refused(tmp_path, command, config, other):
    with pytest.raises(RelxError, match=f"a method for `spacy relx {other}`"):
        getattr(spacy_relx, command)(SAMPLE / "train.jsonl", output=tmp_path, config=config)


def test_naming_another_part_drops_the_settings_of_the_first():
    overrides = {
        "components.relation_classifier.estimator.smoothing": 1,
        "components.relation_classifier.estimator.name": "naive_bayes",
    }
    merged = Recipe(config="zhou2005_svm", overrides=overrides).merged({}, "relation_classifier")
    assert merged["components"]["relation_classifier"]["estimator"] == {
        "name": "naive_bayes",
        "smoothing": 1,
    }


@pytest.mark.parametrize("config", ["zhou2005_svm", "chen2006_lp_js"])
def test_one_example_does_not_make_everything_a_relation(nlp, config):
    nlp.add_pipe("relation_candidates")
    use(nlp, Recipe(config=config))
    negatives = [*about_people("{P} sued {F}."), *about_people("{P} read about {F}.")]
    spacy_relx.fit(nlp, [*about_people("{P} founded {F}.", "0 founded 1", count=1), *negatives])
    assert not found_in(nlp, "[Mira Voss|PERSON] sued [Quillon Labs|ORG].")


def test_dev_pairs_teach_no_types(nlp):
    learner = add_pipes(nlp, "relation_classifier")
    labeled = [*about_people("{P} founded {F}.", "0 founded 1"), *about_people("{P} sued {F}.")]
    spacy_relx.fit(nlp, labeled, dev=[record("[Esker|ORG] founded [Galt|ORG].", "0 founded 1")])
    assert learner.state.prior.types == {"founded": {"PERSON": {"ORG": 6}}}


def test_a_learners_others_covers_the_groups_that_a_config_added(trials):
    weights = "relation_classifier__weights"
    learner = fitted_on(
        trials, "zhou2005_svm", **{f"{weights}__others": 0, f"{weights}__chunks": 1}
    )
    assert list(learner.state.space.weights) == ["chunks"]


@pytest.mark.parametrize("config", ["chen2005_stability", "hasegawa2004"])
def test_a_number_of_clusters_is_not_reached_by_joining_unlike_ones(trials, config):
    sizes = [c.size for c in fitted_on(trials, config, **{f"{CLUSTERER}__n_clusters": 12}).clusters]
    assert sizes[0] < 0.6 * sum(sizes)


def test_no_feature_left_is_an_error(trials):
    with pytest.raises(RelxError, match="No feature is on 9,999 pairs"):
        fitted_on(trials, "naive_bayes", relation_featurizer__min_count=9999)


def test_named_clusters_teach_a_published_method(discovered, tmp_path):
    table = shutil.copytree(discovered, tmp_path / "found") / "clusters.csv"
    table.write_text(table.read_text().replace(",,born_in,", ",born,born_in,"))
    result = spacy_relx.train(
        clusters=table.parent, output=tmp_path / "model", config="naive_bayes"
    )
    assert list(result.report.relations) == ["born"]
    assert spacy.load(tmp_path / "model").pipe_names[-3:-1] == [
        "relation_featurizer",
        "relation_classifier",
    ]
