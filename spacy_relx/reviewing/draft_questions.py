"""Chooses the claims of a draft that are worth asking the user about."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

import numpy as np
from spacy.tokens import Span

from ..doc.storage import full_name
from ..doc.wordnet import is_english
from ..learn.sampling import urgency
from ..pipeline.judging import RelationJudge
from ..qualifiers.phrases import is_date
from ..values.dates import is_point_in_time
from .active_learner import Reason
from .draft_scores import DraftScores
from .questions import N_QUEUED, ReviewQuestion
from .store import ANSWER, SKIP, VERDICT
from .workspace import Workspace

#: A claim with a lower score is taken for absurd, and is not asked about.
MIN_SCORE = 0.15
#: A person gives few answers, so the doubtful claims get more of them than of an LLM's.
SHARPNESS = 4.0
#: What a claim loses in urgency for each question that its sentence has had, as a list has many.
REPETITION_PENALTY = 2.0
#: What it loses if an organization's name is one ordinary word. Those are often cut short.
PLAIN_WORD_PENALTY = 4.0
N_OTHER_PASSAGES = 2


class DraftChooser:
    """Chooses questions by uncertainty sampling, among the claims that the judge finds plausible.

    It does for a draft what `QuestionChooser` does for the active learner.
    """

    def __init__(self, workspace: Workspace, judge: RelationJudge, scored: DraftScores) -> None:
        self._store, self._judge, self._scored = workspace.store, judge, scored
        self._table, self.catalog = scored.table, scored.table.catalog
        self._has_read_all = self.catalog.n_read == len(workspace.texts.records)

    def is_searching(self, relation: str | None = None) -> bool:
        """Return whether the judge may yet find further questions, of any relation or of one."""
        is_own = relation is None or self._table.claims.labels == relation
        return not self._has_read_all or bool((self._scored.is_pending & is_own).any())

    def next_questions(self) -> list[ReviewQuestion]:
        """Return the questions to ask next. Skipped ones come up again when no other is left."""
        return list(islice(self._questions(self._ranked), N_QUEUED))

    def questions_for(self, relation: str) -> list[ReviewQuestion]:
        """Return the questions to ask next about one relation."""
        own = self._ranked[self._table.claims.labels[self._ranked] == relation]
        return list(islice(self._questions(own), N_QUEUED // 2))

    def questions_about(
        self, reasons: Mapping[int, Reason], sought: Mapping[int, str]
    ) -> list[ReviewQuestion]:
        """Return a question about each row of `reasons`, guessing its entities' best claim."""
        table, questions = self._table, []
        for row, why in reasons.items():
            own = self._claims_in(table.pool_of_row[row])
            forward = bool(self.catalog.head_first[row])
            question = ReviewQuestion(self.catalog.pair_id(row), why, forward, score=0.0)
            if len(own) and self._scored.scores[own[0]] >= MIN_SCORE:
                question = self._question(own[0], why, row)
            questions.append(question)
        return questions

    @cached_property
    def _ranked(self) -> np.ndarray:
        """Return the best passage of each open fact, in a random order that favours doubt."""
        table, scored, store = self._table, self._scored, self._store
        accepted = (subject for subject, (_, answer) in store[ANSWER].items() if answer["label"])
        closed = table.pool_of_row[self.catalog.find_rows([*accepted, *store[VERDICT]])]
        numbers = scored.best_first[scored.scores[scored.best_first] >= MIN_SCORE]
        numbers = numbers[np.unique(table.facts[numbers], return_index=True)[1]]
        numbers = numbers[~np.isin(table.pools[numbers], closed)]
        random = np.random.default_rng(len(store[ANSWER]))
        order = urgency(scored.scores[numbers].clip(max=0.999), SHARPNESS, random)
        sentences, rows = self.catalog.sentences[:, 1], table.claims.rows[numbers].tolist()
        asked = Counter(sentences[self.catalog.find_rows([*store[ANSWER], *store[SKIP]])].tolist())
        order -= REPETITION_PENALTY * np.array([asked[each] for each in sentences[rows].tolist()])
        order -= PLAIN_WORD_PENALTY * np.array(
            [any(map(_is_plain_word, self.catalog.pairs.spans(row))) for row in rows]
        )
        skipped_at = np.zeros(table.pool_of_row.max(initial=0) + 1)
        for subject, (version, _) in store[SKIP].items():
            skipped_at[table.pool_of_row[self.catalog.find_rows([subject])]] = version
        return numbers[np.lexsort((-order, skipped_at[table.pools[numbers]]))]

    def _questions(self, numbers: np.ndarray) -> Iterator[ReviewQuestion]:
        """Yield a question for each pair of entities, unless the pipeline could never report it."""
        table, seen = self._table, set()
        for number in numbers.tolist():
            if _has_junk(*table.claims.pairs.spans(number)):
                continue
            reported = (each.claim for each in table.reported(self._judge, number, 1.0))
            if table.pools[number] not in seen and (claim := table.claim(number)) in reported:
                seen.add(table.pools[number])
                why: Reason = (
                    "outdated" if str(claim.pair_id) in self._store[ANSWER] else "doubtful"
                )
                yield self._question(number, why, table.claims.rows[number])

    def _question(self, number: int, why: Reason, row: int) -> ReviewQuestion:
        """Return the question about a claim, at one of its entities' pairs of mentions."""
        table, scored, pairs = self._table, self._scored, self.catalog.pairs
        own, labels = self._claims_in(table.pools[number]), table.claims.labels

        def is_forward(claim: int, row: int) -> bool:
            return bool(table.heads[claim] == pairs.entities[pairs.ends[row, 0]])

        other_rows = dict.fromkeys(each for each in table.claims.rows[own].tolist() if each != row)
        drafted = labels[own[scored.scores[own] >= scored.threshold]].tolist()
        return ReviewQuestion(
            self.catalog.pair_id(row),
            why,
            is_forward(number, row),
            guess := str(labels[number]),
            float(scored.scores[number]),
            directions={str(labels[each]): is_forward(each, row) for each in (*own[::-1], number)},
            passages=[
                (self.catalog.pair_id(each), is_forward(number, each))
                for each in islice(other_rows, N_OTHER_PASSAGES)
            ],
            also_drafted=sorted(set(drafted) - {guess}),
            modality=next(
                (each.modality for each in table.reported(self._judge, number, 1.0)), None
            ),
        )

    def _claims_in(self, pool: int) -> np.ndarray:
        """Return the claims about two entities, from the highest score."""
        own = np.flatnonzero(self._table.pools == pool)
        return own[np.argsort(-self._scored.scores[own], kind="stable")]


def _has_junk(head: Span, tail: Span) -> bool:
    """Recognize an age that was taken for a date, and a person paired with their own surname.

    The judge sees nothing wrong with "Bryant died on 41", or "Alan Kurdi is a brother of Kurdi".
    """
    if any(
        is_date(each) and each.text.isdigit() and not is_point_in_time(each.text)
        for each in (head, tail)
    ):
        return True
    short, long = sorted((full_name(each).split() for each in (head, tail)), key=len)
    return head.label_ == tail.label_ == "PERSON" and short == long[-1:]


def _is_plain_word(name: Span) -> bool:
    """Recognize the "Interior" of "Interior Minister", and the "State" of "Secretary of State"."""
    text = full_name(name)
    return name.label_ == "ORG" and text.istitle() and is_english(text.lower())
