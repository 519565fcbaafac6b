"""Terms, tables, the linker and `facts` agree on which spellings are one name."""

import unicodedata

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_relx
from spacy_relx.doc.storage import full_name
from spacy_relx.labeling.names import Names, Vocabulary
from spacy_relx.linking.name import whole_name
from spacy_relx.names.gazetteer import Gazetteer
from spacy_relx.names.normalizing import canonical, name_key, skeleton
from spacy_relx.util.words import one_line
from tests.helpers import doc_of, record, unlabeled

ONE_NAME = [
    ("Quillon Labs", "QUILLON  LABS"),
    ("Nestlé", "Nestle"),
    ("Nestlé", unicodedata.normalize("NFD", "Nestlé")),
    ("Nguyễn Văn Hùng", "Nguyen Van Hung"),
    ("İzmir Port", "Izmir Port"),
    ("Quillon", "Quil\xadlon"),
    ("Quillon", "Quil\u200blon\ufeff"),
    ("Quillon", "Quil\xad\nlon"),
    ("Quillon", "Ｑｕｉｌｌｏｎ"),
    ("Quillon", "Quillon™"),
    ("Halden Bank", "Halden\xa0Bank"),
    ("Halden Bank", "\u200eHalden Bank"),
    ("Halden Bank", "Halden\r\nBank"),
    ("Quillon", "Quil-\nlon"),
    ("Halden Bank", "Halden\n> Bank"),
    ("Coca-Cola", "Coca-\nCola"),
    ("Coca Cola", "Coca-\n  Cola"),
    ("Coca-Cola", "Coca Cola"),
    ("Coca-Cola", "Coca\u2011Cola"),
    ("Coca-Cola", "Coca–Cola"),
    ("Wal-Mart", "Walmart"),
    ("JP Morgan", "JPMorgan"),
    ("J. P. Morgan", "JP Morgan"),
    ("O'Neil Tools", "O’Neil Tools"),
    ("Hale & Voss", "Hale and Voss"),
    ("AT&T", "AT and T"),
    ("U.S.", "US"),
    ("Oﬃce Depot", "Office Depot"),
    ("IL-2", "IL2"),
    ("SARS-CoV-2", "SARS-COV-2"),
    ("CO₂", "CO2"),
    ("CD4−", "CD4-"),
    ("5 µg", "5μg"),
]
TWO_NAMES = [
    ("Nguyễn Văn Hùng", "Nguyễn Văn Hưng"),
    ("Nguyễn Văn Hùng", "Nguyễn Văn Hung"),
    ("Ana Peña", "Ana Pèna"),
    ("CD4-", "CD4"),
    ("CD4+", "CD4"),
    ("CD4+", "CD4-"),
    ("CD4− cells", "CD4 cells"),
    ("(-)-menthol acid", "(+)-menthol acid"),
    ("C#", "C"),
    (".5 mg", "5 mg"),
    ("1.5", "15"),
    ("1,5", "15"),
    ("1-5", "15"),
    ("1 5", "15"),
    ("10²", "102"),
    ("-5", "5"),
    ("CO", "Co"),
    ("Mg", "mg"),
    ("5 mW", "5 MW"),
    ("SHH", "Shh"),
    ("CoCl2", "COCl2"),
    ("Quillon Spa", "Quillon"),
    ("Quillon Ag", "Quillon"),
    ("Li Nan", "Lin An"),
    ("Ann Aberg", "Anna Berg"),
]


@pytest.fixture(scope="module")
def linker():
    nlp = spacy.blank("en")
    nlp.add_pipe("mention_linker")
    return nlp


def found(nlp, names, text):
    return [(span.text, span.label_) for span in Gazetteer(names).find(nlp.make_doc(text))]


def verdicts(nlp, listed, written):
    text, names = f"We met {written} today.", Names()
    doc = nlp(doc_of(nlp, unlabeled(f"Both [{listed}|ORG] and [{written}|ORG] grew.")))
    records = [record(f"[{name}|ORG] bought [X|ORG].", "0 r 1") for name in (listed, written)]
    return {
        "term": found(nlp, [(listed, "X")], text) == [(written.removesuffix("™"), "X")]
        or found(nlp, [(listed, "X")], text) == [(written, "X")],
        "table": Vocabulary([text], names).key_if_held(listed) == names.key(written),
        "linker": len({one_line(full_name(span)) for span in doc.spans["relx_given"]}) == 1,
        "facts": len(spacy_relx.facts(records)) == 1,
    }


