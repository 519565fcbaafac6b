import pytest
from spacy.tokens import Doc

import spacy_relx
from spacy_relx.doc.extensions import register_extensions
from spacy_relx.errors import ExtensionClashError
from tests.helpers import doc_of, record


@pytest.fixture(autouse=True)
def restore():
    yield
    if Doc.has_extension("relations"):
        Doc.remove_extension("relations")
    spacy_relx.rename_extension("relations")


def test_an_earlier_library_keeps_its_extension_and_the_clash_is_explained(blank):
    Doc.set_extension("relations", default="theirs", force=True)
    register_extensions()
    assert blank("text")._.relations == "theirs"
    with pytest.raises(ExtensionClashError, match="rename_extension"):
        blank.add_pipe("relation_candidates")


def test_a_later_library_that_takes_the_name_is_noticed(model):
    Doc.set_extension("relations", default=None, force=True)
    with pytest.raises(ExtensionClashError, match="Another library"):
        model("Mira Voss joined Quillon Labs.")


def test_a_later_library_that_writes_its_own_objects_is_told(blank):
    with pytest.raises(ExtensionClashError, match="not dict"):
        blank("text")._.relations = [{"head_text": ["text"]}]


def test_renaming_lets_both_work(blank):
    spacy_relx.rename_extension("relx")
    Doc.set_extension("relations", default=None)
    blank.add_pipe("relation_candidates")
    doc = blank(doc_of(blank, record("[Ada|] met [Eve|]", "0 met 1")))
    doc._.relations = ["theirs"]
    assert (doc._.relx[0].label, doc._.relations) == ("met", ["theirs"])
