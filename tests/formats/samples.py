"""One sentence, "Mira Voss joined Quillon" with works_for, as each format has it."""

import json

TEXT = "Mira Voss joined Quillon"
TOKENS = TEXT.split()
MIRA = {"start": 0, "end": 9, "token_start": 0, "token_end": 1}
QUILLON = {"start": 17, "end": 24, "token_start": 3, "token_end": 3}


def region(key, start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": key, "type": "labels", "from_name": "label", "to_name": "text", "value": value}


def arc(*labels, direction="right"):
    ends = {"from_id": "a", "to_id": "b", "direction": direction}
    return {"type": "relation", **ends, "labels": list(labels)}


REGIONS = [region("a", 0, 9, "Mira Voss", "PER"), region("b", 17, 24, "Quillon", "ORG")]
FEWREL = {"tokens": TOKENS, "h": ["mira voss", "Q1", [[0, 1]]], "t": ["quillon", "Q2", [[3]]]}

VALUES = {
    "records": {
        "text": TEXT,
        "spans": [{"start": 0, "end": 9, "label": "PER"}, {"start": 17, "end": 24, "label": "ORG"}],
        "relations": [{"head": 0, "tail": 1, "label": "works_for"}],
    },
    "prodigy": {
        "text": TEXT,
        "spans": [{**MIRA, "label": "PER"}, {**QUILLON, "label": "ORG"}],
        "relations": [{"head": 1, "child": 3, "label": "works_for"}],
        "answer": "accept",
    },
    "label-studio": {
        "id": 1,
        "data": {"text": TEXT},
        "annotations": [{"result": [arc("works_for"), *REGIONS]}],
    },
    "doccano": {
        "text": TEXT,
        "entities": [
            {"id": 7, "start_offset": 0, "end_offset": 9, "label": "PER"},
            {"id": 5, "start_offset": 17, "end_offset": 24, "label": "ORG"},
        ],
        "relations": [{"from_id": 7, "to_id": 5, "type": "works_for"}],
    },
    "ubiai": {
        "document": TEXT,
        "tokens": [
            {**MIRA, "text": "Mira Voss", "entityLabel": "PER"},
            {**QUILLON, "text": "Quillon", "entityLabel": "ORG"},
        ],
        "relations": [{"head": 0, "child": 3, "relationLabel": "works_for"}],
    },
    "spert": {
        "tokens": TOKENS,
        "entities": [{"type": "PER", "start": 0, "end": 2}, {"type": "ORG", "start": 3, "end": 4}],
        "relations": [{"type": "works_for", "head": 0, "tail": 1}],
    },
    "dygie": {
        "doc_key": "d",
        "sentences": [TOKENS[:2], TOKENS[2:]],
        "ner": [[[0, 1, "PER"]], [[3, 3, "ORG"]]],
        "relations": [[[0, 1, 3, 3, "works_for"]], []],
    },
    "tacred": {
        "token": TOKENS,
        "relation": "works_for",
        **{"subj_start": 0, "subj_end": 1, "subj_type": "PER"},
        **{"obj_start": 3, "obj_end": 3, "obj_type": "ORG"},
    },
    "opennre": {
        "token": TOKENS,
        "h": {"pos": [0, 2]},
        "t": {"pos": [3, 4]},
        "relation": "works_for",
    },
    "fewrel": {"works_for": [FEWREL]},
    "docred": {
        "title": "Voss",
        "sents": [TOKENS[:2], TOKENS[2:]],
        "vertexSet": [
            [{"sent_id": 0, "pos": [0, 2], "type": "PER"}],
            [{"sent_id": 1, "pos": [1, 2], "type": "ORG"}],
        ],
        "labels": [{"h": 0, "t": 1, "r": "works_for", "evidence": []}],
    },
}

ANN = "T1\tPER 0 9\tMira Voss\nT2\tORG 17 24\tQuillon\nR1\tworks_for Arg1:T1 Arg2:T2\n"
SEMEVAL = '1\t"<e1>Mira Voss</e1> joined <e2>Quillon</e2>"\nworks_for(e1,e2)\nComment:\n\n'
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_RL=webanno.custom.Link|label|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity


#Text=Mira Voss joined Quillon
1-1\t0-4\tMira\t*[1]\tPER[1]\t_\t_\t
1-2\t5-9\tVoss\t*[1]\tPER[1]\t_\t_\t
1-3\t10-16\tjoined\t_\t_\t_\t_\t
1-4\t17-24\tQuillon\t*\tORG\tworks\\_for\t1-1[1_0]\t
"""
APF = """<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file><document DOCID="d1">
<entity ID="E1" TYPE="PER" SUBTYPE="Individual"><entity_mention ID="E1-1" TYPE="NAM">
  <extent><charseq START="1" END="16">Mira Voss joined</charseq></extent>
  <head><charseq START="1" END="9">Mira Voss</charseq></head>
</entity_mention></entity>
<entity ID="E2" TYPE="ORG"><entity_mention ID="E2-1" TYPE="NAM">
  <extent><charseq START="18" END="24">Quillon</charseq></extent>
</entity_mention></entity>
<relation ID="R1" TYPE="works_for"><relation_mention ID="R1-1">
  <relation_mention_argument REFID="E2-1" ROLE="Arg-2"/>
  <relation_mention_argument REFID="E1-1" ROLE="Arg-1"/>
</relation_mention></relation>
</document></source_file>
"""

#: For each format its files, of which the first is the one to read.
FILES = {
    **{name: {"a.json": json.dumps(value) + "\n"} for name, value in VALUES.items()},
    "brat": {"a.ann": ANN, "a.txt": TEXT},
    "webanno": {"a.tsv": WEBANNO},
    "semeval": {"a.txt": SEMEVAL},
    "ace": {"a.apf.xml": APF, "a.sgm": f"<DOC>\n<TEXT>{TEXT}</TEXT></DOC>"},
}


def saved(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))


def quotes(record):
    return [record.text[span["start"] : span["end"]] for span in record.items("spans")]


def triples(record):
    names = quotes(record)
    relations = [
        (names[r["head"]], r["label"], names[r["tail"]]) for r in record.items("relations")
    ]
    return relations + [(fact["head"], fact["label"], fact["tail"]) for fact in record.facts or ()]
