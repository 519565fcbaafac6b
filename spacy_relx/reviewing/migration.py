"""Upgrades a review's database from an earlier format version, whole or not at all.

Version 3 only added kinds of entry, and fields that may be absent.

Version 1 stored neither the relations' keys nor the audit's threshold, and kept only the texts that
had an answer, a verdict or a fixed mention. Its log gives the keys. The model that it last trained
gives the threshold, and the other texts.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ..doc.schema import Schema
from ..errors import InputError
from ..formats.record import Record
from .audit import Audit, choose_threshold, in_random_order, read_predictions, read_verdicts
from .pair_ids import digest_of
from .relation_keys import identities
from .store import (
    ANSWER,
    CLUSTER,
    FORMAT_VERSION,
    KEY,
    RELATION,
    SETTING,
    THRESHOLD,
    EntryKey,
    Store,
)
from .training_job import ANSWERS, RESULT

_NAME_FIELDS = {ANSWER: "label", CLUSTER: "name"}


def upgrade(store: Store, models: Path, exports: Path, schema: Schema, seed: int) -> None:
    """Upgrade the store if it is of an earlier version. The two folders are its project's."""
    if store.format_version == FORMAT_VERSION:
        return
    if store.format_version == 2:
        store.mark_as_upgraded()
        return
    known = store.documents()
    records = _exported([*models.glob(f"*/{ANSWERS}"), exports / ANSWERS])
    with store.transaction():
        store.add_documents({digest: data for digest, data in records if digest not in known})
        store.write({**_keys(store, schema), **_threshold(store, models, seed)})
        store.mark_as_upgraded()


def _exported(paths: Iterable[Path]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the texts of these files by digest. Users may have deleted or changed the files."""
    for path in paths:
        with suppress(OSError, ValueError, InputError), path.open("rb") as file:
            for record in map(Record, map(json.loads, file)):
                yield digest_of(record.text), record.without("relations", "partial").data


def _keys(store: Store, schema: Schema) -> dict[EntryKey, Any]:
    """Number the relations as version 1 did, and date each by its first use under any name."""
    since = dict.fromkeys(schema, 0)
    standing = (row for row in store.history() if not row.is_undone)
    for change, own in groupby(standing, lambda row: row.change):
        rows = list(own)
        # Only renaming and removing write a null for a relation.
        old = [row.subject for row in rows if row.kind == RELATION and row.value is None]
        first = min([change, *(since.pop(name, change) for name in old)])
        for row in (row for row in rows if row.value is not None):
            if row.kind == RELATION or row.kind in _NAME_FIELDS:
                name = row.subject if row.kind == RELATION else row.value[_NAME_FIELDS[row.kind]]
                since[name] = min(first, since.get(name, first))
    return {
        (KEY, name): {"key": each.key, "since": since.get(name, each.since)}
        for name, each in identities(store.entries, schema, 0).items()
    }


def _threshold(store: Store, models: Path, seed: int) -> dict[EntryKey, Any]:
    """Work out again the threshold that the page last showed, if its model is still there."""
    if not (target := store.value(SETTING, "target")):
        return {}
    for path in models.glob(f"*/{RESULT}"):
        with suppress(OSError, ValueError, KeyError):
            result = json.loads(path.read_bytes())
            predictions = read_predictions(result["findings"])
            unanswered = [p for p in predictions if str(p.claim.pair_id) not in store[ANSWER]]
            audit = Audit(in_random_order(unanswered, seed), read_verdicts(store.entries))
            choice = choose_threshold(audit, target, result["threshold"], None)
            return {(THRESHOLD, str(target)): choice.stored}
    return {}
