"""Checks the corpora against project.yml, as `spacy project assets` exits 0 on a bad checksum."""

import hashlib
import sys

import srsly

from .corpora import DATA, ROOT, locate, read_bytes


def verify() -> None:
    faults = []
    for asset in srsly.read_yaml(ROOT / "project.yml")["assets"]:
        name = asset["dest"].removeprefix("assets/")
        if not locate(name).is_file():
            faults.append(f"{name} is missing")
        elif hashlib.md5(read_bytes(name)).hexdigest() != asset["checksum"]:
            faults.append(f"{name} has the wrong checksum")
    if faults:
        sys.exit(
            f"In {DATA}: {'; '.join(faults)}.\n"
            "Run `python -m spacy project assets --extra`, or point RELX_DATA at a copy."
        )
