"""Every field that `Relation` declares survives every format, and so does a newly declared one."""

import csv
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

import spacy_relx
from spacy_relx import Relation, RelxError
from spacy_relx.doc.relation import Written
from spacy_relx.doc.relation_fields import RELATION_FIELDS, map_spans
from spacy_relx.formats.docs import doc_to_data, record_to_doc
from spacy_relx.formats.pieces import joined, pieces_of
from spacy_relx.formats.record import Record
from spacy_relx.formats.relation_table import COLUMNS, relation_rows
from spacy_relx.formats.sources import Reader

NLP = spacy.blank("en")
BEFORE = "It was a busy year for all the firms.\n\n"
TEXT = "Brantex bought Quillon. It paid nine million in May."
#: A value for each field that is not its default: by the field's name, or else by its type.
SAMPLES = {
    **{"head": "Brantex", "tail": "Quillon", "modality": "former"},
    **{str: "own", int: 7, float: 0.25, bool: True},
    **{Span: "May", Mapping: {"price": "nine million", "date": "May"}},
}
EXPECTED = {name: SAMPLES.get(name, SAMPLES[each.type]) for name, each in RELATION_FIELDS.items()}
NEW_FIELDS = """
    amount: float | None = None
    trigger: Span | None = None
    roles: Mapping[str, Span] = field(default_factory=dict)
"""


@pytest.fixture
def doc():
    doc = NLP(BEFORE + TEXT)

    def span_of(words):
        return doc.char_span(start := doc.text.index(words), start + len(words))

    doc._.relations = [Relation(**map_spans(EXPECTED, span_of))]
    return doc


def values(doc):
    (relation,) = doc._.relations
    return map_spans(vars(relation), lambda span: span.text)


def record_of(doc):
    return Record(json.loads(json.dumps(doc_to_data(doc, None))))


def as_cells(left_out):
    names = (name for name, field in RELATION_FIELDS.items() if left_out not in field.marks)
    cells = {name: RELATION_FIELDS[name].cell(EXPECTED[name]) for name in names}
    return {"relation": cells.pop("label"), **cells}


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


def retokenized(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
        retokenizer.merge(doc[-5:-3])
    return doc


def through_pieces(doc):
    record = record_of(doc)
    pieces = pieces_of(record, len(TEXT) + 5)
    (piece,) = [piece for piece in pieces if piece.items("relations")]
    assert piece.offset == len(BEFORE)
    assert values(record_to_doc(NLP, piece)) == EXPECTED
    return record_to_doc(NLP, joined(record.without("spans", "relations"), pieces))


ROUND_TRIPS = {
    "doc": lambda doc: doc,
    "docbin": through_docbin,
    "slice": lambda doc: doc[10:].as_doc(copy_user_data=True),
    "join": lambda doc: Doc.from_docs([NLP("Hello!"), doc]),
    "retokenizing": retokenized,
    "record": lambda doc: record_to_doc(NLP, record_of(doc)),
    "pieces": through_pieces,
}


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_every_field_survives(doc, name):
    assert values(ROUND_TRIPS[name](doc)) == EXPECTED


def test_every_field_survives_converting_to_a_docbin(doc, tmp_path):
    assert not spacy_relx.convert([doc], output=tmp_path / "a.spacy").skipped
    (item,) = Reader().read(tmp_path / "a.spacy")
    assert values(item.doc) == EXPECTED


def test_every_field_is_a_column_of_the_table(doc):
    (row,) = relation_rows(record_of(doc), doc)
    assert row.keys() == {*COLUMNS, "price", "relation_date"}
    assert row.items() >= as_cells(Written.NOT_IN_TABLES).items()


def test_every_field_reaches_the_facts(doc, tmp_path):
    spacy_relx.facts([doc], output=tmp_path / "facts.csv")
    (row,) = csv.DictReader((tmp_path / "facts.csv").read_text("utf-8-sig").splitlines())
    assert row.items() >= {k: str(v) for k, v in as_cells(Written.NOT_IN_FACTS).items()}.items()
    spacy_relx.facts([doc], output=tmp_path / "facts.parquet")
    (row,) = (
        pytest.importorskip("pyarrow.parquet").read_table(tmp_path / "facts.parquet").to_pylist()
    )
    assert row.items() >= as_cells(Written.NOT_IN_FACTS).items()


def test_a_slice_keeps_a_relation_without_the_spans_that_lie_outside_it(doc):
    (relation,) = doc[:15].as_doc(copy_user_data=True)._.relations
    others = {key: value for key, value in vars(relation).items() if key not in ("head", "tail")}
    assert not any(value for key, value in others.items() if RELATION_FIELDS[key].holds_spans)


@pytest.mark.parametrize("name", RELATION_FIELDS)
@pytest.mark.parametrize("value", [[1], {"price": 99}])
def test_every_field_of_a_record_is_checked(doc, name, value):
    data = record_of(doc).data
    data["relations"][0][name] = value
    with pytest.raises(RelxError, match=f'Relation 0(: "{name}" must be|.* names no span)'):
        Record(data)


def test_a_record_lists_the_fields_in_the_order_of_the_first_release(doc):
    released = "head tail label score source modality symmetric weight cluster rule"
    assert " ".join(record_of(doc).data["relations"][0]).startswith(released)


def test_new_fields_need_only_their_declarations(tmp_path):
    """Run the tests above on a copy of the package whose `Relation` has three more fields."""
    package = tmp_path / "spacy_relx"
    shutil.copytree(Path(spacy_relx.__file__).parent, package)
    module = package / "doc" / "relation.py"
    source = module.read_text("utf-8").replace("\n    def __post", f"{NEW_FIELDS}\n    def __post")
    module.write_text(f"from collections.abc import Mapping\n{source}", "utf-8")
    command = [sys.executable, "-m", "pytest", shutil.copy(__file__, tmp_path), "-vk", "not new_f"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "-roles] PASSED" in run.stdout
