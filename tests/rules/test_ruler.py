import json

import pytest
import spacy
import srsly

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from tests.helpers import doc_of, found_in, triples, unlabeled

NAMES = {
    "A": "[Microsoft|ORG]",
    "B": "[Google|ORG]",
    "C": "[Intel|ORG]",
    "P": "[John Smith|PERSON]",
    "Q": "[Mary Jones|PERSON]",
    "X": "[Boston|GPE]",
    "Y": "[Canada|GPE]",
}
LETTERS = {name[1:].partition("|")[0]: letter for letter, name in NAMES.items()}


def node(name, dep):
    return {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": name, "RIGHT_ATTRS": {"DEP": dep}}


KINDS = {
    "template": {"pattern": "[ORG] (acquired|bought) [ORG]"},
    "example": {"example": "Last year [Brantex|head] acquired [Quillon|tail] for cash."},
    "path": {"path": "head <nsubj acquire >dobj tail"},
    "regex": {"regex": r"(?P<head>[A-Z]\w+) acquired (?P<tail>[A-Z]\w+)"},
    "tokens": {"pattern": [{"POS": "PROPN"}, {"LEMMA": "acquire"}, {"POS": "PROPN"}]},
    "tree": {
        "pattern": [
            {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "acquire"}},
            node("head", "nsubj"),
            node("tail", "dobj"),
        ]
    },
}
PHRASINGS = {
    "{A} acquired {B}.": "AB",
    "{B} was acquired by {A} last year.": "AB",
    "{A}, which acquired {B}, is growing.": "AB",
    "{B}, which {A} acquired in May, is growing.": "AB",
    "{B}, a startup acquired by {A}, is growing.": "AB",
    "{A}, a software company, acquired {B}.": "AB",
    "{A} acquired a rival, {B}.": "AB",
    "{A} acquired {B} and {C}.": "AB AC",
    "{A} and {C} acquired {B}.": "AB CB",
    "{A} sold its shares and acquired {B}.": "AB",
    "{A} sued {C}, and {C} acquired {B}.": "CB",
    "{A} did not acquire {B}.": "",
    "{A} may acquire {B}.": "",
    "{B} was not acquired by {A}.": "",
    "{A} wants to acquire {B}.": "",
    "{A} sued {B}.": "",
    "{C} sued {A}, which acquired {B}, and {X}.": "AB",
    "If {A} acquired {B}, we lose.": "",
    "Neither {C} nor {A} acquired {B}.": "",
    "{A} acquired {B} but not {C}.": "AB",
    "{A} did not sell {C} but acquired {B}.": "AB",
}


def found(nlp, sentence, modality="asserted"):
    return {
        (LETTERS.get(r.head.text, r.head.text), r.label, LETTERS.get(r.tail.text, r.tail.text))
        for r in nlp(doc_of(nlp, unlabeled(sentence.format(**NAMES))))._.relations
        if modality in (r.modality, "any") or r.modality == "unknown"
    }


def with_rules(nlp, rules):
    (ruler := nlp.add_pipe("relation_ruler")).add_patterns(rules)
    return ruler


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_rule_covers_the_same_constructions(nlp, kind):
    with_rules(nlp, [{"label": "r", **KINDS[kind]}])
    assert {sentence: found(nlp, sentence) for sentence in PHRASINGS} == {
        sentence: {(head, "r", tail) for head, tail in pairs.split()}
        for sentence, pairs in PHRASINGS.items()
    }
    for modality, sentence in [
        ("negated", "{A} did not acquire {B}."),
        ("negated", "{B} was not acquired by {A}."),
        ("uncertain", "{A} may acquire {B}."),
    ]:
        is_inflected = kind == "regex" and "acquired" not in sentence  # it reads the letters
        assert found(nlp, sentence, modality) == (set() if is_inflected else {("A", "r", "B")})


