"""A recognizer's entities are made whole, and what the user gave or labeled stays."""

import re

import pytest
import spacy
import srsly
from spacy.tokens import Span

from spacy_relx.api.building import add_text_cleaning
from spacy_relx.errors import RelxWarning
from spacy_relx.mentions.name_edges import whole_names
from spacy_relx.mentions.name_types import weighed_types
from spacy_relx.mentions.numbers import whole_amounts, whole_dates
from spacy_relx.mentions.revising import TRUST_IN_TRANSFORMER, Reviser
from tests.helpers import doc_of, triples, unlabeled

MARKED = re.compile(r"\[(.+?)\|(\w+)]")
BLANK = spacy.blank("en")
add_text_cleaning(BLANK)


def guessed(marked, nlp=BLANK):
    """Return a Doc whose entities are the guesses that are marked as [text|TYPE]."""
    doc, spans = nlp(MARKED.sub(r"\1", marked)), []
    for match in MARKED.finditer(marked):
        start = len(MARKED.sub(r"\1", marked[: match.start()]))
        spans.append(doc.char_span(start, start + len(match[1]), match[2]))
    doc.ents = spans
    return doc


def shown(spans):
    return " ".join(f"[{span.text}|{span.label_}]" for span in spans)


def mentions_in(nlp, text):
    doc = nlp(text)
    return shown(doc.spans["relx_mentions"])


