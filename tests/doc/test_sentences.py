import pytest
from spacy.tokens import Doc

from spacy_relx.doc.sentences import sentence_starts


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Ada left . |Eve came .", ["Ada", "Eve"]),
        ('" Ada left . " |Eve came .', ['"', "Eve"]),
        ('Ada left . |" Eve came . "', ["Ada", '"']),
        ("TARNBY -- |Ada left .", ["TARNBY"]),
        ("She joined Yahoo ! |in May .", ["She"]),
        ("In the U.S. |Senate , Ada spoke .", ["In"]),
        ("Ada left the U.S. |The firm closed .", ["Ada", "The"]),
        ("Ada met Lt . |Hale .", ["Ada"]),
        ("ada left . |eve came .", ["ada", "eve"]),
        ("A headline \n |Ada left .", ["A", "Ada"]),
        ("A headline \n\n Ada left . |Eve came", ["A", "Ada", "Eve"]),
        ("Ada left . Eve came .", ["Ada", "Eve"]),
    ],
)
def test_only_true_breaks_count(blank, marked, expected):
    """A bar is a break that a parser proposes."""
    words = marked.split(" ")
    starts = (
        [i == 0 or word.startswith("|") for i, word in enumerate(words)] if "|" in marked else None
    )
    doc = Doc(blank.vocab, [word.lstrip("|") for word in words], sent_starts=starts)
    assert [doc[start].text for start in sentence_starts(doc)] == expected
