"""The blocks in which a file goes to a worker and its changes come back. Nothing in them is escaped."""

import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...llm import BadReply
from ...llm.replies import without_reasoning

_OUR_TAG = re.compile(r"<\s*/?\s*(?:file|find|replace|target|instruction|note)\b", re.IGNORECASE)
_EDGE_LINE_ENDS = re.compile(r"\A[ \t]*\n|\n\Z")
_FENCED = re.compile(r"```[^\n`]*\n(.*)\n```", re.DOTALL)
_EMPTY_FENCE = re.compile(r"^```\w*\n\s*```$", re.MULTILINE)


class Block(NamedTuple):
    tag: str
    text: str


def tag_suffix(*texts: str) -> str:
    """What makes the blocks' tags differ from anything in `texts`, which cannot contain their own digest."""
    joined = "\n".join(texts)
    return f"-{hashlib.sha256(joined.encode()).hexdigest()[:12]}" if _OUR_TAG.search(joined) else ""


def split_blocks(reply: str, suffix: str) -> tuple[str, list[Block]]:
    """The reply's prose and its blocks."""
    marker = re.compile(rf"<(/?)(file|find|replace){suffix}>")
    # Reasoning is looked for only before the first block, since a file may well mention its tags.
    start = first.start() if (first := marker.search(reply)) else len(reply)
    still_reasoning = not without_reasoning(reply[:start] + ".")
    reply = without_reasoning(reply) if still_reasoning else without_reasoning(reply[:start]) + reply[start:]
    prose, blocks, position = list[str](), list[Block](), 0
    markers = marker.finditer(reply)
    for opening in markers:
        closing = next(markers, None)
        if opening[1] or not closing or closing.groups() != ("/", opening[2]):
            raise BadReply(f"{opening[0]} is not one of a pair of tags")
        prose.append(reply[position : opening.start()])
        blocks.append(Block(opening[2], _EDGE_LINE_ENDS.sub("", reply[opening.end() : closing.start()])))
        position = closing.end()
    text = "".join([*prose, reply[position:]])
    return _EMPTY_FENCE.sub("", text) if blocks else text, blocks


def new_content(old: str, blocks: list[Block], *, read_whole: bool) -> str:
    tags = [block.tag for block in blocks]
    if tags == ["file"]:
        if not read_whole:
            raise BadReply("only part of the target was shown, so it cannot be written out whole")
        return _rewritten(old, blocks[0].text)
    if tags != ["find", "replace"] * (len(tags) // 2):
        raise BadReply("it must hold either one file block, or a replace block after each find block")
    spans = sorted(_span(old, find.text, replace.text) for find, replace in zip(blocks[::2], blocks[1::2], strict=True))
    if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
        raise BadReply("two of its find blocks overlap")
    return "".join(_spliced(old, spans))


def _rewritten(old: str, new: str) -> str:
    new = new.removeprefix("\ufeff")
    if not old.lstrip().startswith("```") and (fenced := _FENCED.fullmatch(new.strip())):
        new = fenced[1]
    if old.strip() and not new.strip():
        raise BadReply("its file block is empty")
    # How a file ends is lost on models, so it ends as it did.
    return new.rstrip("\n") + (old[len(old.rstrip("\n")) :] if old else "\n")


def _span(old: str, find: str, replacement: str) -> tuple[int, int, str]:
    if not (find or old):
        return 0, 0, f"{replacement}\n"
    as_lines = _only_place(f"\n{old}\n", f"\n{find}\n")
    start = _only_place(old, find) if as_lines is None else as_lines
    if start is None:
        problem = "is in the file more than once, so add lines around it" if find in old else "is not in the file"
        raise BadReply(f"the text to find, {find[:80]!r}, {problem}")
    indentation = old[old.rfind("\n", 0, start) + 1 : start]
    following = next((line for line in replacement.split("\n")[1:] if line.strip()), indentation)
    # The first line gets the file's indentation, and the next would go without.
    if "\n" not in find and indentation.isspace() and not following.startswith(indentation):
        raise BadReply(f"the line {find[:80]!r} is indented in the file, so give whole lines with their indentation")
    deletes_lines = as_lines is not None and not replacement
    return start, start + len(f"{find}\n" if deletes_lines else find), replacement


def _only_place(text: str, part: str) -> int | None:
    place = text.find(part)
    return place if place >= 0 and text.find(part, place + 1) < 0 else None


def _spliced(old: str, spans: list[tuple[int, int, str]]) -> Iterator[str]:
    position = 0
    for start, end, replacement in spans:
        yield old[position:start] + replacement
        position = end
    yield old[position:]
