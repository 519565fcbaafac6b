"""Applies the user's fixes and answers to the mentions that the pipeline found."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.tokens import Doc, Span

from ..doc.candidates import Candidates
from ..doc.char_ranges import CharRange, char_range, overlaps
from ..doc.citing import is_name
from ..doc.storage import full_name
from ..mentions.pairing import given_pairs
from ..mentions.spans import in_text_order, preferring, retyped
from ..names.gazetteer import Gazetteer
from ..pipeline.candidates import RelationCandidates
from .normalized_text import unwrapped
from .pair_ids import PairId
from .store import ANSWER, MENTION, NAME, VERDICT, Entries

#: What each mention has become, by its original range. None means that it was removed.
FixedMentions = dict[CharRange, Span | None]


@dataclass
class TextFixes:
    """Holds what the user has decided about the mentions of one text.

    pairs: the pairs that have an answer or a verdict.
    answered: the type of each of their mentions, or None if it was not stored.
    changed: the range and type that each fixed mention has now, or None if it was removed.
    """

    pairs: list[tuple[CharRange, CharRange]] = field(default_factory=list)
    answered: dict[CharRange, str | None] = field(default_factory=dict)
    changed: dict[CharRange, tuple[CharRange, str] | None] = field(default_factory=dict)


class MentionFixes:
    """Reads from the store's entries all that changes the mentions and candidate pairs."""

    def __init__(self, entries: Entries) -> None:
        texts: dict[str, TextFixes] = defaultdict(TextFixes)
        verdicts = [(subject, own[-1]) for subject, (_, own) in entries.get(VERDICT, {}).items()]
        answers = [(subject, answer) for subject, (_, answer) in entries.get(ANSWER, {}).items()]
        for subject, decision in (*verdicts, *answers):
            pair_id, types = PairId.parse(subject), decision.get("types", (None, None))
            texts[pair_id.digest].pairs.append(pair_id.mentions)
            texts[pair_id.digest].answered.update(zip(pair_id.mentions, types, strict=True))
        for _, fix in entries.get(MENTION, {}).values():
            now = fix["is"] and ((fix["is"]["start"], fix["is"]["end"]), fix["is"]["label"])
            texts[fix["digest"]].changed[*fix["was"]] = now
        #: The fixes of single mentions, by the digest of their text.
        self.texts: Mapping[str, TextFixes] = dict(texts)
        names = sorted(entries.get(NAME, {}).values(), key=lambda entry: entry.version)
        #: The fixes for all documents: by a name and its type, the new type or None to remove it.
        #: Words that were no name have the type None.
        self.types: Mapping[tuple[str, str | None], str | None] = {
            (unwrapped(fix["text"]), fix["was"]): fix["is"] for _, fix in names
        }
        marked = [
            (text, label) for (text, was), label in self.types.items() if label and was is None
        ]
        #: The words that were made a name in all documents.
        self._marked, self._words = (
            Gazetteer(marked),
            {text.split()[0].casefold() for text, _ in marked},
        )

    def marked_in(self, doc: Doc, text: str) -> list[Span]:
        """Return the names in a Doc that the user has marked everywhere."""
        lowered = text.casefold() if self._words else ""
        return self._marked.find(doc) if any(word in lowered for word in self._words) else []

    def cuts(self, digest: str) -> list[int]:
        """Return the offsets in a text at which a token must end, whatever the tokenizer says."""
        own = self.texts.get(digest, TextFixes())
        moved = [bounds for bounds, _ in filter(None, own.changed.values())]
        return [edge for bounds in (*own.answered, *moved) for edge in bounds]

    def apply(
        self,
        doc: Doc,
        digest: str,
        found: Candidates,
        pairing: RelationCandidates,
        in_any_copy: Collection[CharRange],
        marked: Sequence[Span] = (),
    ) -> Candidates:
        """Return a Doc's candidates as the user's decisions leave them, or `found` if unchanged.

        An answer or a verdict brings back its mentions and its pair, if the pipeline lost them.

        in_any_copy: the mentions that were found in this text, which may occur more than once.
        marked: what `marked_in` returns. As terms do, they replace the mentions that they overlap.
        """
        own = self.texts.get(digest, TextFixes())
        before = {char_range(span): span for span in found.mentions}
        now: FixedMentions = {bounds: self._retyped(span) for bounds, span in before.items()}
        lost = [bounds for bounds in own.answered if bounds not in in_any_copy]
        for bounds in lost:
            label = own.answered[bounds]
            span = doc.char_span(*bounds, label=_type_at(found, bounds) if label is None else label)
            now[bounds] = None if span is None else self._retyped(span)
        new = {char_range(span): span for span in marked if not now.get(char_range(span))}
        now |= {} if found.given else new
        for bounds, fix in own.changed.items():
            now[bounds] = doc.char_span(*fix[0], label=fix[1]) if fix else None
        if now == before:
            return found if found.given else _with_pairs(found, own.pairs, pairing)
        if found.given:
            return _with_given_pairs(found, now)
        chosen, answered, others = [], [], []
        for bounds, span in now.items():
            if span is None:
                continue
            if bounds in own.changed or bounds in lost or bounds in new:
                chosen.append(span)
            elif bounds in own.answered:
                answered.append(span)
            else:
                others.append(span)
        mentions = in_text_order([*preferring(chosen, others), *answered])
        return _with_pairs(pairing.pair_up(doc, mentions), own.pairs, pairing)

    def _retyped(self, span: Span) -> Span | None:
        """Apply any fix that was made everywhere to a name, or to a pronoun's. None removes it."""
        if not self.types:
            return span
        name = span.text if is_name(span.text, full_name(span)) else full_name(span)
        if (key := (unwrapped(name), span.label_)) not in self.types:
            return span
        label = self.types[key]
        return None if label is None else retyped(span, label)


def _type_at(found: Candidates, bounds: CharRange) -> str:
    """Return the type of a mention that overlaps these characters, if there is one."""
    return next((s.label_ for s in found.mentions if overlaps(char_range(s), bounds)), "")


def _with_pairs(
    found: Candidates, pairs: Collection[tuple[CharRange, CharRange]], pairing: RelationCandidates
) -> Candidates:
    """Add any of the pairs that is not a candidate, as when a sentence now ends within it."""
    if not pairs:
        return found
    position = {char_range(span): number for number, span in enumerate(found.mentions)}
    known, schema = set(map(tuple, found.pairs.tolist())), pairing.schema
    wanted = {(position[a], position[b]) for a, b in pairs if a in position and b in position}
    missing = {
        ends
        for ends in wanted - known
        if schema.allows_pair(*(found.mentions[end].label_ for end in ends))
    }
    return replace(found, pairs=np.array(sorted(known | missing))) if missing else found


def _with_given_pairs(found: Candidates, now: FixedMentions) -> Candidates:
    """Return the pairs that came with the input, between the mentions as they are now."""
    mentions = in_text_order(span for span in now.values() if span is not None)
    fixed = [now[char_range(span)] for span in found.mentions]
    pairs = ((fixed[head], fixed[tail]) for head, tail in found.pairs.tolist())
    return given_pairs(mentions, ((head, tail) for head, tail in pairs if head and tail))
