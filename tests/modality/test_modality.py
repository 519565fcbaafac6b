import random

import pytest
from spacy.tokens import Doc

from spacy_relx.doc.relation import MODALITIES, PLAIN
from spacy_relx.modality import modality_of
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
        {A} acquired {B} to expand abroad.
        {P} played for clubs such as Halden, {A} or Norvik.
        {A} is a side effect of [aspirin|DRUG] or ibuprofen.
        The [seizures|DISEASE] were due to [isoniazid|DRUG].
        {P} appeared in the horror film [Epitaph|WORK].
        {P} recorded "[Black or White|WORK]" in 1991.""",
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

# For each way to withhold a claim: sentences that do so, and look-alikes that state the fact.
KINDS = {
    "contractions": (
        """{A} didnt acquire {B}.
        {P} doesnt work for {A}.
        {A} didn´t acquire {B}.
        {A} wont buy {B}.
        {A} DID NOT ACQUIRE {B}""",
        """{P} was born in {X}, not far from the coast.
        Not surprisingly, {A} bought {B}.
        {A} bought {B}, not Intel.""",
    ),
    "governors of clauses": (
        """{A} threatened to buy {B}.
        {P} pretended that she worked for {A}.
        {P} lied about working for {A}.
        {A} raised money to buy {B}.
        Investors fear that {A} has acquired {B}.
        The story that {P} founded {A} spread quickly.
        It is doubtful that {A} bought {B}.
        {A} bought {B}, a blogger speculated.
        {P} posed as the CEO of {A}.
        I don't know that {A} bought {B}.""",
        """{A} managed to acquire {B}.
        {P} went on to found {A}.
        {P} left Intel to join {A}.
        Tom did not know that {P} works for {A}.
        It was {P} who founded {A}.
        We are pleased to announce that {A} has acquired {B}.
        {A} acquired {B}; the shares may rise.
        After acquiring {B}, {A} may cut jobs.
        {P} was named CEO of {A}.
        {P} (born 3 May 1970 in {X}) is a chemist.""",
    ),
    "governors of events": (
        """Shareholders voted against {A}'s acquisition of {B}.
        {A} postponed its acquisition of {B}.
        {A} backed away from its takeover of {B}.
        Regulators are reviewing the acquisition of {B} by {A}.
        {A}'s acquisition of {B} is on hold.
        {A}'s mooted purchase of {B} lifted the shares.
        {P}'s appointment as CEO of {A} was put off.""",
        """{A}'s acquisition of {B} was completed in May.
        Since {A}'s acquisition of {B}, profits have doubled.
        {A} announced the completion of its acquisition of {B}.
        {A}'s 2015 acquisition of {B} was a disaster.
        Sales rose because of {A}'s acquisition of {B}.""",
    ),
    "speakers and sources": (
        """An earlier version of this article incorrectly stated that {P} founded {A}.
        This article originally said that {P} founded {A}.
        The company never said that {P} founded {A}.
        A hoax press release said that {A} had acquired {B}.
        It is said that {P} was born in {X}.
        According to unconfirmed reports, {A} acquired {B}.
        According to local folklore, {P} was born in {X}.
        According to a report that was later withdrawn, {A} acquired {B}.
        {A} ostensibly acquired {B}.""",
        """Court records show that {P} founded {A}.
        According to a filing, {A} acquired {B}.
        "{A} bought {B}," Keller said.
        {A} quietly bought {B} last year.""",
    ),
    "future time": (
        """{A} is buying {B} next year.
        {P} joins {A} in March.
        {P} is working for {A} from next week.
        {A} completes its acquisition of {B} tomorrow.
        In 2099 {A} acquires {B}.""",
        """{P} is working for {A}.
        In 1998, {P} founds {A}.
        {P} became CEO of {A} the next year.
        {A} bought {B} and will rename it next year.""",
    ),
    "alternatives": (
        """Either {P} or Tom Keller founded {A}.
        {P} was born in {X} or Bergen.
        {A} acquired or leased {B}.""",
        """{A} acquired {B} for two or three million dollars.
        {P} was born in {X} in 1970 or 1971.""",
    ),
    "questions, conditions, orders and wishes": (
        """Has {A} acquired {B}
        Is {P} the CEO of {A}
        So {P} works for {A}, right?
        Once {A} acquires {B}, prices will rise.
        As long as {P} works for {A}, she is insured.
        {A} buys {B} provided that regulators agree.
        Please confirm that {P} works for {A}.
        I wish {P} worked for {A}.""",
        """Did {P}, the CEO of {A}, resign?
        {P} founded {A}. Did anyone notice?
        {A} bought {B} and asked "Why not?"
        When {A} bought {B} in 2010, nobody objected.
        Because {A} bought {B}, prices may rise.""",
    ),
    "fiction": (
        """In the novel, {P} works for {A}.
        In an alternate timeline, {A} acquired {B}.
        In the best case, {A} acquires {B}.
        The novel imagines a world where {A} acquired {B}.""",
        """{P} works in film at {A}.
        In a bid to expand, {A} bought {B}.
        As expected, {A} acquired {B}.""",
    ),
    "headlines and labels": (
        """{A} To Acquire {B}
        {A} Denies Buying {B}
        Rumour: {A} acquired {B}.
        Not true: {P} founded {A}.
        Goal: {A} acquires {B}.
        Unconfirmed - {A} bought {B}.""",
        """{A} buys {B} in $2bn deal
        Update: {A} acquired {B}.
        March 2020: {P} joins {A}.
        After a failed merger (in 2019), {A} bought {B}.""",
    ),
    "second thoughts": (
        """{A} acquired {B} (unconfirmed).
        {A} acquired {B}, or so the rumour goes.
        {A} bought {B}, a claim that the bank denies.
        {P} founded {A}. That is not true.""",
        """{A} acquired {B}, which denied any wrongdoing.
        {A} acquired {B}, but it denied that jobs would go.
        {A} bought {B}. The deal was not cheap.""",
    ),
}


