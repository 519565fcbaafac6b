"""Converts documents and annotations, as `spacy relx convert` does."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..config.options import InputOptions, with_shared_options
from ..doc.storage import GIVEN_MENTIONS
from ..errors import InputError
from ..formats.docs import DocItem
from ..formats.record import Record
from ..formats.skipped import Skipped
from ..formats.sources import Item, Reader, Source, describe, paths_of
from ..formats.writing import output_format, records_output, write_records


@dataclass
class Conversion:
    """Counts what a conversion has read and written.

    formats: how many files of each format were read.
    to: the format that was written.
    skipped: what could not be read or written, by cause.
    adjusted: what was kept, but not as it stood, by cause.
    n_unrelated: the pairs that are marked as unrelated, which are not among the relations or facts.
    """

    formats: Counter[str]
    to: str
    skipped: Skipped
    adjusted: Counter[str]
    n_documents: int = 0
    n_mentions: int = 0
    n_relations: int = 0
    n_unrelated: int = 0
    n_facts: int = 0


@with_shared_options
def convert(
    source: Source,
    *,
    output: str | os.PathLike[str],
    to: str | None = None,
    **options: Unpack[InputOptions],
) -> Conversion:
    """Write the same documents and annotations in another format.

    to: the output's: records, docbin, prodigy, label-studio, doccano or brat. By default, that of
        its extension.
    """
    name = output_format(Path(output), to)
    target = records_output(Path(output), name, paths_of(source))
    reader = Reader.of(options, target.select)
    result = Conversion(reader.formats, name, reader.skipped, reader.adjusted)

    def counted(items: Iterable[Item]) -> Iterator[Record]:
        for record in map(_as_record, items):
            result.n_documents += 1
            result.n_mentions += len(record.items("spans"))
            relations, facts = record.items("relations"), record.facts or []
            result.n_relations += sum(bool(relation["label"]) for relation in relations)
            result.n_facts += sum(bool(fact["label"]) for fact in facts)
            result.n_unrelated += len(relations) + len(facts) - len(record.labels)
            yield record
        if not result.n_documents:
            causes = "".join(f" Skipped {cause}: {n:,}." for cause, n in reader.skipped.items())
            raise InputError(f"There is no document to write.{causes}", describe(source))

    result.skipped.update(write_records(target, counted(reader.read(source)), result.to))
    return result


def _as_record(item: Item) -> Record:
    if isinstance(item, DocItem):
        return item.to_record(item.doc.spans.get(GIVEN_MENTIONS, item.doc.ents or None))
    return item
