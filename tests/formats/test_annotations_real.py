"""Real exports, against the counts of their entities and relations as they stand in the files."""

import os
from pathlib import Path

import pytest

from spacy_relx.formats.sources import Reader

EXPORTS = Path(os.environ.get("RELX_DATA", "assets"), "exports")
pytestmark = [
    pytest.mark.skipif(not EXPORTS.is_dir(), reason="$RELX_DATA/exports is absent"),
    pytest.mark.filterwarnings("ignore:Adjusted"),
]


# A relation counts once for each of its labels, and in brat an event's arguments count too.
@pytest.mark.parametrize(
    ("name", "documents", "entities", "relations"),
    [
        ("prodigy/genia_rel.jsonl", 30, 88, 53),
        ("prodigy/pk_relations.jsonl", 30, 119, 108),
        ("labelstudio/microbiorel.json", 20, 396, 289),
        ("labelstudio/people_orgs.json", 30, 82, 58),
        ("doccano/causal.jsonl", 30, 55, 23),
        ("doccano/doccano_sample.jsonl", 1, 4, 3),
        ("brat/wlp", 3, 235 + 93 + 144, 98 + 29 + 34 + 88 + 38 + 63),
        ("brat/materials", 3, 197 + 119 + 100, 140 + 86 + 80 + 44 + 20 + 17),
        ("webanno/pcmsp_101038s41467-018-02857-1.tsv", 1, 19, 17),
        ("webanno/GUM_news_worship.tsv", 1, 44, 24),
        ("ubiai/job_ads.json", 22, 145, 95),
        ("tacred/sample_dev.json", 20, 40, 20),
        ("opennre/semeval_val.jsonl", 30, 60, 30),
    ],
)
def test_everything_is_kept_or_counted(name, documents, entities, relations):
    reader = Reader()
    records = list(reader.read(EXPORTS / name))

    def total(field, word):
        lost = sum(number for cause, number in reader.skipped.items() if word in cause)
        return lost + sum(len(record.items(field)) for record in records)

    found = len(records), total("spans", "empty spans"), total("relations", "relation")
    assert found == (documents, entities, relations)
