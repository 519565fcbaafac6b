"""Write the linker's list of first names, from the locales of Faker, which must be installed.

The first line has the female names, and the second the male ones: those in Latin letters that
at least three times as many locales give to that gender as to the other.
"""

import gzip
import pkgutil
from collections import Counter
from importlib import import_module
from pathlib import Path

from faker.providers import person

from spacy_relx.util.words import folded

TARGET = Path(__file__).parent.parent / "spacy_relx" / "names" / "data" / "first_names.txt.gz"


def votes(gender: str) -> Counter[str]:
    found: Counter[str] = Counter()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for key in (f"first_names_{gender}", f"first_romanized_names_{gender}"):
            if isinstance(listed := getattr(provider, key, ()), list | tuple | dict):
                names = {folded(name) for name in listed}
                found.update(n for n in names if n.isascii() and n.isalpha() and len(n) > 2)
    return found


def main() -> None:
    female, male = votes("female"), votes("male")
    lines = (
        " ".join(sorted(name for name in own if own[name] >= 3 * other[name]))
        for own, other in ((female, male), (male, female))
    )
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
