import pytest
import spacy

from spacy_relx.doc import language
from spacy_relx.doc.foreign import foreign_sentences, mark_foreign
from spacy_relx.doc.language import is_foreign

FOREIGN = """Janet Cole gründete Quillon Labs.
Janet Cole hat Quillon Labs nicht gegründet.
Tom Keller wohnt in Berlin.
Halden Bank will Quillon Labs kaufen.
Janet Cole ist Head of Marketing bei Quillon Labs.
Die Halden Bank will also Quillon Labs, was viele überrascht, an sich binden.
Janet Cole n'a pas fondé Quillon Labs.
Tom Keller est le directeur de Halden Bank.
Halden Bank no compró Quillon Labs.
Tom Keller is geboren in Oslo.
Janet Cole ha fondato Quillon Labs.
A Halden Bank comprou a Quillon Labs.
Janet Cole grundade Quillon Labs.
Janet Cole założyła Quillon Labs.
Janet Cole perusti Quillon Labsin.
Janet Cole основала Quillon Labs.
Janet Cole 创立了 Quillon Labs。""".splitlines()
PLAINLY_ENGLISH = """Halden Bank acquired Quillon Labs.
Halden Bank buys Quillon Labs for $5 bn
Mira met Oren
Brantex outbid Norvik
Mira undertook Apollo
Brantex dropped Quillon
HALDEN BANK ACQUIRES QUILLON LABS
Banco de la Nación acquired Crédit du Nord
Banco de México CEO Juan de la Cruz
Tencent (腾讯) CEO Ma Huateng
Janet Cole, née Voss, Oslo
Tom Keller, tom.keller@halden.example
It was the first of the many firms that Tom Keller bought.""".splitlines()
UNUSUAL_ENGLISH = """Caisse de dépôt et placement du Québec acquired Quillon Labs.
Médecins sans frontières hires Tom Keller
Quillon, whose motto is "liberté, égalité, fraternité", bought Brantex.
Halden Bank didnt acquire Quillon Labs.
TP53 upregulates MDM2.
Haloperidol-induced torsades de pointes.
Imatinib vs dasatinib in leukaemia
FK 506, 5 mg.""".splitlines()


@pytest.fixture(scope="module")
def english():
    return spacy.blank("en")


@pytest.mark.parametrize("text", FOREIGN)
def test_a_short_sentence_in_another_language_is_foreign(english, text):
    assert is_foreign(english(text)[:])


@pytest.mark.parametrize("text", UNUSUAL_ENGLISH)
def test_foreign_names_and_technical_terms_are_not(english, text):
    assert not is_foreign(english(text)[:])


@pytest.mark.parametrize("text", PLAINLY_ENGLISH)
def test_plain_english_does_not_load_the_identifier(english, text, monkeypatch):
    monkeypatch.setattr(language, "_identifier", lambda: pytest.fail("It was loaded."))
    assert not is_foreign(english(text)[:])


def test_only_the_sentence_itself_counts(english):
    doc = english("Janet Cole gründete Quillon Labs. It was the first of her many firms.")
    assert [is_foreign(doc[:6]), is_foreign(doc[6:])] == [True, False]


def test_the_pipelines_language_decides():
    german, multilingual = spacy.blank("de"), spacy.blank("xx")
    assert not is_foreign(german("Janet Cole gründete Quillon Labs.")[:])
    assert is_foreign(german("Janet Cole has not founded Quillon Labs.")[:])
    assert not is_foreign(multilingual("Janet Cole gründete Quillon Labs.")[:])


def test_a_second_run_replaces_the_marks_of_the_first():
    doc = spacy.blank("en")("Janet Cole hat Quillon Labs nicht gegründet.")
    mark_foreign(doc, [doc[0:2], doc[3:5]])
    assert foreign_sentences(doc) == [[0, len(doc.text)]]
    mark_foreign(doc, [doc[0:2]])
    assert foreign_sentences(doc) == []
