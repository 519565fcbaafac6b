"""A docstring opens with a sentence that says what the thing does.

Ruff's pydocstyle rules pass over private names and properties, and take any word that they do not
know for a verb, so the first line is checked here.
"""

import ast
import re
from pathlib import Path

import pytest

import spacy_relx
from spacy_relx.doc.wordnet import words_in

PACKAGE = Path(spacy_relx.__file__).parent
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
# The programmer's verbs that WordNet lacks.
MORE_VERBS = {"lemmatize", "tokenize"}
# These make the first line depend on the name above it.
LEANING_WORDS = {"Also", "And", "As", "For", "From", "In", "Its", "Of", "Those", "To", "With"}


def is_verb(word):
    forms = word.lower(), re.sub(r"^(Re|Un|De|\w+-)", "", word)  # "Refit", "Cross-validate"
    is_listed = any(form in words_in("verb") or form in MORE_VERBS for form in forms)
    return word[:1].isupper() and is_listed


def fault_of(node):
    """Return what is wrong with the opening of a node's docstring, or None."""
    first, *rest = ast.get_docstring(node).split("\n")
    word = re.split(r"[ ,]", first)[0]
    if re.match(r"[a-z_]\w*(, \w+)*: ", first):
        return "opens with a parameter"
    if not re.search(r'\.["”)]?$', first) or any(rest[:1]):
        return "does not end its first line with a full stop and a blank line"
    if isinstance(node, FUNCTIONS):
        return None if is_verb(word) else "does not open with a verb in the imperative"
    return "opens with a fragment" if word in LEANING_WORDS else None


def faults_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        has_docstring = isinstance(node, ast.Module | ast.ClassDef | FUNCTIONS)
        if has_docstring and ast.get_docstring(node) and (fault := fault_of(node)):
            yield f"{path.relative_to(PACKAGE.parent)}:{node.body[0].lineno}: {fault}"


def test_every_docstring_opens_with_a_sentence():
    faults = [fault for path in sorted(PACKAGE.rglob("*.py")) for fault in faults_in(path)]
    assert not faults, "\n".join(["", *faults])


@pytest.mark.parametrize(
    ("definition", "docstring", "fault"),
    [
        ("def f()", "Return the rows.\n\n    seed: for the sample.\n    ", None),
        ("def f()", "Refit the model.", None),
        ("class C", "Holds the rows.", None),
        ("def f()", "The rows.", "imperative"),
        ("def f()", "Returns the rows.", "imperative"),
        ("def f()", "Return the rows", "full stop"),
        ("def f()", "Return the rows.\n    They are sorted.", "blank line"),
        ("class C", "head, tail: the two mentions.", "parameter"),
        ("class C", "Of each row to its cluster.", "fragment"),
    ],
)
def test_the_check_tells_a_sentence_from_a_fragment(definition, docstring, fault):
    found = fault_of(ast.parse(f'{definition}:\n    """{docstring}"""').body[0])
    assert fault in found if fault else found is None
