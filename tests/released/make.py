"""Store a small model of each kind, rules and records, with what this release predicts from them.

At each release, run `python -m tests.released.make tests/released/VERSION` and commit the folder.
Never run it for a release that is out: its folder stands for the files that users have.
"""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import spacy
import srsly
from spacy.tokens import DocBin

import spacy_relx
from tests.encoder.test_encoder import tiny
from tests.helpers import SAMPLE, doc_of, unlabeled

BASE = "en_core_web_md"
LABELED = list(srsly.read_jsonl(SAMPLE / "train.jsonl"))[::3]
ARTICLES = [path.read_text() for path in sorted((SAMPLE / "articles").iterdir())]
INPUTS = [
    *({"text": data["text"]} for data in list(srsly.read_jsonl(SAMPLE / "test.jsonl"))[::3]),
    {"text": ARTICLES[0]},
    {"text": "Janet Cole founded Norvik Systems in Oslo. She joined Halden Bank. Cole left."},
    {"text": "Deals\n\nBrantex Motors acquired Quillon\nLabs\n\nJanet Cole works for Halden Bank"},
    unlabeled("[Mira Voss|PERSON] founded [Quillon Labs|ORG], which is based in [Oslo|GPE]."),
    unlabeled("[zzq|PERSON] wub flarn blib [qqx|ORG]"),
]
# Each group of word vectors adds 70 kB to a model, so most models go without.
NO_VECTORS = {
    f"components.relation_featurizer.groups.{name}_vector": 0.0
    for name in ("first", "second", "between", "path")
}
FEW_LANDMARKS = {"components.label_propagation_rel.n_landmarks": 24}


def network(component, **settings):
    return {
        f"components.{component}.{key.replace('__', '.')}": value
        for key, value in {"training__learn_rate": 0.02, **settings}.items()
    }


RECIPES = {
    "propagation": {
        "labeled": LABELED[::2],
        "unlabeled": [data["text"] for data in LABELED[1:8:2]],
        "schema": SAMPLE / "schema.yml",
        "overrides": FEW_LANDMARKS,
    },
    "tagger": {"train_ner": True, "overrides": {**NO_VECTORS, **FEW_LANDMARKS}},
    "clamped": {"config": "chen2006_lp_js"},
    "classifier": {"config": "zhou2005_svm", "overrides": NO_VECTORS},
    "tree": {"config": "decision_tree"},
    "kernel": {"config": "zelenko2003_tree"},
    "ruler": {"labeled": None, "rules": ["builtin", SAMPLE / "rules.jsonl"]},
    "encoder": {
        "labeled": LABELED[::3],
        "optimize": "accuracy",
        "overrides": {
            **NO_VECTORS,
            **FEW_LANDMARKS,
            "components.relation_featurizer.encoder.model": "tiny-bert",
        },
    },
    "neural": {
        "config": "zeng2014_cnn",
        "overrides": network(
            "neural_rel",
            model__encoder__width=8,
            model__tokens__position_width=4,
            model__tokens__type_width=4,
            model__tokens__tok2vec__width=4,
            model__tokens__tok2vec__rows=[200, 20, 20],
        ),
    },
    "transformer": {
        "config": "transformer_markers",
        "overrides": network(
            "neural_rel", model__tokens__name="tiny-bert", model__tokens__rate=0.2
        ),
    },
    "joint": {
        "config": "zheng2017_tagging",
        "overrides": network(
            "joint_rel_tagger",
            training__epochs=120,
            training__dropout=0.1,
            model__encoder__width=16,
            model__head__width=16,
            model__tok2vec__width=6,
            model__tok2vec__static_vectors=False,
            model__tok2vec__attrs=["NORM", "TAG", "DEP", "ENT_TYPE", "ENT_IOB"],
            model__tok2vec__rows=[200, 50, 50, 20, 10],
        ),
    },
}


def predictions(nlp):
    docs = nlp.pipe(doc_of(nlp, data) if "spans" in data else data["text"] for data in INPUTS)
    return [doc._.relx_json for doc in docs]


def store(model, target):
    """Zip what the model has beyond the base pipeline, and its predictions."""
    of_base = {*spacy.info(BASE)["components"], "vocab", "tokenizer"}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(model.rglob("*")):
            if path.relative_to(model).parts[0] not in of_base:
                archive.write(path, path.relative_to(model))
        archive.writestr("predictions.json", json.dumps(predictions(spacy.load(model))))


def main(folder):
    folder.mkdir()
    os.chdir(tempfile.mkdtemp())
    tiny("tiny-bert")
    srsly.write_jsonl(folder / "inputs.jsonl", INPUTS)
    for name, recipe in RECIPES.items():
        spacy_relx.train(**{"labeled": LABELED, "output": name, **recipe})
        store(Path(name), folder / f"{name}.zip")

    small = {"n_landmarks": 24, "weights.between_vector": 0.0, "weights.path_vector": 0.0}
    small = {f"components.spectral_rel_clusterer.{key}": value for key, value in small.items()}
    nlp = spacy_relx.discover(ARTICLES[:8], output="found", n_clusters=4, overrides=small).nlp
    clusterer = nlp.get_pipe("spectral_rel_clusterer")
    clusterer.rename_cluster(clusterer.clusters[0].id, "named_by_user")
    nlp.to_disk("clusterer")
    store(Path("clusterer"), folder / "clusterer.zip")

    seeds = {"seeds": SAMPLE / "seeds.csv", "unlabeled": ARTICLES}
    spacy_relx.train(output="seeded", overrides=NO_VECTORS, **seeds)
    rules = [*srsly.read_jsonl("seeded/learned_rules.jsonl")]
    srsly.write_jsonl(folder / "rules.jsonl", [*rules, *srsly.read_jsonl(SAMPLE / "rules.jsonl")])
    shutil.copy(folder / "inputs.jsonl", "inputs.jsonl")
    spacy_relx.extract(BASE, "inputs.jsonl", rules=folder / "rules.jsonl", output="ruled.jsonl")
    spacy_relx.extract("propagation", "inputs.jsonl", output="records.jsonl")
    spacy_relx.convert("records.jsonl", output="records.spacy")
    spacy_relx.facts("records.jsonl", output="facts.csv")
    nlp = spacy.load("propagation")
    docs = nlp.pipe(doc_of(nlp, data) if "spans" in data else data["text"] for data in INPUTS)
    DocBin(docs=docs, store_user_data=True).to_disk("docs.spacy")
    for name in ("ruled.jsonl", "records.jsonl", "records.spacy", "docs.spacy", "facts.csv"):
        shutil.copy(name, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
