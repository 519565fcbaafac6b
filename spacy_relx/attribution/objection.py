"""The checks that a pair can fail. Their names are stored in trained models."""

from typing import NamedTuple

from spacy.tokens import Token

#: Someone else has the name's place in the clause: "Mira's son works for Quillon".
STAND_IN = "stand_in"
#: Someone else stands on the path in any other way: "Mira met Oren, who works for Quillon".
THIRD_PARTY = "third_party"
#: A name in brackets seems to share the role of the one before it: "bought Quillon (The Post)".
BRACKETS = "brackets"
#: A clause on the path is about someone else: "Mira was born in Oslo to Oren".
OTHER_SUBJECT = "other_subject"
#: A phrase on the path belongs to another word: "an analyst at Quillon in Oslo".
OTHER_GOVERNOR = "other_governor"
#: A name in brackets only explains the other one: "Northern Rail Group (NRG)".
GLOSS = "gloss"

#: A rule is held only to these, since it spells out the rest.
CHECKS_OF_RULES = (STAND_IN, THIRD_PARTY, BRACKETS)


class Objection(NamedTuple):
    """The check that a pair fails, and the word that makes it fail."""

    check: str
    word: Token
