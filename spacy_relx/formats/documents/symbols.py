"""The Symbol font, whose codes draw Greek letters and signs in the place of Latin letters."""

_GLYPHS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
# Word stores a code either as it is, or moved into Unicode's private use area.
_CHARACTERS = {
    area + code: glyph
    for first, glyphs in _GLYPHS.items()
    for code, glyph in enumerate(glyphs, first)
    for area in (0, 0xF000)
}


def as_drawn(text: str, font: str) -> str:
    """Return the characters that a reader sees where the text is set in this font."""
    return text.translate(_CHARACTERS) if font.lower() in ("symbol", "symbolmt") else text
