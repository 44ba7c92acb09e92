"""Scans and pictures, read on this machine by RapidOCR with the models that its package holds."""

import io
import os
import re
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from ..document import MissingExtra, ParsedFile, Unreadable, from_pages
from ..limits import MAX_OCR_PAGES
from .lines import SIGN, VALUE, Cell, Line, with_rows_joined
from .reflow import Block, pages_as_markdown, reflow

LONGEST_SIDE = 1600  # pixels
# The engine's own score. Below this, a line is more often a smudge, or a script that it does not know, than text.
_LEAST_SCORE = 0.8


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def read_image(data: bytes) -> ParsedFile:
    if not has_ocr():
        raise MissingExtra("a picture", "ocr")
    from PIL import Image, ImageOps, ImageSequence

    pages: list[list[Block]] = []
    unread: list[str] = []
    try:
        with Image.open(io.BytesIO(data)) as file:
            # The frames of a TIFF are pages. Those of other formats are a film.
            for frame in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
                if len(pages) == MAX_OCR_PAGES:
                    unread.append(f"the pages after {MAX_OCR_PAGES} are over the limit of OCR")
                    break
                picture = ImageOps.exif_transpose(frame).convert("RGBA")
                blocks, is_whole = recognise(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture))
                pages.append(blocks)
                if not is_whole:
                    unread.append(f"page {len(pages)} is legible only in part")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise Unreadable("damaged, or not a picture in a known format") from error
    if not any(pages):
        raise Unreadable("a picture with no legible text")
    document = from_pages("", pages_as_markdown(pages))
    return replace(document, ocr_pages=tuple(range(1, len(pages) + 1)), unread=tuple(unread))


def recognise(picture: Any) -> tuple[list[Block], bool]:
    """The text of a Pillow image, and whether nearly all of what looks like text could be read.

    One that reads badly is turned, in case it was scanned on its side or upside down.
    """
    tries: list[tuple[int, Any, Any]] = []
    for turn in (0, 180, 90, 270):
        turned = picture.convert("RGB").rotate(turn, expand=True)
        found = _engine()(turned)
        if not getattr(found, "txts", None):
            # The engine misses the blurred letters of a small scan that was enlarged.
            if not tries and min(picture.size) > LONGEST_SIDE / 2:
                return recognise(picture.convert("RGB").reduce(2))
            break
        level = found.boxes[:, 1, 0] - found.boxes[:, 0, 0] > found.boxes[:, 3, 1] - found.boxes[:, 0, 1]
        legible = sum(
            len(text)
            for text, score, is_level in zip(found.txts, found.scores, level, strict=True)
            if is_level and score > 0.95
        )
        tries.append((legible, turned, found))
        if legible > 0.6 * sum(map(len, found.txts)):
            break
    if not tries:
        return [], True
    _, picture, found = max(tries, key=lambda attempt: attempt[0])
    # In points, as if the picture were a sheet of paper.
    scale = 800 / max(picture.size)
    lines: list[Line] = []
    for corners, text, score in zip(found.boxes * scale, found.txts, found.scores, strict=True):
        if score >= _LEAST_SCORE and text.strip():
            (left, top), (right, _), _, (_, bottom) = corners.tolist()
            line = Line(text.strip(), left, right, -top, -bottom, max(bottom - top, 1))
            words, width = list(re.finditer(r"\S+", text)), (right - left) / len(text)
            if all(VALUE.fullmatch(word[0]) or SIGN.fullmatch(word[0]) for word in words):
                line.divide([Cell(word[0], left + word.start() * width, left + word.end() * width) for word in words])
            lines.append(line)
    blocks = reflow(with_rows_joined(_in_reading_order(lines)), sizes_are_exact=False)
    return blocks, len(lines) >= 0.9 * len(found.txts)


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """The engine goes straight down the page. Two columns of prose are read in turn, and other neighbours are cells."""
    if not lines:
        return []
    middle = (min(line.left for line in lines) + max(line.right for line in lines)) / 2
    prose = [line for line in lines if len(line.text) > 30]
    has_columns = min(sum(line.right < middle for line in prose), sum(line.left > middle for line in prose)) > 4
    ordered, right_column = list[Line](), list[Line]()
    for line in lines:
        if has_columns and line.left > middle:
            right_column.append(line)
        elif has_columns and line.right > middle + line.height:
            ordered, right_column = [*ordered, *right_column, line], []
        elif ordered and ordered[-1].is_level_with(line):
            ordered[-1].take_in(line)
        else:
            ordered.append(line)
    return [*ordered, *right_column]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Doubtful lines are wanted too, so that they can be counted.
    settings = {"Global.text_score": 0.0, "Global.use_cls": False, "Det.limit_side_len": 320}
    # The engine's threads spin while they wait, so a process that shares the cores must keep to its share.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        settings["EngineConfig.onnxruntime.intra_op_num_threads"] = int(threads)
    return RapidOCR(params={**settings, "Global.log_level": "critical", "Global.max_side_len": LONGEST_SIDE})
