import pytest

from spacy_relx.rules.modality import modality_of
from tests.helpers import doc_of, unlabeled

NAMES = {"A": "[Brantex|ORG]", "B": "[Quillon|ORG]", "P": "[Mary Jones|PERSON]", "X": "[Oslo|GPE]"}
SENTENCES = {
    "asserted": """{A} acquired {B}.
        {A}, which acquired {B}, may not survive.
        {P}, the CEO of {A}, did not comment.
        {A} did not hesitate and bought {B}.
        Born in {X}, {P} never returned.
        {A} not only acquired {B} but doubled its size.
        Analysts said that {A} bought {B} in May.
        {P} has not left {A}.
        {P}, a former teacher, works for {A}.
        {A} bought {B} because it could not build its own plant.
        {A} completed its acquisition of {B}.
        {A} CEO {P} plans to retire.
        {P} founded {A}, which no longer exists.
        {A} is based in {X} and has no debt.
        {P} confirmed that she works for {A}.
        {P} did not join {A} until 2005.
        {A} is used to treat {B}.
        {A}, not Intel, acquired {B}.
        {A} next acquired {B}.
        With no warning, {A} bought {B}.
        {A} acquired {B} to expand abroad.""",
    "negated": """{A} did not acquire {B}.
        {B} was never owned by {A}.
        {A} hasn’t acquired {B}.
        {P} isn’t the CEO of {A}.
        {A} bought Intel instead of {B}.
        {A} denied that it had bought {B}.
        {A} failed to acquire {B}.
        {A} has no plans to buy {B}.
        {A} will not buy {B}.
        {A}'s acquisition of {B} fell through.
        Regulators blocked {A}'s takeover of {B}.
        {P} was born in Bergen, not {X}.
        {P} is not the CEO of {A}.
        It is not true that {P} founded {A}.
        Neither {A} nor its parent owns {B}.
        {P} has no connection to {A}.
        Reports that {A} bought {B} are false.
        At no point has {A} held shares in {B}.
        There is no partnership between {A} and {B}.
        {P} turned down a job at {A}.""",
    "uncertain": """Had {A} acquired {B}, things would differ.
        {P} is the next CEO of {A}.
        {A} may acquire {B}.
        {A} will acquire {B} next year.
        {A} plans to buy {B}.
        {A} is in talks to buy {B}.
        Did {A} acquire {B}?
        If {A} acquires {B}, prices will rise.
        {A} is rumored to be buying {B}.
        {A} reportedly bought {B}.
        It is unclear whether {P} works for {A}.
        {A}'s proposed acquisition of {B} worries unions.
        {A} did not deny that it bought {B}.
        {A} might not buy {B}.
        {P} is set to join {A}.
        {A} is going to move to {X}.
        {A} is considering a takeover of {B}.
        Analysts believe that {A} owns {B}.""",
    "former": """{P}, the former CEO of {A}, spoke.
        Former {A} CEO {P} spoke.
        {P} no longer works for {A}.
        {P} does not work for {A} anymore.
        {P} used to work for {A}.
        {A} was based in {X} until 2019.
        {P} resigned from {A}.
        {P} stepped down as chairman of {A}.
        {P} led {A} from 2001 to 2009.
        {B} was once a subsidiary of {A}.
        {P}, an ex-employee of {A}, sued.
        {P}, formerly of {A}, spoke.
        {P} is no longer the CEO of {A}.
        {A} sold its stake in {B}.
        The partnership between {A} and {B} ended in 2019.
        {A} ended its partnership with {B}.""",
}


def read(nlp, sentence, label="related"):
    doc = nlp(doc_of(nlp, unlabeled(sentence.strip().format(**NAMES))))
    return modality_of(*doc.spans["relx_given"], label)


@pytest.mark.parametrize("modality", SENTENCES)
def test_what_a_sentence_claims(nlp, modality):
    found = {sentence: read(nlp, sentence) for sentence in SENTENCES[modality].splitlines()}
    assert {sentence: each for sentence, each in found.items() if each != modality} == {}


def test_the_labels_own_word_is_no_cue(nlp):
    assert read(nlp, "{P} resigned from {A}.", "ResignedFrom") == "asserted"
    assert read(nlp, "{P} did not resign from {A}.", "ResignedFrom") == "negated"
    assert read(nlp, "{P} did not quit {A}.", "left") == "negated"
    assert [read(nlp, "{A} fired {P}.", name) for name in ("fired", "hired")] == [
        "asserted",
        "former",
    ]
    assert read(nlp, "{P} rejected {A}.", "rejected") == "asserted"


def test_it_is_unknown_without_a_parse(blank):
    assert read(blank, "{A} did not acquire {B}.") == "unknown"


def test_a_model_never_gives_a_denial_as_the_plain_fact(model):
    for verb, modality in (("acquired", "asserted"), ("has not acquired", "negated")):
        (relation,) = model(f"Microsoft {verb} Intel.")._.relations
        assert relation.modality == modality
