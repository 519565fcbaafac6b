import pytest

from spacy_relx.api.building import add_text_cleaning


@pytest.fixture
def cleaning(nlp):
    """The base pipeline between the cleaner and the restorer."""
    add_text_cleaning(nlp)
    return nlp
