"""The other English names of countries: their adjectives, their people and their abbreviations."""

from functools import cache

from ..features.lexicons import built_in_lists

_ENDINGS = ("n", "an", "ian", "ean", "ese", "i", "ish")
# What no ending leads to.
_IRREGULAR = {
    "afghanistan": "afghan",
    "argentina": "argentine",
    "belgium": "belgian",
    "cyprus": "cypriot",
    "czech republic": "czech, czechia",
    "denmark": "danish, dane",
    "dominican republic": "dominican",
    "england": "english",
    "finland": "finnish, finn",
    "france": "french",
    "germany": "german",
    "greece": "greek",
    "honduras": "honduran",
    "iceland": "icelandic",
    "ireland": "irish",
    "kazakhstan": "kazakh",
    "laos": "laotian",
    "lebanon": "lebanese",
    "madagascar": "malagasy",
    "netherlands": "dutch",
    "norway": "norwegian",
    "peru": "peruvian",
    "philippines": "philippine, filipino",
    "poland": "polish, pole",
    "portugal": "portuguese",
    "saudi arabia": "saudi",
    "scotland": "scottish, scot",
    "slovakia": "slovak",
    "somalia": "somali",
    "soviet union": "soviet, ussr",
    "spain": "spanish, spaniard",
    "switzerland": "swiss",
    "thailand": "thai",
    "turkey": "turkish, turk",
    "united arab emirates": "uae, emirati",
    "united kingdom": "uk, britain, british, briton",
    "united states": "us, usa, united states of america, america, american",
    "uzbekistan": "uzbek",
    "wales": "welsh",
}


def country_of(words: str) -> str | None:
    """Return the country that a name in lower case stands for: "chile" for "chileans"."""
    return _countries().get(words) or _countries().get(words.removesuffix("s"))


@cache
def _countries() -> dict[str, str]:
    # The longer name comes later and so wins: Nigerian is of Nigeria, and not of Niger.
    names = sorted(map(str.lower, built_in_lists()["countries"]), key=len)
    regular = {
        stem + ending: name
        for name in names
        for stem in (name, name.rstrip("aeoy"))
        for ending in _ENDINGS
    }
    irregular = {form: name for name, forms in _IRREGULAR.items() for form in forms.split(", ")}
    return regular | {name: name for name in names} | irregular
