"""Read AIMed or LLL, in the XML of Pyysalo et al. (2008), as records."""

from collections.abc import Iterator
from os import PathLike
from xml.etree import ElementTree


def read_interactions(path: str | PathLike[str]) -> Iterator[dict]:
    for sentence in ElementTree.parse(path).iter("sentence"):
        entities = sentence.findall("entity")
        position = {entity.get("id"): number for number, entity in enumerate(entities)}
        offsets = [map(int, entity.attrib["charOffset"].split("-")) for entity in entities]
        ends = [
            (position[i.get("e1")], position[i.get("e2")]) for i in sentence.iter("interaction")
        ]
        yield {
            "id": sentence.get("id"),
            "text": sentence.get("text"),
            # One type for all: LLL's own, "agent" and "target", would give the answer away.
            "spans": [{"start": start, "end": end, "label": "PROTEIN"} for start, end in offsets],
            "relations": [
                {"head": head, "tail": tail, "label": "interacts"}
                for head, tail in ends
                if head != tail  # a relation needs two mentions
            ],
        }