@pytest.fixture
def finding(nlp):
    add_text_cleaning(nlp)
    nlp.add_pipe("relation_candidates")
    return nlp


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("It cost £[328|MONEY]m in all.", "[£328m|MONEY]"),
        ("It cost £[328|MONEY]m. We paid.", "[£328m|MONEY]"),
        ("It cost $[1.2bn|ORG] (£600m).", "[$1.2bn|MONEY] [£600m|MONEY]"),
        ("It cost HK$3bn, or USD 2 million.", "[HK$3bn|MONEY] [USD 2 million|MONEY]"),
        ("It cost [5|CARDINAL]m [euros|DATE].", "[5m euros|MONEY]"),
        ("It cost 3bn [Swiss|NORP] francs.", "[3bn Swiss francs|MONEY]"),
        ("It cost [more than $9|MONEY]m then.", "[more than $9m|MONEY]"),
        ("It cost [between $5bn and $6bn|MONEY].", "[$5bn|MONEY] [$6bn|MONEY]"),
        ("It cost $[5|MONEY]-10m then.", "[$5-10m|MONEY]"),
        ("It has [3.5|CARDINAL]m users.", "[3.5m|CARDINAL]"),
        ("He was in [The $5 Movie|WORK_OF_ART].", "[The $5 Movie|WORK_OF_ART]"),
        ("Born [9|CARDINAL] [February 1773|DATE].", "[9 February 1773|DATE]"),
        ("Born [9|CARDINAL]\n[February 1773|DATE].", "[9\nFebruary 1773|DATE]"),
        ("Born [July 2|DATE], [626|DATE].", "[July 2, 626|DATE]"),
        ("Ada ([1751-1834|DATE]) left.", "[1751|DATE] [1834|DATE]"),
        ("Ada ([1751–1834|CARDINAL]) left.", "[1751|DATE] [1834|DATE]"),
        ("Ada (1751—1834) left.", "[1751|DATE] [1834|DATE]"),
        ("Ada (1952-) left.", "[1952|DATE]"),
        ("Ada ([1751–4 March 1841|DATE]) left.", "[1751|DATE] [4 March 1841|DATE]"),
        (
            "Ada ([9 February 1773 – 4 March 1841|DATE]) left.",
            "[9 February 1773|DATE] [4 March 1841|DATE]",
        ),
        (
            "Ada ([May 19, 1896-April 12, 1970|DATE]) left.",
            "[May 19, 1896|DATE] [April 12, 1970|DATE]",
        ),
        ("She sat [between 1937 and 1984|DATE] there.", "[1937|DATE] [1984|DATE]"),
        ("She won in 1995–96 there.", "[1995–96|DATE]"),
        ("She won [the 1995-96 season|DATE].", "[the 1995-96 season|DATE]"),
        ("She won [the 1995–1996 season|DATE].", "[the 1995–1996 season|DATE]"),
        ("It met on [3–5 May 1999|DATE].", "[3–5 May 1999|DATE]"),
        ("It met on 2004-03-15 there.", "[2004-03-15|DATE]"),
        ("It met in [late 2004|DATE].", "[late 2004|DATE]"),
        ("It is [1500-2000 metres|QUANTITY] high.", "[1500-2000 metres|QUANTITY]"),
        ("It had [1500|CARDINAL] soldiers.", "[1500|CARDINAL]"),
        ("She saw the [September 11 Memorial|FAC].", "[September 11 Memorial|FAC]"),
        ("She played [BWV 1007-1012|WORK_OF_ART].", "[BWV 1007-1012|WORK_OF_ART]"),
    ],
)
def test_amounts_and_dates_are_whole(marked, expected):
    doc = guessed(marked)
    assert shown(whole_dates(doc, whole_amounts(doc, doc.ents))) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Janet Maria|PERSON] [Huntington|GPE] left.", "[Janet Maria Huntington|PERSON]"),
        ("We met Amandeep [Narayan Khare|PERSON].", "[Amandeep Narayan Khare|PERSON]"),
        ('[Oren|PERSON] "Red" [Hale|ORG] left.', '[Oren "Red" Hale|PERSON]'),
        ("We met [Ines van|PERSON] Dijk.", "[Ines van Dijk|PERSON]"),
        ("We met [Ines|PERSON] de [Souza|GPE].", "[Ines de Souza|PERSON]"),
        ("It is at [the University|ORG] of [Bergen|GPE].", "[the University of Bergen|ORG]"),
        ("[Keller joined Quillon|PERSON] then.", "[Keller|PERSON]"),
        ("We met President [Janet Cole|PERSON].", "[Janet Cole|PERSON]"),
        ("We met [Quillon|ORG] CEO [Tom Hale|PERSON].", "[Quillon|ORG] [Tom Hale|PERSON]"),
        ("It is at [Halden Bank|ORG] of [Oslo|GPE].", "[Halden Bank|ORG] [Oslo|GPE]"),
        ("We gave [Janet Cole|PERSON] [Quillon|ORG].", "[Janet Cole|PERSON] [Quillon|ORG]"),
    ],
)
def test_names_are_whole(base, marked, expected):
    doc = guessed(marked, base)
    assert shown(whole_names(doc, doc.ents)) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Brantex|PERSON] bought [Hexal|PERSON].", "ORG ORG"),
        ("Brantex has bought Hexal.", "ORG ORG"),
        ("[Hexal|GPE] was acquired by [Brantex|GPE].", "ORG ORG"),
        ("[Norvik|ORG] took over [Esker|PERSON] and [Castell|PERSON].", "ORG ORG ORG"),
        ("[Norvik|ORG] bought [Esker|PERSON]. We like [Esker|PERSON].", "ORG ORG ORG"),
        ("[Chelsea|ORG] bought [Didier Drogba|PERSON].", "ORG PERSON"),
        ("[Chelsea|ORG] bought [Kolo Toure|PERSON].", "ORG PERSON"),
        ("[Didier Drogba|PERSON] left. [Chelsea|ORG] bought [Drogba|GPE].", "PERSON ORG PERSON"),
        ("[Voss|PERSON] bought a house.", "PERSON"),
        ("[Russia|GPE] sold [Alaska|GPE].", "GPE GPE"),
        ("[Google|ORG] hired [Wells Fargo|ORG].", "ORG ORG"),
        ("[Ines Tarnby|ORG] is a civil servant. [Tarnby|NORP] left.", "PERSON PERSON"),
        ("[Ines Tarnby|PERSON] spoke. Tarnby then left.", "PERSON PERSON"),
        ("[Henry Ford|PERSON] founded [Ford|ORG].", "PERSON ORG"),
        ("[Michael Dell|PERSON] spoke. [Dell|ORG] said it would grow.", "PERSON ORG"),
        ("[Tarnby|PERSON], a drugmaker, grew.", "ORG"),
        ("The brewer [Interbrew|ORG] grew.", "ORG"),
        ("They live in the town of [Esker|PERSON].", "GPE"),
        ("[Esker|ORG] is an album.", "WORK_OF_ART"),
        ("We like [Thackeray Capital|ORG]. We like [Esker River|ORG].", "ORG GPE"),
        ("[Hexal|ORG] said so. [Hexal|ORG] fell. We like [Hexal|GPE].", "ORG ORG ORG"),
    ],
)
def test_a_type_is_weighed_against_the_document(base, marked, expected):
    doc = guessed(marked, base)
    assert [span.label_ for span in weighed_types(doc, doc.ents)] == expected.split()


