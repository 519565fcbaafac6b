"""A user's regular expression cannot hang a run."""

import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.rules import expressions
from spacy_relx.rules.expressions import Expression
from tests.helpers import doc_of, triples, unlabeled

SLOW = r"^(a|aa)+$"
MARKED = f"[Mira|P] {'a' * 70}b [Quillon|O]"
SLOW_RULES = {
    "regex": {"regex": r"(?P<tail>(\w+\s?)+)(a|aa)+ was bought by (?P<head>\w+)"},
    "token": {"pattern": [{}, {"TEXT": {"REGEX": SLOW}}, {}]},
    "list": {"pattern": [{}, {"LOWER": {"REGEX": {"IN": [SLOW]}}}, {}]},
}


@pytest.fixture(autouse=True)
def little_time(monkeypatch):
    monkeypatch.setattr(expressions, "TIME_LIMIT", 0.05)


@pytest.mark.parametrize("rule", SLOW_RULES.values(), ids=SLOW_RULES)
def test_a_slow_expression_is_stopped_and_named(blank, rule):
    blank.add_pipe("relation_ruler").add_patterns([{"label": "owns", "id": "slow one", **rule}])
    # Other processes get the pipeline by pickling, which compiles the matchers again.
    for nlp in (blank, pickle.loads(pickle.dumps(blank))):
        with pytest.raises(RelxError, match="rule 0: The rule for 'owns', slow one, was stopped"):
            nlp(doc_of(nlp, unlabeled(MARKED)))


def test_a_slow_expression_in_a_tree_pattern_is_stopped(nlp):
    tail = {"LEFT_ID": "head", "REL_OP": ".*", "RIGHT_ID": "tail", "RIGHT_ATTRS": {}}
    pattern = [{"RIGHT_ID": "head", "RIGHT_ATTRS": {"TEXT": {"REGEX": SLOW}}}, tail]
    nlp.add_pipe("relation_ruler").add_patterns([{"label": "owns", "pattern": pattern}])
    with pytest.raises(RelxError, match="was stopped"):
        nlp(doc_of(nlp, unlabeled(MARKED)))


def test_extract_tries_a_slow_rule_only_once(blank, tmp_path, monkeypatch):
    blank.add_pipe("relation_ruler").add_patterns([{"label": "owns", **SLOW_RULES["regex"]}])
    tried, find_all = [], Expression.find_all
    monkeypatch.setattr(Expression, "find_all", lambda *call: tried.append(1) or find_all(*call))
    with pytest.raises(RelxError, match="was stopped"):
        spacy_relx.extract(blank, [unlabeled(MARKED)] * 8, output=tmp_path / "out.jsonl")
    assert len(tried) == 1


def test_sound_token_expressions_still_match(blank):
    pattern = [{"TEXT": {"REGEX": "^M"}}, {"LOWER": {"REGEX": {"IN": ["^own", "^has"]}}}, {}]
    blank.add_pipe("relation_ruler").add_patterns([{"label": "owns", "pattern": pattern}])
    for verb, expected in (("owns", {("Mira", "owns", "Quillon")}), ("disowns", set())):
        assert triples(blank(doc_of(blank, unlabeled(f"[Mira|P] {verb} [Quillon|O]")))) == expected


@given(
    st.sampled_from(
        [r"(?i)\bé\w*", r"(?a)\w+", r"(?P<x>a)(?P=x)?", r"(?<=a) b?", r"a{,2}", r"a{s}"]
    ),
    st.text("aÉéb {}s", max_size=12),
)
def test_an_expression_matches_what_re_matches(pattern, text):
    found = Expression(re.compile(pattern)).find_all(text)
    assert [each.span() for each in found] == [each.span() for each in re.finditer(pattern, text)]
