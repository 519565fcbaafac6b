"""Write the excerpt of WordNet 3.0 that ships in the package. It needs NLTK and its `wordnet` data.

Each line is a synset: its name, its field, the line of its hypernym (from 1; 0 for none), and the
single nouns or verbs whose commonest sense it is. Hypernyms come before their hyponyms.
"""

import gzip
from pathlib import Path

from nltk.corpus import wordnet

TARGET = Path(__file__).parent.parent / "spacy_relx" / "doc" / "data" / "wordnet.tsv.gz"


def main() -> None:
    words: dict = {}
    for pos in "nv":
        for word in sorted(wordnet.all_lemma_names(pos)):
            if "_" not in word:
                words.setdefault(wordnet.synsets(word, pos)[0], []).append(word)
    lines: list[str] = []
    line_of: dict = {}

    def add(synset) -> int:
        if synset not in line_of:
            line_of[synset] = 0  # a few verbs are their own hypernyms
            hypernyms = sorted(synset.hypernyms() + synset.instance_hypernyms())
            above = add(hypernyms[0]) if hypernyms else 0
            own = " ".join(words.get(synset, ()))
            lines.append(f"{synset.name()}\t{synset.lexname()}\t{above}\t{own}\n")
            line_of[synset] = len(lines)
        return line_of[synset]

    for synset in sorted(words, key=lambda synset: (synset.pos(), synset.offset())):
        add(synset)
    TARGET.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