@pytest.mark.parametrize("gap", ["\n", " \n  ", "[1] "])
def test_a_name_is_made_whole_however_it_is_laid_out(finding, gap):
    text = "He entered the consulate, seeking documents to marry Turkish national Hatice{}Cengiz."
    for each in (" ", gap):
        doc = finding(text.format(each))
        last = doc.spans["relx_mentions"][-1]
        assert (last.text, last.label_) == (f"Hatice{each}Cengiz", "PERSON")


def test_a_trusted_recognizer_needs_more_evidence_against_it(base):
    doc = guessed("[Esker|ORG] is an album.", base)
    assert shown(weighed_types(doc, doc.ents, TRUST_IN_TRANSFORMER)) == "[Esker|ORG]"


def test_rules_get_the_weighed_types_but_given_mentions_keep_theirs(nlp):
    nlp.add_pipe("relation_ruler").add_patterns(
        [{"label": "acquired", "pattern": "[ORG] bought [ORG]"}]
    )
    assert triples(nlp("Brantex bought Hexal.")) == {("Brantex", "acquired", "Hexal")}
    assert not triples(nlp(doc_of(nlp, unlabeled("[Brantex|ORG] bought [Hexal|PERSON]."))))


def test_raw_text_gives_whole_amounts_and_dates(finding):
    found = mentions_in(finding, "Mira Voss (1751–1834) paid £328m. Her son paid $1.2bn.")
    assert found == "[Mira Voss|PERSON] [1751|DATE] [1834|DATE] [£328m|MONEY] [$1.2bn|MONEY]"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ada (1751–1834).", "Ada ( 1751 – 1834 ) ."),
        ("Ada[1] won\n2–1 in 1751–1834", "Ada [1 ] won \n 2–1 in 1751 – 1834"),
        ("Zidovudine (AZT)-induced pain.", "Zidovudine ( AZT ) - induced pain ."),
        ("It is cocaine- or CD4- and so on.", "It is cocaine - or CD4- and so on ."),
    ],
)
def test_fused_marks_become_tokens_and_the_text_stays(text, tokens):
    doc = BLANK(text)
    assert (doc.text, " ".join(token.text for token in doc)) == (text, tokens)


def test_entities_that_a_doc_comes_with_stay(finding):
    doc = finding.make_doc("Mira Voss (1751–1834) paid £328m for it.")
    doc.set_ents([Span(doc, 3, 4, "DATE"), Span(doc, 7, 8, "MONEY")], default="missing")
    assert mentions_in(finding, doc) == "[Mira Voss|PERSON] [1751–1834|DATE] [328|MONEY]"


def test_entities_of_the_users_patterns_stay(finding):
    ruler = finding.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "DATE", "pattern": "1751-1834"}])
    assert (
        mentions_in(finding, "Mira Voss (1751-1834) left.") == "[Mira Voss|PERSON] [1751-1834|DATE]"
    )


def test_labels_with_other_edges_overrule_a_revision(base):
    docs = [guessed("Ada ([1751-1834|DATE]) paid £[328|MONEY]m then.")]
    reviser = Reviser(base)
    reviser.fit(docs, [[docs[0].ents[0], Span(docs[0], 7, 10, "price")]])
    assert reviser.overruled == ["dates"]
    assert shown(reviser(docs[0], docs[0].ents)) == "[1751-1834|DATE] [£328m|MONEY]"


def test_rules_that_an_earlier_release_saved_keep_their_entities(nlp):
    add_text_cleaning(nlp)
    ruler = nlp.add_pipe("relation_ruler")
    ruler.from_bytes(srsly.msgpack_dumps({"format_version": 1, "choices": {}, "patterns": []}))
    ruler.from_bytes(ruler.to_bytes())
    with pytest.warns(RelxWarning, match="no rules"):
        doc = nlp("Mira Voss (1751–1834) paid £328m for it.")
    assert [span.text for span in doc.spans["relx_mentions"]] == ["Mira Voss", "1751–1834", "328"]