@pytest.mark.parametrize(("one", "other"), ONE_NAME + TWO_NAMES)
def test_all_agree_on_what_is_one_name(linker, one, other):
    expected = dict.fromkeys(("term", "table", "linker", "facts"), (one, other) in ONE_NAME)
    assert verdicts(linker, one, other) == verdicts(linker, other, one) == expected


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("Iran", "I ran home.", None),
        ("therapist", "They held the rapist.", None),
        ("Shell", "She'll go.", None),
        ("The Times", "Times are hard.", None),
        ("Halden Bank", "It is in Halden. Bank staff left.", None),
        ("Halden Bank", "Halden, Bank of Oslo", None),
        ("Halden Bank", "Halden - Bank staff left.", None),
        ("Halden Bank", "Halden (Bank staff)", None),
        ("Halden Bank", "Halden\n\nBank staff left.", None),
        ("U.S.", "Tell us.", None),
        ("Disney", "Disney+ grew.", None),
        ("ton", "Bos-\nton grew.", None),
        ("Oslo", "An Oslo-based firm", "Oslo"),
        ("Yahoo!", "Yahoo! grew.", "Yahoo!"),
        ("Yahoo", "It is Yahoo!", "Yahoo"),
        ("The Times", "I read the Times.", "the Times"),
        ("interleukin (IL)", "Interleukin (IL) rose.", "Interleukin (IL)"),
        ("Crohn's disease", "She has Crohn’s disease.", "Crohn’s disease"),
        ("U.S.", "We left the US.", "US"),
        ("flu", "Flu spreads.", "Flu"),
        ("ibm", "IBM grew.", "IBM"),
        (".NET", "We use .NET here.", ".NET"),
    ],
)
def test_a_term_is_found_only_where_it_is_written(linker, term, text, expected):
    assert found(linker, [(term, "X")], text) == ([(expected, "X")] if expected else [])


def test_a_spelling_goes_to_the_term_that_it_fits_best(linker):
    terms = [("CO", "GAS"), ("Co", "METAL"), ("Hùng", "A"), ("Hưng", "B"), ("Hung", "C")]
    labels = [label for _, label in found(linker, terms, "Co, CO, HƯNG, Hùng, hung")]
    assert labels == ["METAL", "GAS", "B", "A", "C"]
    assert not found(linker, terms[2:4], "Hung")


def test_terms_follow_the_layout_that_the_pipeline_reads(blank):
    blank.add_pipe("text_cleaner")
    blank.add_pipe("text_restorer")
    terms = [("Halden Bank", "X"), ("NYSE", "X")]
    doc = blank("- Halden\n- Bank staff left\n\nHalden[1] Bank (NYSE: HB) grew.")
    assert [span.start_char for span in Gazetteer(terms).find(doc)] == [28]


def test_a_table_in_capitals_says_nothing_of_case():
    names = Names()
    keys = [names.add(name) for name in ("INFLUENZA", "FLU")]
    assert keys == [names.key("influenza"), names.key("flu")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Halden\nBank", "Halden Bank"),
        ("Quil-\nlon Labs", "Quillon Labs"),
        ("Quil\xadlon", "Quillon"),
        ("Coca-\r\nCola", "Coca-Cola"),
        ("Ban Ki-\nmoon| is Ban Ki-moon.", "Ban Ki-moon"),
        ("Mc-\nLane| is McLane.", "McLane"),
    ],
)
def test_a_name_that_a_line_cuts_is_shown_whole(linker, text, expected):
    name, _, rest = text.partition("|")
    assert whole_name(name + rest, 0, len(name)) == expected
    data = record(f"[{name}|ORG] bought [X|ORG].{rest}", "0 r 1")
    [fact] = spacy_relx.facts([data])
    assert fact.head.name == expected
    doc = linker(doc_of(linker, data))
    assert full_name(doc.spans["relx_given"][0]).split() == expected.split()


NAMES = st.text("aAé\u0301ß1.5-−+&'’ \n\xad\u200b™²(東", max_size=12)


@given(NAMES, NAMES)
def test_a_skeleton_can_be_built_piece_by_piece(one, other):
    assert skeleton(one + other) == skeleton(one) + skeleton(other)


@given(NAMES)
def test_the_normal_forms_keep_the_skeleton(name):
    assert skeleton(canonical(name)) == skeleton(name_key(name)) == skeleton(name)
    assert name_key(unicodedata.normalize("NFD", name)) == name_key(name)


@given(
    st.lists(NAMES.filter(str.strip), min_size=2, max_size=3), st.sampled_from(["ORG", "PERSON"])
)
def test_any_characters_will_do_as_a_name(linker, names, kind):
    data = record(" (".join(f"[{name}|{kind}]" for name in names), "0 r 1")
    doc = linker(doc_of(linker, data))
    assert all(map(full_name, doc.spans["relx_given"]))
    assert spacy_relx.facts([data]).n_relations == 1
