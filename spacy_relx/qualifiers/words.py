"""The word lists of `words.yml`."""

from pathlib import Path

import srsly

_LISTS = {
    name: frozenset(words.split())
    for name, words in srsly.read_yaml(Path(__file__).with_name("words.yml")).items()
}
BEGINNING, LASTING, ENDING = _LISTS["beginning"], _LISTS["lasting"], _LISTS["ending"]
OCCASIONS, VALUING, CONTRASTING = _LISTS["occasions"], _LISTS["valuing"], _LISTS["contrasting"]
CEASING, DOERS = _LISTS["ceasing"], _LISTS["doers"]
TITLES, BESIDE_TITLES = _LISTS["titles"], _LISTS["beside_titles"]