def read(nlp, sentence, label="related"):
    doc = nlp(doc_of(nlp, unlabeled(sentence.strip().format(**NAMES))))
    return modality_of(*doc.spans["relx_given"], label)


@pytest.mark.parametrize("modality", SENTENCES)
def test_what_a_sentence_claims(nlp, modality):
    found = {sentence: read(nlp, sentence) for sentence in SENTENCES[modality].splitlines()}
    assert {sentence: each for sentence, each in found.items() if each != modality} == {}


@pytest.mark.parametrize("kind", KINDS)
def test_a_fact_must_earn_asserted(nlp, kind):
    withheld, stated = (sentences.splitlines() for sentences in KINDS[kind])
    assert [sentence for sentence in withheld if read(nlp, sentence) in PLAIN] == []
    assert [sentence for sentence in stated if read(nlp, sentence) != "asserted"] == []


def test_another_block_has_no_say(nlp):
    for text in ("Myth:\n\n{A} acquired {B}.", "{A} acquired {B}\n\nDid anyone notice?"):
        assert read(nlp, text) == "asserted"


@pytest.mark.parametrize(
    ("between", "modality"),
    [("bought", "asserted"), ("never bought", "negated"), ("hates buying", "uncertain")],
)
def test_a_sentence_that_the_parser_broke_in_two_is_still_read(blank, between, modality):
    words = ["Brantex", *between.split(), "Quillon"]
    tags = {"bought": "VBD", "never": "RB", "hates": "VBZ", "buying": "VBG"}
    doc = Doc(
        blank.vocab,
        words,
        heads=list(range(len(words))),
        deps=["ROOT"] * len(words),
        tags=[tags.get(word, "NNP") for word in words],
        pos=[{"V": "VERB", "R": "ADV", "N": "PROPN"}[tags.get(word, "N")[0]] for word in words],
    )
    assert modality_of(doc[:1], doc[-1:], "acquired") == modality


def test_it_is_unknown_across_sentences(nlp):
    assert read(nlp, "{A} is growing. It has its eye on {B}.") == "unknown"


def test_any_two_spans_get_a_modality(nlp):
    text = " ".join(sentences for pair in KINDS.values() for sentences in pair).format(
        A="Brantex", B="Quillon", P="Mary Jones", X="Oslo"
    )
    doc, draw = nlp(text), random.Random(0)
    for _ in range(2000):
        start = draw.randrange(len(doc))
        other = min(max(start + draw.randint(-8, 8), 0), len(doc) - 1)
        assert modality_of(doc[start : start + 2], doc[other : other + 1], "related") in MODALITIES


def test_the_labels_own_word_is_no_cue(nlp):
    assert read(nlp, "{P} resigned from {A}.", "ResignedFrom") == "asserted"
    assert read(nlp, "{P} did not resign from {A}.", "ResignedFrom") == "negated"
    assert read(nlp, "{P} did not quit {A}.", "left") == "negated"
    assert [read(nlp, "{A} fired {P}.", name) for name in ("fired", "hired")] == [
        "asserted",
        "former",
    ]
    assert read(nlp, "{P} rejected {A}.", "rejected") == "asserted"
    assert read(nlp, "{A} threatened to sue {B}.", "threatened_to_sue") == "asserted"


def test_it_is_unknown_without_a_parse(blank):
    assert read(blank, "{A} did not acquire {B}.") == "unknown"


def test_a_model_never_gives_a_denial_as_the_plain_fact(model):
    for verb, modality in (("acquired", "asserted"), ("has not acquired", "negated")):
        (relation,) = model(f"Microsoft {verb} Intel.")._.relations
        assert relation.modality == modality
