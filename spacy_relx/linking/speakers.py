"""Ruling out antecedents around quotations, since speakers say "I" of themselves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spacy.tokens import Token

from ..doc.wordnet import sense
from .antecedents import PRONOUNS, SAYING, Antecedent
from .quotations import Quotations
from .spelling import Spelling


class Speakers:
    """Keeps the speaker of each quotation apart from the people whom it speaks of.

    sentence: the number of each token's sentence.
    """

    def __init__(
        self, quotations: Quotations, antecedents: Iterable[Antecedent], sentence: Sequence[int]
    ) -> None:
        self._around, self._sentence = quotations.around, sentence
        self._unquoted: dict[int, list[Antecedent]] = defaultdict(list)
        for each in antecedents:
            if not self._around(each.word.i):
                self._unquoted[sentence[each.word.i]].append(each)

    def narrow(
        self, pronoun: Token, rivals: Sequence[Antecedent]
    ) -> tuple[Sequence[Antecedent], set[Spelling]]:
        """Return the rivals that are left for a pronoun, and the people whom it cannot be."""
        if bounds := self._around(pronoun.i):
            return rivals, self._possible_speakers(pronoun, bounds, rivals)
        # In '"Mira left," she said', she is not Mira.
        bounds = self._around(pronoun.i - 1) or self._around(pronoun.i - 2)
        if bounds and _reports(pronoun):
            quoted = [each for each in rivals if each.word.i in bounds]
            return [each for each in rivals if each.word.i not in bounds], _named(quoted)
        return rivals, set()

    def _possible_speakers(
        self, pronoun: Token, quotation: range, rivals: Sequence[Antecedent]
    ) -> set[Spelling]:
        """Return the people who may be a quotation's speaker, or the one who is spoken to."""
        framing = [
            each
            for number in {self._sentence[quotation[0]], self._sentence[quotation[-1]]}
            for each in self._unquoted.get(number, ())
            if not _is_spoken_of(each.root)
        ]
        speakers = _named(framing)
        everyone = {person for each in rivals for person in each.people if person}
        if not any(_named([each]) and _reports(each.root) for each in framing):
            # The speaker is "he", "the director" or unstated, and so may be anyone outside it.
            outside = everyone - _named(each for each in rivals if each.word.i in quotation)
            # An empty slice at a Doc's end, where an unclosed quotation ends, reads the whole text.
            doc, end = pronoun.doc, quotation.stop
            is_by_other_gender = end < len(doc) and any(
                PRONOUNS.get(word.lower_) == -PRONOUNS[pronoun.lower_] and _reports(word)
                for word in doc[end : end + 2]
            )
            speakers |= {each for each in outside if not (is_by_other_gender and each.gender)}
        # "Keller said" may be any of the Kellers.
        lone = {each.name.words[0] for each in speakers if len(each.name.words) == 1}
        return speakers | {each for each in everyone if not lone.isdisjoint(each.name.words)}


def _named(antecedents: Iterable[Antecedent]) -> set[Spelling]:
    names = (each for each in antecedents if each.word.lower_ not in PRONOUNS)
    return {person for each in names for person in each.people if person}


def _reports(word: Token) -> bool:
    """Return whether a word is the subject of a verb of saying."""
    verb = word.head.lemma_
    is_saying = verb in SAYING or sense(verb, "v")[:1] == ("verb.communication",)
    return is_saying and word.dep_ == "nsubj"


def _is_spoken_of(word: Token) -> bool:
    """Return whether a word is the topic of speech, like Mira in 'Oren said of Mira'."""
    return word.head.lower_ in ("of", "about") and word.head.head.pos_ == "VERB"
