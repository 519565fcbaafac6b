"""Finding a span again in another version of its text."""

import random
import re
import textwrap
import unicodedata

import pytest

from spacy_relx.reviewing.normalized_text import unwrapped
from spacy_relx.reviewing.text_alignment import Anchor, TextVersion, align

SENTENCE = "Zoë Voss said “I co-founded Halden Bank” in May."


def version(text, id="a.txt"):
    return TextVersion(id, text, [found.end() for found in re.finditer(r"[.?]\s+|\n\n", text)])


def anchor_of(text, *names, start=0, digest="old"):
    starts = (text.index(name, start) for name in names)
    return Anchor(digest, tuple((at, at + len(n)) for at, n in zip(starts, names, strict=True)))


def found_again(old, new, *names, start=0):
    anchor = anchor_of(old, *names, start=start)
    moved = align([anchor], {"old": version(old)}, {"new": version(new)}).get(anchor)
    return moved and moved.spans


@pytest.mark.parametrize(
    "new",
    [
        f"\n{SENTENCE}\r\n",
        f"A title\n\nIt rained. {SENTENCE} It snowed.",
        SENTENCE.replace(" ", "\r\n"),
        SENTENCE.replace(" ", "\n> "),
        SENTENCE.replace(" ", "\u00a0"),
        SENTENCE.replace("Halden", "Hal-\nden").replace("co-", "co-\n"),
        SENTENCE.replace("said", "sa\u00adid").replace("“", '"').replace("”", '"'),
        SENTENCE.replace("Zoë Voss", "**Zoë Voss**").replace("May", "May[12]"),
        f"- {SENTENCE}",
        unicodedata.normalize("NFD", SENTENCE),
    ],
)
def test_a_sentence_is_found_in_any_layout(new):
    spans = found_again(f"Before. {SENTENCE} After.", new, "Zoë Voss", "Halden Bank")
    names = [unwrapped(new[start:end].replace(">", "")) for start, end in spans]
    assert names == ["Zoë Voss", "Halden Bank"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Mira joined Quillon.", "Mira never joined Quillon."),
        ("Mira joined Quillon.", "It is false that Mira joined Quillon."),
        ("It is false that Mira joined Quillon.", "Mira joined Quillon."),
        ("Mira joined Quillon.", "Mira joined Quillon?"),
        ("Mira joined Quillon", "Mira joined Quillon, some claim."),
        ("Mira joined Quillon", "Mira joined Quillonex"),
        ("Mira paid Quillon 1.5 million.", "Mira paid Quillon 15 million."),
        ("Mira gave Quillon CD4- cells 3-4 times.", "Mira gave Quillon CD4- cells 34 times."),
    ],
)
def test_a_changed_sentence_is_not_found(old, new):
    assert found_again(old, new, "Mira", "Quillon") is None


def test_two_splitters_need_not_agree():
    text = "Dr. Voss joined Quillon. It grew."
    anchor, whole, cut = anchor_of(text, "Voss", "Quillon"), [], [4, 25]
    for one, other in ((whole, cut), (cut, whole)):
        old, new = TextVersion(0, text, one), TextVersion(0, f"{text}\n", other)
        assert align([anchor], {"old": old}, {"new": new})[anchor].spans == anchor.spans


def test_a_name_keeps_the_marks_at_its_edges():
    assert found_again("Mira wrote C# code.", "\nMira wrote C# code.", "C#") == ((12, 14),)


def test_the_copies_of_a_sentence_are_told_apart_by_their_context():
    one, other = "Mira is here. She joined Quillon. ", "Ada came too. She joined Quillon. "
    anchors = [anchor_of(one + other, "She", "Quillon", start=at) for at in (0, len(one))]
    old = {"old": version(one + other)}
    swapped = align(anchors, old, {"new": version(other + one)})
    assert [swapped[each].spans[0][0] for each in anchors] == [len(other) + 14, 14]
    assert list(align(anchors, old, {"new": version(other)})) == anchors[1:]


def test_a_sentence_does_not_move_into_the_copy_that_another_document_had():
    texts = {"a": "Mira joined Quillon.", "b": "Ada left Norvik. Mira joined Quillon."}
    anchors = [anchor_of(text, "Mira", "Quillon", digest=id) for id, text in texts.items()]
    anchors.append(anchor_of(texts["b"], "Ada", "Norvik", digest="b"))
    old = {id: version(text, id) for id, text in texts.items()}
    traced = align(anchors, old, {"new": version(f"{texts['b']} More.", "renamed")})
    assert set(traced) == set(anchors[1:])


@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_found_after_shuffling_inserting_and_wrapping(seed):
    draw = random.Random(seed)

    def sentence(number):
        words = draw.choices(["Mira", "joined", "über", "😀", "well-known", "ﬁrm", "3.5"], k=6)
        return f"{' '.join(words)} {number}x."

    sentences = list(map(sentence, range(12)))
    old = " ".join(sentences)
    mixed = draw.sample([*sentences, *map(sentence, range(12, 15))], 15)
    new = textwrap.fill(" ".join(mixed), draw.randint(15, 80))
    anchors = [Anchor("old", (word.span(),)) for word in re.finditer(r"\S+", old)]
    traced = align(anchors, {"old": version(old)}, {"new": version(new)})
    assert len(set(traced.values())) == len(anchors)
    for (_, [before]), (_, [after]) in traced.items():
        assert new[slice(*after)].replace("\n", "") == old[slice(*before)]
