import pytest
import spacy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, Token

from spacy_relx import RelxError
from spacy_relx.api.building import add_text_cleaning
from spacy_relx.doc.cleaning import clean
from spacy_relx.doc.hidden import Visible, is_hidden, visible_text
from spacy_relx.doc.sentences import sentence_starts, sentences_around
from tests.helpers import doc_of, unlabeled

PLAIN = "Norvik Systems acquired Quillon Labs. Janet Cole runs Coca-Cola."
PIECES = ["Norvik", "Labs", "ac-\n", "quired", "and", " ", " ", "\n", "\n\n", "\r\n", ".", "[1]"]
PIECES += ["- ", "\t", "(NYSE: NV)", "\xad", "\xa0", "🙂", "|", "OSLO (AP) - ", "\x00"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def annotations(doc):
    visible = [token for token, hidden in zip(doc, is_hidden(doc), strict=True) if not hidden]
    words = [(t.norm_, t.tag_, t.dep_, t.head.norm_) for t in visible if t.text != "."]
    return words, [(visible_text(entity), entity.label_) for entity in doc.ents]


@pytest.mark.parametrize(
    "text",
    [
        "Norvik Systems acquired Quillon Labs\nJanet Cole runs Coca-Cola",
        "1. Norvik Systems acquired Quillon Labs\r\n2. Janet Cole runs Coca-Cola\r\n",
        "Norvik Systems ac-\nquired Quil-\nlon Labs. Janet\nCole runs Coca-\nCola.",
        "Norvik Systems (NYSE: NV) acquired Quillon[1] Labs.[2][3] Janet Cole runs Coca-Cola [4].",
        "(Reuters) - Norvik\xa0Systems acquired Quil\xadlon Labs®. Janet Cole runs Coca-Cola (AP).",
    ],
)
def test_layout_changes_nothing_that_the_parser_sees(cleaning, text):
    assert clean(cleaning.make_doc(text), cleaning.tokenizer)[0].text == PLAIN
    doc = cleaning(text)
    assert doc.text == text
    assert annotations(doc) == annotations(cleaning(PLAIN))


@reusing_fixtures
@given(texts)
def test_any_text_comes_back_whole_and_can_be_stored(cleaning, text):
    doc = cleaning(text)
    assert doc.text == text
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert annotations(stored) == annotations(doc)
    assert len(Visible(doc).doc) <= len(doc)
    hidden = is_hidden(doc)
    assert not any(hidden[entity.start] or hidden[entity.end - 1] for entity in doc.ents)


@given(texts, st.data())
def test_given_mentions_keep_their_characters(text, data):
    nlp = spacy.blank("en")
    add_text_cleaning(nlp)
    text = f"A {text} B"
    start = data.draw(st.sampled_from([n for n, each in enumerate(text) if not each.isspace()]))
    end = start + len(text[start : data.draw(st.integers(start + 1, len(text)))].rstrip())
    doc = nlp(doc_of(nlp, {"text": text, "spans": [{"start": start, "end": end, "label": "X"}]}))
    assert [(s.start_char, s.end_char) for s in doc.spans["relx_given"]] == [(start, end)]


def test_a_given_mention_is_never_hidden(cleaning):
    doc = cleaning(doc_of(cleaning, unlabeled("[OSLO|GPE] ([AP|ORG]) - Ada left.")))
    assert not is_hidden(doc).any()


def test_a_citation_has_no_bullet(cleaning):
    doc = cleaning("- Ada left\n- Eve came.[1]\n")
    starts = sentence_starts(doc)
    cited = [sentences_around(doc[n : n + 1], starts).text for n in (1, 5)]
    assert cited == ["Ada left", "Eve came."]


def test_sentences_need_no_parser(blank):
    add_text_cleaning(blank)
    doc = blank("Deals\nAda left. Eve came")
    assert [doc[n].text for n in sentence_starts(doc)] == ["Deals", "Ada", "Eve"]


def test_what_other_components_do_reaches_the_original_text(cleaning):
    @Language.component("test_marker")
    def mark(doc):
        doc.spans["last"] = [doc[-3:-1]]
        doc[-2]._.is_marked = True
        return doc

    Token.set_extension("is_marked", default=False, force=True)
    cleaning.add_pipe("merge_entities", before="text_restorer")
    cleaning.add_pipe("test_marker", before="text_restorer")
    doc = cleaning("• John Smith[1] lives in New\n  York")
    assert [token.text for token in doc.ents] == ["John Smith", "New\n  York"]
    assert [len(entity) for entity in doc.ents] == [1, 1]
    assert doc.spans["last"][0].text == "in New\n  York"
    assert [token.text for token in doc if token._.is_marked] == ["New\n  York"]


def test_a_doc_keeps_its_tokens_and_entities(cleaning):
    doc = Doc(cleaning.vocab, ["Deals", "\n", "Ada Voss", "left"], [False, False, True, False])
    doc.set_ents([Span(doc, 2, 3, "ORG")], default="missing")
    assert cleaning(doc) is doc
    assert ("Ada Voss", "ORG") in [(entity.text, entity.label_) for entity in doc.ents]


def test_the_text_is_left_alone_unless_it_will_be_restored(blank):
    blank.add_pipe("text_cleaner")
    with pytest.raises(RelxError, match="Add `text_restorer`"):
        blank("- Ada left")
    blank.add_pipe("text_restorer")
    with blank.select_pipes(disable="text_restorer"):
        assert blank("- Ada left").text == "- Ada left"
