"""Measures extractors that have no annotation: only rules, example pairs or known facts."""

import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from spacy.tokens import Doc

import spacy_relx
from spacy_relx.api.annotating import annotate
from spacy_relx.api.building import Recipe
from spacy_relx.api.overrides import FEATURE_BASED
from spacy_relx.doc.storage import get_relations, relation_key
from spacy_relx.formats.record import Record
from spacy_relx.formats.skipped import Skipped
from spacy_relx.formats.tables import write_rows
from spacy_relx.labeling.source import collect_labels
from spacy_relx.labeling.tables import TableIndex, Tables
from spacy_relx.scoring.relations import RelationScorer
from spacy_relx.training.sources import rule_sources, table_sources

from . import corpora
from .accuracy import SEEDS, Figures, percent
from .parsed import Trials, learner, parsed
from .speed import measure

FACT_METHODS = ("default", "mintz2009", "riedel2010", "multir", "mimlre")
COLUMNS = ("head", "relation", "tail")

Triple = tuple[str, str, str]


def conll04() -> Figures:
    train, dev, test = map(corpora.conll04, ("train", "dev", "test"))
    with parsed(dev) as trials:
        paths = commonest_paths(trials.labeled)
    with parsed(train, test) as trials:
        facts = facts_of(trials.labeled)
        for config in ("default", "dipre", "snowball"):
            learned, ruled = [], []
            for draw in map(random.Random, SEEDS):
                tables = Tables(seeds=example_pairs(facts, draw))
                component, rules = _fitted(trials, config, tables)
                learned.append(_f1(trials, component))
                ruled.append(_f1(trials, ruler_with(trials, [each.rule for each in rules])))
            figure = f"{percent(*learned)} / {percent(*ruled)}"
            yield f"CoNLL04 F1, 5 example pairs, {config}: the model / its rules alone", figure
        for config in FACT_METHODS:
            halves = (random.Random(seed).sample(facts, len(facts) // 2) for seed in SEEDS)
            found = [_f1(trials, _fitted(trials, config, Tables(kb=half))[0]) for half in halves]
            yield f"CoNLL04 F1, half of the training facts, {config}", percent(*found)

        ruler, both = ruler_with(trials, paths), []
        for seed in SEEDS:
            component = learner(trials, "default", {"label_propagation_rel.seed": seed})
            trials.fit(component, [], rule_sources([ruler], is_only_source=True))
            both.append(_f1(trials, ruler, component))
        alone = _f1(trials, ruler)
        yield (
            "CoNLL04 F1, three rules a relation: alone / propagated",
            f"{percent(alone)} / {percent(*both)}",
        )


def gids() -> Figures:
    (train, facts), (test, hidden) = corpora.gids("test"), corpora.gids("dev")
    related = [fact for fact in facts if fact[1] != "NA"]
    with parsed(None, unlabeled=train) as trials:
        for config, table in (*((config, facts) for config in FACT_METHODS), ("default", related)):
            _fitted(trials, config, Tables(kb=table))
            scores = spacy_relx.evaluate_facts(trials.nlp, test, hidden)
            name = config + ", without the NA rows" * (table is related)
            figure = f"{scores['area']:.3f} / {percent(scores['precision_at'][300])}"
            yield f"GIDS area / P@300, {name}", figure


def nyt() -> Figures:
    (texts, facts), (more_texts, more_facts) = corpora.nyt24("dev"), corpora.nyt24("test")
    nlp = spacy_relx.build()
    spacy_relx.fit(nlp, unlabeled=texts + more_texts, kb=facts + more_facts)
    records, gold = zip(*corpora.nyt11(), strict=True)
    found = [{*map(_names, doc._.relations)} for doc in annotate(nlp, map(Record, records))]
    right = sum(len(mine & true) for mine, true in zip(found, gold, strict=True))
    n_found, n_gold = sum(map(len, found)), sum(map(len, gold))
    shares = 2 * right / (n_found + n_gold), right / n_found, right / n_gold
    yield "NYT11 F1, precision and recall", " ".join(map(percent, shares))


def alignment() -> Figures:
    """Time the alignment of NYT24's facts, and of invented ones that reuse its names' words."""
    (texts, facts), draw, seconds = corpora.nyt24("dev"), random.Random(0), []
    words = sorted({word for head, _, tail in facts for word in f"{head} {tail}".split()})
    with tempfile.TemporaryDirectory() as folder, parsed(None, unlabeled=texts) as trials:
        table, text = Path(folder, "facts.csv"), Path(folder, "text.csv")
        for size in (100_000, 1_000_000):
            invented = (
                (" ".join(draw.choices(words, k=2)), relation, draw.choice((tail, f"Place {n}")))
                for n, (_, relation, tail) in enumerate(draw.choices(facts, k=size - len(facts)))
            )
            write_rows(
                table, COLUMNS, (dict(zip(COLUMNS, f, strict=True)) for f in chain(facts, invented))
            )
            start, candidates = time.process_time(), trials.nlp.get_pipe("relation_candidates")
            corpus, index = trials.corpus([]), table_index(trials, Tables(kb=table))
            index.add_mentions(corpus.docs, candidates)
            collect_labels(table_sources(index, trials.nlp, 0), corpus)
            seconds.append(time.process_time() - start)
            candidates.reset()
        figure = f"{seconds[1] / seconds[0]:.1f} ({seconds[1]:.1f} s, {seconds[0]:.1f} s)"
        yield "Alignment with 1,000,000 facts ÷ with 100,000", figure
        write_rows(text, ["text"], ({"text": each} for each in texts))
        _, gigabytes, *_ = measure(
            "train", "--kb", table, "--unlabeled", text, "-o", Path(folder, "model")
        )
    yield "Peak memory of `train` with 1,000,000 facts", f"{gigabytes:.2f} GB"


def facts_of(docs: Sequence[Doc]) -> list[Triple]:
    """Return the distinct facts that the Docs are labeled with."""
    return sorted({_names(relation) for doc in docs for relation in get_relations(doc)})


def example_pairs(facts: list[Triple], draw: random.Random) -> list[Triple]:
    """Draw five facts of each relation."""
    labels = sorted({label for _, label, _ in facts})
    return [fact for name in labels for fact in draw.sample([f for f in facts if f[1] == name], 5)]


def _names(relation) -> Triple:
    return relation.head.text, relation.label, relation.tail.text


def table_index(trials: Trials, tables: Tables) -> TableIndex:
    texts = (doc.text for doc in (*trials.labeled, *trials.unlabeled))
    schema = trials.nlp.get_pipe("relation_candidates").schema
    return TableIndex(tables, texts, schema, (), Skipped())


def _fitted(trials: Trials, config: str, tables: Tables):
    component, recipe = learner(trials, config), Recipe(config=config)
    trials.nlp.config["sources"] = recipe.merged({}, recipe.learner(FEATURE_BASED))["sources"]
    sources = list(table_sources(table_index(trials, tables), trials.nlp, 0))
    trials.fit(component, [], sources)
    return component, [rule for each in sources for rule in getattr(each, "learned_rules", ())]


def ruler_with(trials: Trials, rules: list[dict]):
    if "relation_ruler" not in trials.nlp.pipe_names:
        trials.nlp.add_pipe("relation_ruler", after="relation_candidates")
    (ruler := trials.nlp.get_pipe("relation_ruler")).clear()
    ruler.add_patterns(rules)
    return ruler


def _f1(trials: Trials, *components) -> float:
    scorer = RelationScorer(set())
    for doc, *found in zip(
        trials.test, *(each.predict(trials.test) for each in components), strict=True
    ):
        scorer.add(doc, doc, list({relation_key(r): r for own in found for r in own}.values()))
    return scorer.scores()["micro"]["f1"]


def commonest_paths(docs: Sequence[Doc]) -> list[dict]:
    """Return each relation's three commonest dependency paths in these Docs, as rules."""
    rules = (_as_rule(relation) for doc in docs for relation in get_relations(doc))
    counts = Counter(map(json.dumps, filter(None, rules)))
    ranked = [json.loads(rule) for rule, _ in counts.most_common()]
    labels = sorted({rule["label"] for rule in ranked})
    return [rule for name in labels for rule in [r for r in ranked if r["label"] == name][:3]]


def _as_rule(relation) -> dict | None:
    head, tail = relation.head.root, relation.tail.root
    up, down = [head, *head.ancestors], [tail, *tail.ancestors]
    if (top := next((token for token in up if token in down), None)) is None:
        return None
    tokens = [top, *up[: up.index(top)][::-1], *down[: down.index(top)][::-1]]
    names = {token: f"word{n}" for n, token in enumerate(tokens)} | {head: "head", tail: "tail"}
    nodes = []
    for token in tokens:
        node = {
            "RIGHT_ID": names[token],
            "RIGHT_ATTRS": {} if token in (head, tail) else {"LEMMA": token.lemma_},
        }
        if token != top:
            node |= {"LEFT_ID": names[token.head], "REL_OP": ">"}
            node["RIGHT_ATTRS"]["DEP"] = token.dep_
        nodes.append(node)
    return {
        "label": relation.label,
        "pattern": nodes,
        "head": [relation.head.label_],
        "tail": [relation.tail.label_],
    }
