"""Characters whose meaning lies in how they are printed: raised, lowered, or in a font of symbols."""

import re
from functools import lru_cache

_PLAIN = "0123456789+-−–()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎")
# The ending of an ordinal or an abbreviation, a reference in brackets, or a sign such as ®.
_MEANS_THE_SAME_ON_THE_LINE = re.compile(r"[^\W\d]{2,}\.?|\[.*\]|\W*|\D{13,}")


def _code_page(start: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, start))


_SYMBOL = (
    _code_page(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _code_page(0x60, "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼")
    | _code_page(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉")
    | _code_page(0xD0, "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)
_WINGDINGS = (
    {0x20: " ", 0x28: "☎", 0x2A: "✉", 0x78: "☒", 0xA1: "○", 0xA4: "◉", 0xA7: "▪", 0xA8: "☐", 0xAB: "★", 0xD8: "➢"}
    | _code_page(0x4A, "☺😐☹")
    | _code_page(0x6C, "●❍■☐☐☐☐⬧⧫◆❖")
    | _code_page(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
    | _code_page(0x9E, "·•")
    | _code_page(0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳")
    | _code_page(0xFB, "✗✓☒☑")
)
_WINGDINGS_2 = {0x20: " ", 0x2A: "☐", 0x97: "•", 0x98: "●", 0x99: "○", 0xA3: "☐"} | _code_page(0x4F, "✗✓☒☑☒☒")
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2, "wingdings3": {}, "webdings": {}}
_FONT_NAME = re.compile(r"(?:[a-z]{6}\+)?(symbol|wingdings[23]?|webdings)(?:mt|-regular)?")


def raised(text: str) -> str:
    """Superscript text, in a form that keeps 10⁶ from reading as 106."""
    core = text.strip()
    if not core.strip(_PLAIN) and core.strip("()"):
        return text.translate(_RAISED)
    if _MEANS_THE_SAME_ON_THE_LINE.fullmatch(core):
        return text
    return text.replace(core, f"^{core}" if len(core) == 1 or core[0] + core[-1] == "()" else f"^({core})")


def lowered(text: str, before: str) -> str:
    """Subscript text. CO2 is searched for as it is typed, so only what would lengthen a number is lowered."""
    return text.translate(_LOWERED) if before[-1:].isdigit() or before.endswith("⁄") else text


def is_symbol_font(font: str) -> bool:
    return _characters_of(font) is not None


def in_font(text: str, font: str) -> str:
    """What `text` shows in `font`. Programs store a symbol's code as it is, or moved up to U+F000."""
    if (characters := _characters_of(font)) is None:
        return text
    codes = ((ord(stored) - 0xF000 if "\uf000" <= stored <= "\uf0ff" else ord(stored)) for stored in text)
    return "".join(characters.get(code, "\ufffd") if 0x20 <= code <= 0xFF else chr(code) for code in codes)


def tick_box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


@lru_cache(256)  # Readers ask for each run of text.
def _characters_of(font: str) -> dict[int, str] | None:
    name = _FONT_NAME.fullmatch(font.lower().replace(" ", ""))
    return _FONTS[name[1]] if name else None
