"""Rules, example pairs and known facts as labels, alone and mixed."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx
import spacy_relx.cli
from spacy_relx import RelxError, RelxWarning
from spacy_relx.api.building import Recipe
from spacy_relx.formats.facts import KnownFact, read_facts
from spacy_relx.labeling.names import Names, Vocabulary
from spacy_relx.names.gazetteer import Gazetteer
from tests.helpers import SAMPLE, about_people, add_pipes, found_in, triples, unlabeled

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
ARTICLES = SAMPLE / "articles"


def said(link, numbers, tail=0):
    return [unlabeled(f"[Ann{n}|PERSON] {link} [Firm{n + tail}|ORG].") for n in numbers]


def facts(relation, numbers):
    return [(f"Ann{n}", relation, f"Firm{n}") for n in numbers]


def says(nlp, link):
    return {label for _, label, _ in found_in(nlp, f"[Eve Lund|PERSON] {link} [Esker|ORG].")}


NOISE = [*said("sued", range(100, 130)), *said("read an article about", range(130, 160))]


@pytest.mark.parametrize(
    "content",
    [
        "head,relation,tail\nMira,works_for,Q\nOren,not:works_for,Q\nEve,NA,Q\n",
        "\ufeffMy facts\r\n\r\nTail;Head; RELATION\r\nQ;Mira;works_for\r\n;;\r\n"
        "Q; Oren ;Not: Works_For\r\nQ;Eve;no_relation\r\n",
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    (path := tmp_path / "facts.csv").write_bytes(content.encode())
    assert list(read_facts(path)) == [
        KnownFact("Mira", "works_for", "Q"),
        KnownFact("Oren", "works_for", "Q", False),
        KnownFact("Eve", None, "Q"),
    ]
    path.write_text("head,relation,tail\nMira,,Q\n")
    with pytest.raises(RelxError, match="line 2: The row has no relation"):
        list(read_facts(path))


@pytest.mark.parametrize(
    ("in_table", "in_text"),
    [
        ("MIRA  VOSS", "Mira\nVoss"),
        ("The Hague", "Hague"),
        ("Medellin", "Medellín"),
        ("US", "U.S."),
        ("U.S.", "US"),
        ("New_York", "New York"),
        ("O'Neil", "O’Neil"),
        ("Quillon Labs", "QL"),
        ("Wal-Mart", "Walmart"),
        ("JPMorgan Chase and Co", "JP Morgan Chase and Co."),
    ],
)
def test_spellings_of_one_name(blank, in_table, in_text):
    names = Names([("QL", "Quillon Labs"), ("Voss", "Mira Voss"), ("Voss", "Oren Voss")])
    vocabulary = Vocabulary([f"We met {in_text} today."], names)
    assert vocabulary.key_if_held(in_table) == names.key(in_text)
    index = Gazetteer(((each, "X") for each in names.spellings(in_table)), needs_article=False)
    assert [span.text for span in index.find(blank(f"We met {in_text} today."))] == [in_text]
    assert not vocabulary.key_if_held("today we") and names.key("Voss") == "voss"


def test_facts_match_whole_mentions_and_what_does_not_match_is_named(nlp):
    add_pipes(nlp, "label_propagation_rel")
    seeds = [*facts("founded", range(4)), ("Ann", "founded", "Firm"), ("Ann1", "left", "Firm2")]
    with pytest.warns(RelxWarning) as warned:
        report = spacy_relx.fit(nlp, unlabeled=said("founded", range(9)) + NOISE, seeds=seeds)
    assert report.sources == {"seeds": {"founded": 4}}
    messages = " ".join(str(each.message) for each in warned)
    assert "Ann, founded, Firm ('Ann' is no mention)" in messages and "matched: left" in messages
    assert says(nlp, "founded") == {"founded"} and not says(nlp, "sued")
    with pytest.raises(RelxError, match=r"No row matches.*never a candidate pair"):
        spacy_relx.fit(nlp, unlabeled=said("founded", range(9)), kb=seeds[-1:])


def test_the_many_pairs_that_one_pattern_adopts_do_not_drown_the_seeds():
    nlp = spacy_relx.build("snowball")
    text = [*said("founded", range(40)), *said("set up", range(40, 42)), *NOISE]
    report = spacy_relx.fit(nlp, unlabeled=text, seeds=facts("founded", [0, 1, 2, 40]))
    assert report.sources["seeds"] == {"founded": 4}
    assert report.sources["patterns"] == {"founded": 1}
    assert says(nlp, "set up") == says(nlp, "founded") == {"founded"}


@pytest.mark.parametrize("config", ["default", "dipre", "snowball"])
def test_bootstrapping_reaches_a_second_wording_and_a_negative_seed_stops_a_third(nlp, config):
    add_pipes(nlp, "label_propagation_rel")
    nlp.config["sources"] = Recipe(config=config).merged({}, "label_propagation_rel")["sources"]
    text = [
        *said("founded", range(8)),
        *said("established", range(5, 12)),
        *said("visited", [0, 1, *range(20, 26)]),
        *NOISE,
    ]
    seeds = facts("founded", range(4))
    try:
        rules = [
            spacy_relx.fit(nlp, unlabeled=text, seeds=each).learned_rules
            for each in (seeds, seeds + facts("not:founded", range(20, 25)))
        ]
    finally:
        del nlp.config["sources"]
    rounds = [
        {
            word: each.round
            for each in own
            for word in ("found", "establish", "visit")
            if word in str({**each.rule, "label": ""})
        }
        for own in rules
    ]
    assert rounds == [{"found": 1, "visit": 1, "establish": 2}, {"found": 1, "establish": 2}]
    nlp.remove_pipe("label_propagation_rel")
    nlp.add_pipe("relation_ruler").add_patterns([each.rule for each in rules[1]])
    assert says(nlp, "established") == {"founded"} and not says(nlp, "visited")


@pytest.mark.parametrize("config", ["default", "mintz2009", "riedel2010", "multir", "mimlre"])
def test_known_facts_teach_what_the_table_lacks(config, tmp_path):
    text = said("founded", range(40)) + said("joined", range(40, 80)) + said("praised", range(6))
    table = facts("founded", range(30)) + facts("works_for", range(40, 70))
    noise = NOISE + said("praised", range(200, 300))
    result = spacy_relx.train(output=tmp_path, unlabeled=text + noise, kb=table, config=config)
    assert result.report.sources["kb"] == {"founded": 36, "works_for": 30}
    assert ("absence" in result.report.sources) == (config != "default")
    found = [says(result.nlp, link) for link in ("founded", "joined", "praised")]
    assert found == [{"founded"}, {"works_for"}, set()]


def test_held_out_pairs_are_hidden_and_scored(tmp_path):
    text = said("founded", range(60)) * 2 + NOISE
    result = spacy_relx.train(
        output=tmp_path, unlabeled=text, kb=facts("founded", range(60)), held_out=0.3
    )
    scores = json.loads((tmp_path / "held_out.json").read_text())
    assert 2 * scores["gold"] + result.report.sources["kb"]["founded"] == 120
    assert scores["gold"] > 10 and scores["area"] == 1 and (tmp_path / "held_out.svg").exists()
    other = said("founded", range(70, 74)) + said("sued", [74])
    scores = spacy_relx.evaluate_facts(result.nlp, other, facts("Founded", range(72, 99)))
    assert scores["gold"] == 3 and 0.3 < scores["area"] < 1


def test_people_win_then_rules_then_tables(nlp):
    nlp.add_pipe("relation_candidates")
    ruler = nlp.add_pipe("relation_ruler")
    ruler.add_patterns(
        [{"label": "joined", "pattern": f"[PERSON] {verb} [ORG]"} for verb in ("joined", "advised")]
    )
    nlp.add_pipe("relation_featurizer")
    nlp.add_pipe("label_propagation_rel")
    labeled = about_people("{P} advised {F}.") + about_people("{P} entered {F}.", "0 joined 1")
    text = said("joined", range(5)) + said("advised", [9]) + said("founded", range(5)) + NOISE
    table = [*facts("Founded", range(5)), ("Mira Voss", "founded", "Quillon Labs")]
    with pytest.warns(RelxWarning, match=r"contradict most of their matches: \[PERSON\] advised"):
        report = spacy_relx.fit(nlp, labeled, text, kb=table)
    assert report.sources == {
        "annotation": {None: 6, "joined": 6},
        "rules": {"joined": 5},
        "kb": {"Founded": 5},
    }
    assert not says(nlp, "advised")
    (relation,) = nlp("John Smith joined Microsoft.")._.relations
    assert relation.rule == "[PERSON] joined [ORG]"


def test_rules_are_propagated_to_other_phrasings(tmp_path):
    alone = spacy_relx.train(output=tmp_path, rules=SAMPLE / "rules.jsonl")
    assert alone.nlp.pipe_names[-2:] == ["relation_ruler", "relation_qualifier"]
    before = spacy_relx.evaluate(tmp_path, SAMPLE / "test.jsonl")["given"]["micro"]
    after = []
    for seed in range(4):  # on so few facts, one seed's recall is 0.4 and another's 0.7
        options = {"rules": SAMPLE / "rules.jsonl", "unlabeled": ARTICLES, "seed": seed}
        nlp = spacy_relx.train(output=tmp_path, **options).nlp
        after.append(spacy_relx.evaluate(nlp, SAMPLE / "test.jsonl")["given"]["micro"])
    assert sum(each["recall"] for each in after) / 4 > before["recall"] + 0.08
    assert min(each["precision"] for each in after) > 0.7


def test_rules_that_match_nothing_say_why(tmp_path):
    rules = [{"label": "r", "pattern": "[Person] founded [ORG]"}]
    with pytest.raises(RelxError, match=r"No rule matches.*the rules' types \['Person'\]"):
        spacy_relx.train(output=tmp_path, rules=rules, unlabeled=said("founded", [1]))


def test_a_tables_names_become_mentions_but_not_as_parts_or_everyday_words(nlp):
    candidates = nlp.add_pipe("relation_candidates")
    candidates.finder.set_table_names(
        [("will", "PERSON"), ("Washington", "PERSON"), ("apple", "ORG"), ("malaria", "DISEASE")]
    )
    doc = nlp("Malaria will spread, the Washington Post said. Eat an apple.")
    found = [(span.text, span.label_) for span in candidates.finder.find(doc)]
    assert found == [("Malaria", "DISEASE"), ("Washington Post", "ORG")]


def test_a_name_is_found_in_a_script_without_spaces():
    assert Vocabulary(["私は東京に住む"], Names()).key_if_held("東京") == "東京"


MEDICAL = Path(__file__).parents[2] / "examples"
NOTES = (MEDICAL / "medical-notes.txt").read_text().splitlines()
SYMPTOMS = [fact[:3] for fact in read_facts(MEDICAL / "medical-facts.csv")]


def test_a_table_of_foreign_types_with_corrections_refitted_and_scored(nlp):
    add_pipes(nlp, "label_propagation_rel")
    spacy_relx.fit(nlp, unlabeled=NOTES, kb=[[cell.upper() for cell in row] for row in SYMPTOMS])
    assert nlp("Measles causes rash.")._.relations[0].tail.label_ == "HAS_SYMPTOM_TAIL"
    seeds = [("asthma", None, "rash", None), ("influenza", "not:has_symptom", "fatigue")]
    report = spacy_relx.fit(nlp, unlabeled=NOTES, kb=MEDICAL / "medical-facts.csv", seeds=seeds)
    assert report.sources == {"seeds": {None: 1}, "kb": {"has_symptom": 15}}
    assert nlp("Measles causes rash.")._.relations[0].tail.label_ == "SYMPTOM"
    unseen = [(name, "has_symptom", "fever") for name in ("dengue", "lupus")]
    scores = spacy_relx.evaluate_facts(nlp, ["Dengue causes fever. Lupus causes fever."], unseen)
    assert (scores["gold"], scores["area"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("types", "expected"), [(("person", "org"), "ORG"), (("Human", "Firm"), "Firm")]
)
def test_a_tables_own_names_for_the_pipelines_types(nlp, types, expected):
    add_pipes(nlp, "label_propagation_rel")
    rows = [
        (*fact[:3], *types) for fact in read_facts(SAMPLE / "facts.csv") if fact[1] == "founded"
    ]
    spacy_relx.fit(nlp, unlabeled=sorted(ARTICLES.iterdir())[:20], kb=rows)
    assert [r.tail.label_ for r in nlp("John Smith founded Microsoft.")._.relations] == [expected]


def test_pairs_that_are_labeled_or_seeds_are_not_scored_as_held_out(nlp):
    add_pipes(nlp, "label_propagation_rel")
    text, table = said("founded", range(40)), facts("founded", range(40))
    labeled = [{**each, "relations": [], "partial": True} for each in text[:20]]
    report = spacy_relx.fit(nlp, labeled, text + NOISE, seeds=table[20:36], kb=table, held_out=0.99)
    assert report.held_out["gold"] == 4


def test_the_command_reports_each_source(tmp_path):
    words = ["relx", "train", "--unlabeled", ARTICLES, "--seeds", SAMPLE / "seeds.csv"]
    result = CliRunner().invoke(app, [*map(str, words), "-o", str(tmp_path)])
    assert "head <nsubj found >dobj tail" in result.output and "seeds" in result.output
    text = "John Smith founded Microsoft."
    assert triples(spacy.load(tmp_path)(text)) == {("John Smith", "founded", "Microsoft")}
    spacy_relx.train(output=tmp_path, rules=(edited := tmp_path / "learned_rules.jsonl"))
    assert edited.exists()
    with pytest.raises(RelxError, match="no effect without --seeds"):
        spacy_relx.train(SAMPLE / "test.jsonl", output=tmp_path, config="dipre")
