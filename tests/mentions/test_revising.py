"""A recognizer's entities are made whole, and what the user gave or labeled stays."""

import re

import pytest
import spacy
import srsly
from spacy.tokens import Span

from spacy_relx.api.building import add_text_cleaning
from spacy_relx.errors import RelxWarning
from spacy_relx.mentions.numbers import whole_amounts, whole_dates
from spacy_relx.mentions.revising import Reviser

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
