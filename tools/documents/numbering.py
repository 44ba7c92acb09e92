"""The marker that a numbered list shows before an item."""

_NUMERALS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10} | {
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}


def list_marker(number: int, style: str) -> str:
    """`style` is the first marker of such a list, as in HTML: 1, a, A, i or I."""
    marker = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            marker = chr(ord("a") + letter) + marker
    elif style in ("i", "I") and 0 < number < 4000:
        for numeral, value in _NUMERALS.items():
            times, number = divmod(number, value)
            marker += numeral * times
    return f"{(marker.upper() if style.isupper() else marker) or number}."
