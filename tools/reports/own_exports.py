"""Our own exports set counts, quotes and a timeline around the report. Those are no claims of its writer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...evidence.verdicts import FLAGGED
from ...runtime.language import TRANSLATIONS
from .blocks import Block, Run

# Alone on the last page of a PDF, it is read as the end of the paragraph before it.
_COLOPHON = re.compile(r"\bfanfold(?: · [\w-]+)?$")


def _spellings(*phrases: str) -> list[str]:
    return [spelling for phrase in phrases for spelling in (phrase, *TRANSLATIONS[phrase].values())]


_SUMMARY = re.compile(
    "|".join(re.escape(count).replace(r"\{count\}", r"\d+") for count in _spellings("1 claim", "{count} claims"))
)
_FLAG_IN_ENGLISH = {spelling: flag for flag in FLAGGED for spelling in _spellings(flag)}
_FLAG = re.compile(rf"\[({'|'.join(map(re.escape, _FLAG_IN_ENGLISH))})(?::(?:[^\[\]]|\[[^\[\]]*\])*)?\]")


def without_apparatus(blocks: Sequence[Block]) -> Sequence[Block]:
    """Each mark links to its source, so the list of sources can go too."""
    blocks = [block for block in blocks if block.text or block.kind == "row"]
    summary = next((at for at, block in enumerate(blocks) if _SUMMARY.fullmatch(block.text.split(" · ")[0])), None)
    if summary is None or not _COLOPHON.search(blocks[-1].text):
        return blocks
    body = blocks[summary + 1 :]
    level = next((block.level for block in reversed(body) if _is_heading(block, "How this was made")), None)
    sections = [at for at, block in enumerate(body) if block.kind == "heading" and block.level == level]
    for names in (["How this was made"], ["Sources", "Sources checked"], ["Gaps"]):
        if sections and _is_heading(body[sections[-1]], *names):
            body = body[: sections.pop()]
    title = [block for block in blocks[:summary] if block.kind == "heading"]
    return [replace(block, cells=list(map(_with_bare_flags, block.cells))) for block in [*title, *body]]


def _is_heading(block: Block, *names: str) -> bool:
    return block.kind == "heading" and block.text in _spellings(*names)


def _with_bare_flags(runs: Sequence[Run]) -> list[Run]:
    """In English and without its reason, as the Markdown reader knows a flag."""
    characters = [replace(run, text=character) for run in runs for character in run.text]
    for flag in reversed(list(_FLAG.finditer("".join(run.text for run in runs)))):
        characters[flag.start() : flag.end()] = [Run(f"[{_FLAG_IN_ENGLISH[flag[1]]}]")]
    return characters
