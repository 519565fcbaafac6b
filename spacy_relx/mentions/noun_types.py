"""The type of thing that an English noun stands for, by WordNet."""

from functools import lru_cache

from ..doc.wordnet import sense
from ..names.gender import TITLES

PERSON, ORGANIZATION, PLACE, WORK = TYPES = "person", "organization", "place", "work"

# A noun has the type of the first of its hypernyms that is listed.
_HYPERNYMS = {
    PERSON: "person.n.01",
    ORGANIZATION: "organization.n.01 body.n.02 gathering.n.01 set.n.05",
    PLACE: "region.n.01 region.n.03 body_of_water.n.01 land.n.04 geological_formation.n.01 "
    "way.n.06",
    WORK: "creation.n.02 medium.n.01 music.n.01 writing.n.02 show.n.03 vehicle.n.01",
    # These are said of firms as much as of people.
    None: "maker.n.01 contestant.n.01 owner.n.01 owner.n.02 supplier.n.01 associate.n.01 "
    "investor.n.01 consumer.n.01",
}
# WordNet's commonest sense of these is not the one that describes a name.
_NOUNS = {
    PERSON: "boss ceo character founder head star " + " ".join(TITLES),
    ORGANIZATION: "airline airway bank broadcaster carrier chain conglomerate giant group "
    "insurer label lender network newspaper operator retailer startup studio subsidiary unit",
    PLACE: "capital commune community country nation parish settlement village",
    WORK: "game series single",
    None: "parent partner leader developer producer home side base point part center centre",
}
# What WordNet lists below these are nearly all names.
_NAMED_PLACES = {
    *("capital.n.03", "city.n.01", "town.n.01", "port.n.01"),
    *("continent.n.01", "country.n.02", "state.n.01", "island.n.01"),
}
_BY_HYPERNYM, _BY_NOUN = (
    {word: kind for kind, words in table.items() for word in words.split()}
    for table in (_HYPERNYMS, _NOUNS)
)


def is_place_name(word: str) -> bool:
    """Return whether a word in lower case is the name of a well-known place."""
    return not _NAMED_PLACES.isdisjoint(sense(word, "n")[2:])


@lru_cache(20_000)
def type_of_noun(lemma: str) -> str | None:
    """Return the one of `TYPES` that a noun in lower case stands for, or None if there is none."""
    if lemma in _BY_NOUN:
        return _BY_NOUN[lemma]
    senses = sense(lemma, "n")
    if lemma.endswith("maker") and not senses:  # "drugmaker", "chipmaker"
        return ORGANIZATION
    return next((_BY_HYPERNYM[each] for each in senses if each in _BY_HYPERNYM), None)
