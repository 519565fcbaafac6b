"""Write the part of each network's config that `spacy train` needs, from one template.

spaCy's configs cannot include one another, and these must be whole for `spacy train` to take them.
Run this after changing `spacy_train.cfg`, or adding a network. A test fails until you have.
"""

from pathlib import Path

from jinja2 import Template
from thinc.api import Config

from spacy_relx.config.components import JOINT, NETWORKS

CONFIGS = Path(__file__).parent.parent / "spacy_relx" / "configs"
TEMPLATE = Path(__file__).with_name("spacy_train.cfg")
# In a config, everything from this line on is written here.
MARK = "# The rest is for `spacy train`, and is written from scripts/spacy_train.cfg.\n"


def completed(method: str) -> str:
    """Return a whole spaCy config, given the part that says what the network is."""
    components = Config().from_str(method)["components"]
    (network,) = components.keys() & NETWORKS
    # A config with a recognizer of its own trains that, and the base's pipes, with the network.
    trains_base = "ner" in components
    template = Template(TEMPLATE.read_text(encoding="utf-8"), trim_blocks=True)
    shared = template.render(
        network=network,
        schedule=components[network]["training"],
        trains_base=trains_base,
        finds_mentions=trains_base or network == JOINT,
    )
    return f"{method}{MARK}\n{shared}\n"


def generated() -> dict[Path, str]:
    """Return the text that each config should have, if it has the mark."""
    texts = {path: path.read_text(encoding="utf-8") for path in CONFIGS.glob("*.cfg")}
    return {path: completed(text.split(MARK)[0]) for path, text in texts.items() if MARK in text}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
