"""With a parser whose labels are not those of the rules' graph, paths say that they cannot work."""

import pytest
import spacy
from spacy.training import Example

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from tests.helpers import unlabeled

TEXT = "Mira leitet Quillon"


@pytest.fixture
def german():
    nlp = spacy.blank("de")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    parse = {"heads": [1, 1, 1], "deps": ["sb", "ROOT", "oa"]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(TEXT), parse)])
    return nlp


def test_a_path_rule_is_refused_and_a_loaded_one_warns(german):
    ruler = german.add_pipe("relation_ruler")
    ruler.add_patterns([{"label": "runs", "path": "head <nsubj leiten >dobj tail"}])
    with pytest.raises(RelxError, match=r"rule 0: This rule cannot match.*oa, sb"):
        ruler.check_pipeline(is_final=False)
    with pytest.warns(RelxWarning, match="rule 0: This rule cannot match"):
        german(TEXT)


def test_seeds_say_that_they_give_no_rules(german):
    for name in ("relation_candidates", "relation_featurizer", "label_propagation_rel"):
        german.add_pipe(name)
    texts = [unlabeled(f"[{name}|PER] leitet [Quillon|ORG]") for name in ("Mira", "Oren")]
    with pytest.warns(RelxWarning, match="No rules are learned.*oa, sb.*snowball"):
        spacy_relx.fit(german, unlabeled=texts, seeds=[("Mira", "runs", "Quillon")])
