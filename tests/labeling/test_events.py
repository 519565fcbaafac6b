import pytest

from spacy_relx.doc.schema import RelationType, Schema
from spacy_relx.labeling.events import with_plans


@pytest.mark.parametrize(
    ("claim", "plan"),
    [
        ("{head} bought {tail}.", "{head} wants to buy {tail}."),
        ("{head} acquires {tail}.", "{head} wants to acquire {tail}."),
        ("{tail} sued {head}.", "{tail} wants to sue {head}."),
        ("{head} causes {tail}.", ""),
        ("{head} supplies {tail}.", ""),
        ("{head} owned {tail}.", ""),
        ("{head} works for {tail}.", ""),
    ],
)
def test_only_a_single_act_has_a_plan(base, claim, plan):
    assert with_plans(Schema({"it": RelationType(claim=claim)}), base)["it"].plan == plan