def test_a_former_post_is_found_as_former_but_a_deputy_holds_another(nlp):
    with_rules(nlp, [{"label": "leads", "pattern": "[PERSON] is the president of [ORG]"}])
    assert found(nlp, "{P}, the former president of {A}, spoke.", "former") == {("P", "leads", "A")}
    assert not found(nlp, "{P}, the former vice president of {A}, spoke.", "any")


def test_a_label_that_denies_is_asserted_by_a_denial(nlp):
    with_rules(nlp, [{"label": "not_owner", "pattern": "[ORG] does not own [ORG]"}])
    assert found(nlp, "{A} does not own {B}.") == {("A", "not_owner", "B")}


@pytest.mark.parametrize(
    ("template", "sentence", "expected"),
    [
        ("[ORG] has a hub at [GPE]", "{A}, which has a hub at {X}, grew.", "AX"),
        ("[ORG] has a hub at [GPE]", "{A}, which has hubs at {X} and {Y}, grew.", "AX AY"),
        ("[ORG] has a hub at [GPE]", "{A} has an office at {X}.", ""),
        ("[ORG] has a hub at [GPE]", "{P} has a hub at {X}.", ""),
        ("[ORG|tail] hired [PERSON]", "{P} and {Q} were hired by {A}.", "PA QA"),
        ("[PERSON] is the CEO of [ORG]", "{A} CEO {P} spoke.", "PA"),
        ("[PERSON] is the CEO of [ORG]", "{P}, the founder and CEO of {A}, spoke.", "PA"),
        ("[PERSON] is the CEO of [ORG]", "{P}, the former CEO of {A}, spoke.", ""),
        ("[ORG] will acquire [ORG]", "{B} will be acquired by {A}.", "AB"),
        ("[ORG] will acquire [ORG]", "{A} acquired {B}.", ""),
        ("[ORG] acquired [ORG]", "{A} acquired {B}'s main rival.", ""),
        ("[ORG] acquired [ORG]", "{A} acquired {B} shares.", ""),
        ("[ORG] has a hub at [GPE]", "{A} has no hub at {X}.", ""),
        ("if [ORG] buys [ORG]", "We lose if {A} buys {B}.", "AB"),
        ("[PERSON] founded [ORG]", "A friend of {P} founded {A}.", ""),
        ("from [GPE] ... to [*]", "He flew from {X} very quickly to {Y}.", "XY"),
        ("from [GPE] to [GPE]", "He sold {X} to {Y}.", ""),
    ],
)
def test_templates(nlp, template, sentence, expected):
    with_rules(nlp, [{"label": "r", "pattern": template}])
    modality = "any" if template.startswith(("if", "[ORG] will")) else "asserted"
    assert found(nlp, sentence, modality) == {(head, "r", tail) for head, tail in expected.split()}


