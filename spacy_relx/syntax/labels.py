"""The dependency labels and tags by which constructions are recognized.

Where spaCy's English parsers and Universal Dependencies differ, a tuple has the label of each.
"""

SUBJECT, OBJECT = "nsubj", "dobj"
OBJECTS = (OBJECT, "obj")
POSSESSIVES = ("poss", "nmod:poss")
RELATIVES = ("relcl", "acl:relcl")
PREDICATES = ("acomp", "attr", "oprd")

PASSIVE_SUBJECT = "nsubjpass"
PASSIVE_SUBJECTS = (PASSIVE_SUBJECT, "nsubj:pass")
PASSIVE_AUXILIARIES = ("auxpass", "aux:pass")
#: In "was bought by Brantex", English parsers label "by", and Universal Dependencies "Brantex".
AGENT_PREPOSITION, AGENT_NOUN = "agent", "obl:agent"
#: The label that each argument of a passive would have in the active.
IN_THE_ACTIVE = {AGENT_NOUN: SUBJECT, **dict(zip(PASSIVE_SUBJECTS, OBJECTS, strict=True))}

NOMINAL_SUBJECTS = (SUBJECT, *PASSIVE_SUBJECTS)
SUBJECTS = (*NOMINAL_SUBJECTS, "csubj", "expl")
AUXILIARIES = ("aux", *PASSIVE_AUXILIARIES)

#: Universal parts of speech.
NOUNS, VERBS = ("NOUN", "PROPN"), ("VERB", "AUX")
#: Penn Treebank tags.
PLURALS = ("NNS", "NNPS")
