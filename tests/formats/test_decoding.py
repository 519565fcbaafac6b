import gzip
import json
import tracemalloc

import pytest

from spacy_relx import RelxError
from spacy_relx.formats.decoding import read_text, reading
from spacy_relx.formats.facts import read_facts
from spacy_relx.formats.settings import read_schema, read_terms
from spacy_relx.formats.sources import Reader

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
TEXT = "Zoë hasn’t left Škoda."


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        *(TEXT, "José Muñoz", "Ask René", "£5 ± 2° – €3", "Größe", "“Café…” à côté", "Plain."),
        # In Windows-1252, a few bytes of each of these are valid UTF-8 by chance.
        *("“Ya está…” dijo José.", "Il a été\xa0à\xa0Paris chez Nestlé.", "“IRMÃ” disse João"),
    ],
)
def test_short_western_texts(file, text, encoding):
    assert read_text(file("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", ["東京", "Nguyễn Văn Hùng", "<meta charset=koi8-r>Ã© 🙂"])
def test_unicode_is_kept_as_it_is(file, text, encoding):
    assert read_text(file("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_every_reader_takes_what_windows_saves(file, encoding):
    def saved(name, text):
        return file(name, text.replace("\n", "\r\n").encode(encoding))

    record = json.dumps({"text": TEXT}, ensure_ascii=False)
    documents = {
        **dict.fromkeys(("a.txt", "a.md"), TEXT),
        **dict.fromkeys(("a.csv", "a.tsv"), f"text\n{TEXT}\n"),
        "a.jsonl": f"{record}\n",
        "a.json": f"[\n{record}\n]",
        "a.html": f"<p>{TEXT}</p>",
        "b.html": f'<meta charset="utf-8"><p>{TEXT}</p>',
        "a.ann": "T1\tPER 0 3\tZoë\nT2\tORG 16 21\tŠkoda\nR1\tleft Arg1:T1 Arg2:T2\n",
    }
    for name, content in documents.items():
        assert [each.text for each in Reader().read(saved(name, content))] == [TEXT], name
    assert read_terms(saved("t.csv", "term;label\nŠkoda;ORG\n")) == [("Škoda", "ORG")]
    (fact,) = read_facts(saved("f.csv", "head,relation,tail\nZoë,left,Škoda\n"))
    assert fact[:3] == ("Zoë", "left", "Škoda")
    schema = read_schema(saved("s.yml", "épouse:\n  symmetric: true\n"))
    assert list(schema.symmetric) == ["épouse"]


@pytest.mark.parametrize("repeats", [1, 30_000])
@pytest.mark.parametrize("text", ["Zoë left", "She hasn’t left", "Мира", "東京の会社"])
def test_utf8_with_one_damaged_byte_is_refused_and_not_garbled(file, text, repeats):
    with pytest.raises(RelxError, match=r"a.txt: The text is damaged at .*\\xe9 now"):
        read_text(file("a.txt", text.encode() * repeats + b" \xe9 now"))


def test_a_binary_file_is_refused(file):
    with pytest.raises(RelxError, match=r"a.txt: .*Save it as UTF-8"):
        read_text(file("a.txt", bytes(range(256)) * 4))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_large_file_streams_and_its_first_accent_may_come_late(file, encoding):
    content = ("Plain words, " * 80 + "\n") * 8000 + TEXT
    path = file("a.txt.gz", gzip.compress(content.encode(encoding), 1))
    read_text(file("b.txt", TEXT.encode(encoding)))  # which loads the detector
    tracemalloc.start()
    with reading(path) as lines:
        unusual = [line for line in lines if not line.startswith("Plain")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert unusual == [TEXT]
    assert peak < len(content) / 2