BUILTIN = {
    "{P} works for {A}.": "P works_for A",
    "{P}, a spokesman for {A}, declined.": "P works_for A",
    "{P}, the vice president of {A}, spoke.": "P works_for A",
    "{A} CEO {P} spoke.": "P leads A, P works_for A",
    "{P} is the chief executive officer of {A}.": "P leads A, P works_for A",
    "{P}, the head of {A}, spoke.": "P leads A, P works_for A",
    "{P}, who leads {A}, spoke.": "P leads A, P works_for A",
    "{A} was founded by {P} and {Q}.": "P founded A, Q founded A",
    "{P} co-founded {A}.": "P founded A",
    "{A} co-founder {P} spoke.": "P founded A",
    "{P}, the founder and chairman of {A}, spoke.": "P founded A, P leads A, P works_for A",
    "{A} took over {B}.": "A acquired B",
    "{A}'s acquisition of {B} was costly.": "A acquired B",
    "{B}, a subsidiary of {A}, grew.": "B subsidiary_of A",
    "{A} owns {B}.": "B subsidiary_of A",
    "{A} is headquartered in {X}.": "A based_in X",
    "{X}-based {A} grew.": "A based_in X",
    "{X} is a city in {Y}.": "X located_in Y",
    "{X} is in {Y}.": "X located_in Y",
    "Born in {X}, {P} studied law.": "P born_in X",
    "{P} was born and raised in {X}.": "P born_in X",
    "{P} is married to {Q}.": "P spouse_of Q",
    "{P} came with {Q}'s husband.": "",
    "{P} read about {A}.": "",
    "{P} no longer works for {A}.": "",
    "{P}, the ex-CEO of {A}, spoke.": "",
    "{P}, the former chairman and CEO of {A}, spoke.": "",
    "{P}, the vice-president of {A}, spoke.": "P works_for A",
    "{P} was born in {X}, not {Y}.": "P born_in X",
    "{P} and {Q} were born in {X} and {Y}, respectively.": "P born_in X, Q born_in Y",
    "{P} and {Q}, the founders of {A}, spoke.": "P founded A, Q founded A",
    "{A} founders {P} and {Q} spoke.": "P founded A, Q founded A",
    "{A}'s proposed acquisition of {B} collapsed.": "",
    "{P} and {Q} married in 2001.": "P spouse_of Q",
    "They grow fruits such as apples and pears.": "apples is_a fruits, pears is_a fruits",
    "They grow apples and other fruits.": "apples is_a fruits",
    "They grow such fruits as apples.": "apples is_a fruits",
    "They grow fruits, including apples.": "apples is_a fruits",
    "They grow fruits, especially apples.": "apples is_a fruits",
}


def test_other_rules(nlp):
    example = {"label": "r", "example": "[Mira|head] and [Tom|tail] are married."}
    with_rules(
        nlp, [example, {"label": "s", "path": "head <nsubj * >dobj * >of tail", "head": "*"}]
    )
    assert found(nlp, "{P} and {Q} are married.") == {("P", "r", "Q")}
    assert not found(nlp, "{P} and {Q} are enemies.")
    assert found(nlp, "{A} bought shares of {B}.") == {("A", "s", "B")}


@pytest.mark.parametrize("token", [{"LEMMA": "buy"}, {"_": {"unknown": True}}])
def test_a_rule_that_cannot_run_is_refused_before_it_is_saved(tmp_path, token):
    with pytest.raises(RelxError, match="rule 0: spaCy refuses"):
        rules = [{"label": "r", "pattern": [{}, token, {}]}]
        spacy_relx.train(output=tmp_path, base="blank:en", rules=rules)


def test_builtin_rules(nlp):
    with_rules(nlp, "builtin")
    assert {sentence: found(nlp, sentence) for sentence in BUILTIN} == {
        sentence: {tuple(each.split()) for each in facts.split(", ") if each}
        for sentence, facts in BUILTIN.items()
    }


def test_rules_run_without_a_parser_unless_they_need_one(blank):
    ruler = with_rules(blank, [{"label": "r", **KINDS["template"]}])
    assert found(blank, "{A} Bought the {B}, {C} and {X}.") >= {("A", "r", "B")}
    assert found(blank, "{A} bought {B} and {C}.") == {("A", "r", "B"), ("A", "r", "C")}
    ruler.add_patterns([{"label": "code", "regex": r"(?P<head>\w+) has the code (?P<tail>\d+)"}])
    assert triples(blank("🙂 Salt has the code 42.")) == {("Salt", "code", "42")}
    ruler.add_patterns([{"label": "r", **KINDS["path"]}])
    with pytest.raises(RelxError, match="rule 0: This rule needs a pipeline with a parser"):
        blank("Text.")


