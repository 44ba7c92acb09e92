"""The headings, tables and code in Markdown, reStructuredText or plain text. All that lies between them is prose."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_RULE = r"""[-=~^"'*+#`]"""
_FIGURE = r"(?:[$€£][ ]?)?[-−(]?\d[\d,.]*+(?<!\.)[ )%]*+"
# A printed table has no markup: its rows end in two figures, with a few labels or empty lines between them.
_PRINTED_ROW = rf"(?=[^\n]{{3,250}}+$(?<=[\d)%—–]))[^\n]*[\d)%—–][ ]+(?:[$€£][ ]+)?(?:{_FIGURE}|[—–][ ]?%?)$"
_BLOCK = re.compile(
    rf"""^(?:
      (?P<hashes>\#{{1,6}})[ \t]+(?P<hashed>\S[^\n]{{0,200}}+)$
    | (?<![^\n]\n)(?P<overline>{_RULE}{{4,}}+\n[ ]*)?(?P<underlined>[^\s|][^\n]{{0,120}}+)\n
        (?P<rule>{_RULE})(?P=rule){{2,}}+[ ]*$
    | (?P<code>
        [ ]*+(?P<fence>`{{3,}}+|~{{3,}}+)[^\n`]*+(?:\n(?![ ]*+(?P=fence))[^\n]*+)*+(?:\n[^\n]*)?
      | (?:(?<=::\n)|[.][.][ ](?:code|code-block|sourcecode)::[^\n]*+\n)\n*+
        (?P<indent>[ ]++)[^\n]++(?:\n++(?P=indent)[^\n]*+)*+
      )
    | (?P<table>
        [ ]*+(?:\||\+[-=])[^\n]*+(?:\n[ ]*+(?:\||\+[-=])[^\n]*+)++
      | [ ]*+=++(?:[ ]++=++)++(?:\n[^\n]++)++
      | {_PRINTED_ROW}(?:(?:\n[^\n]{{0,130}}+(?<!\.)$){{0,6}}?\n{_PRINTED_ROW}){{2,}}+
      )
    )""",
    re.MULTILINE | re.VERBOSE,
)


class Block(NamedTuple):
    """A heading's `level` is 1 for the outermost."""

    kind: Literal["heading", "table", "code"]
    start: int
    end: int
    title: str = ""
    level: int = 0


class BlockReader:
    """Reads the pages of one text in order, since an underline's level depends on those before it."""

    def __init__(self, text: str) -> None:
        # Form feeds would hide the start and the end of a line.
        self._text = text.replace("\f", "\n")
        self._opens_with_heading = text.lstrip().startswith("#")
        self._underlines: dict[tuple[str, bool], int] = {}

    def blocks(self, start: int, end: int) -> Iterator[Block]:
        for found in _BLOCK.finditer(self._text, start, end):
            if block := self._block(found):
                yield block

    def _block(self, found: re.Match[str]) -> Block | None:
        if found["code"] or found["table"]:
            return Block("code" if found["code"] else "table", *found.span())
        if found["underlined"]:
            if not any(map(str.isalnum, found["underlined"])):
                return None
            level = self._underlines.setdefault((found["rule"], bool(found["overline"])), len(self._underlines) + 1)
            return Block("heading", *found.span(), found["underlined"].strip(), level)
        if found["hashes"] == "#" and self._is_comment(found):
            return None
        return Block("heading", *found.span(), re.sub(r" #+$", "", found["hashed"].strip()), len(found["hashes"]))

    def _is_comment(self, line: re.Match[str]) -> bool:
        """Plain text quotes scripts without a fence. A real heading stands apart from its neighbours."""
        if line.start() == line.pos:
            return False
        before, after = self._text[max(line.start() - 2, 0) : line.start()], self._text[line.end() : line.end() + 2]
        return bool(before.strip() or (after.strip() and not self._opens_with_heading))
