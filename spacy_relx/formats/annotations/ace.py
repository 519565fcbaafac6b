"""Reads ACE's APF. Offsets count the .sgm's characters outside tags, and ends are inclusive."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...errors import InputError
from ..decoding import read_beside, reading
from .draft import Draft

_UNREAD = {"event": "events", "value": "values", "timex2": "time expressions"}
_MODALITIES = {"Other": "uncertain", "Future": "uncertain", "Past": "former"}


def parse(path: Path) -> Draft:
    document = _document(path)
    text = re.sub(r"<[^<>]*>", "", read_beside(path, ".sgm"))
    draft = Draft(text, {"id": document.get("DOCID")})
    for element in document:
        if element.tag == "entity":
            _add_entity(draft, element)
        elif element.tag == "relation":
            _add_relation(draft, element)
        else:
            draft.lost[_UNREAD.get(element.tag, f"<{element.tag}> elements")] += 1
    return draft


def _document(path: Path) -> Element:
    with reading(path) as file:
        xml = file.read()
    if "<!ENTITY" in xml:  # they can grow without bound, and APF has none
        raise InputError("The XML declares entities, which are not read.")
    try:
        documents = list(ElementTree.fromstring(xml).iter("document"))
    except ElementTree.ParseError as error:
        raise InputError(f"Broken XML: {error}.") from None
    if len(documents) != 1:
        raise InputError(f"An APF file must have one <document>, but this has {len(documents)}.")
    return documents[0]


def _add_entity(draft: Draft, entity: Element) -> None:
    """Add an entity's mentions. Each is its head, since its extent can take in whole clauses."""
    mentions, names = entity.findall("entity_mention"), []
    subtype = {"subtype": entity.get("SUBTYPE")} if entity.get("SUBTYPE") else {}
    for mention in mentions:
        words = (mention.findall("head/charseq") or mention.findall("extent/charseq"))[0]
        start, end, quote = int(words.attrib["START"]), int(words.attrib["END"]) + 1, words.text
        draft.add_span(mention.attrib["ID"], start, end, entity.attrib["TYPE"], **subtype)
        if quote and "&" not in quote:  # the .sgm may spell it "&amp;"
            draft.add_quote(start, end, quote)
        if quote and mention.get("TYPE") == "NAM":
            names.append(quote)
    if names:
        draft.corefer([mention.get("ID") for mention in mentions], max(names, key=len))


def _add_relation(draft: Draft, relation: Element) -> None:
    label = ".".join(filter(None, (relation.attrib["TYPE"], relation.get("SUBTYPE"))))
    modality = _MODALITIES.get(relation.get("MODALITY", "")) or _MODALITIES.get(
        relation.get("TENSE", "")
    )
    fields = {"modality": modality} if modality else {}
    mentions = relation.findall("relation_mention")
    draft.lost["relations that no sentence mentions"] += not mentions
    for mention in mentions:
        roles = {a.get("ROLE"): a.get("REFID") for a in mention.iter("relation_mention_argument")}
        for older in mention.iter("rel_mention_arg"):  # as ACE 2004 has it
            roles[f"Arg-{older.get('ARGNUM')}"] = older.get("ENTITYMENTIONID")
        draft.add_relation(roles.pop("Arg-1"), roles.pop("Arg-2"), label, **fields)
        draft.lost["times of relations"] += len(roles)