def test_the_habits_of_the_span_ruler(nlp, tmp_path):
    rules = [{"label": "r", "id": kind, **rule} for kind, rule in KINDS.items()]
    ruler = with_rules(nlp, [*rules, {"label": "s", "pattern": "[*] met [*]", "score": 0.4}])
    assert (len(ruler), ruler.labels, "r" in ruler) == (7, ("r", "s"), True)
    ruler.remove_by_id("template")
    text = "Microsoft acquired Intel. John Smith met Mary Jones."
    assert [(r.rule, r.score) for r in nlp(text)._.relations] == [
        ("example", 1),
        ("[*] met [*]", 0.4),
    ]
    ruler.threshold = 0.5
    ruler.to_disk(tmp_path / "rules.jsonl")
    assert list(srsly.read_jsonl(tmp_path / "rules.jsonl")) == ruler.patterns
    assert (
        spacy.blank("en").add_pipe("relation_ruler").from_bytes(ruler.to_bytes()).ids == ruler.ids
    )
    nlp.to_disk(tmp_path / "model")
    docs = spacy.load(tmp_path / "model").pipe([text, ""] * 2, n_process=2)
    assert [[r.rule for r in doc._.relations] for doc in docs] == [["example"], []] * 2
    ruler.remove("r")
    assert ruler.labels == ("s",)


def test_given_pairs_and_the_schema_limit_the_matches(nlp):
    candidates = nlp.add_pipe("relation_candidates")
    with_rules(nlp, [{"label": "r", "pattern": "[*|tail] met [*]"}])
    marked = "{P} met {Q} and {A}.".format(**NAMES)
    assert len(found_in(nlp, marked)) == 2
    assert found_in(nlp, marked, pairs=[[0, 2]]) == {("Microsoft", "r", "John Smith")}
    candidates.set_schema({"r": {"head": "PERSON", "tail": "PERSON", "symmetric": True}})
    assert found_in(nlp, marked) == {("John Smith", "r", "Mary Jones")}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"pattern": "[ORG] grew"}, "two slots"),
        ({"pattern": "[ORG|head] and [ORG|head]"}, "Both slots"),
        ({"pattern": [{"LEMA": "a"}, {}]}, "spaCy refuses"),
        ({"pattern": [{"ROLE": "head"}, {}]}, "another"),
        ({"pattern": [{"RIGHT_ID": "head"}, {"RIGHT_ID": "tail"}]}, "spaCy refuses"),
        ({"regex": "(?P<head>a"}, "regular expression is wrong"),
        ({"regex": "(a) (b)"}, "needs the groups"),
        ({"path": "head nsubj tail"}, "words and links in turn"),
        ({"path": "head >of tail; a >of b"}, "must join"),
        ({"path": "head <nsubjpass buy >agent tail"}, "no link 'nsubjpass'"),
        ({"pattern": "[A] bought|sold [B]"}, "round brackets"),
        ({"example": "[A|head] and [B|tail]."}, "Nothing but a conjunction"),
        ({"example": "Mira left."}, "must mark"),
        ({"regex": "a", "path": "b"}, "exactly one"),
        ({"pattern": "[A] [B]", "score": 2}, '"score" must'),
        ({"pattern": "[A] [B]", "lable": "x"}, "unknown key 'lable'"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(blank, tmp_path, rule, message):
    good = {"label": "r", **KINDS["template"]}
    (path := tmp_path / "rules.jsonl").write_text(
        f"{json.dumps(good)}\n\n{json.dumps({'label': 'r', **rule})}\n"
    )
    ruler = blank.add_pipe("relation_ruler")
    with pytest.raises(RelxError, match=f"rules.jsonl, line 3: .*{message}"):
        ruler.add_patterns(path)
    assert not len(ruler)


def test_a_dump_of_names_is_read_in_parts(nlp):
    with_rules(nlp, [{"label": "r", **KINDS["path"]}])
    doc = doc_of(nlp, unlabeled(", ".join(f"[N{n}|ORG]" for n in range(300))))
    with pytest.warns(RelxWarning, match="in parts"):
        assert not nlp(doc)._.relations


def test_one_command_gives_a_table_that_names_the_rules(tmp_path):
    output = tmp_path / "table.csv"
    spacy_relx.extract(
        "en_core_web_md", ["Microsoft bought Intel."], rules="builtin", output=output
    )
    assert ",relation_ruler,acquired/verb," in output.read_text().splitlines()[1]
