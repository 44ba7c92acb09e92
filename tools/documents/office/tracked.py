"""Tracked changes that nobody has accepted yet. The text is read as if they were, so its readers must be told."""

import re

from .old_word import doc_has_tracked_changes
from .package import Package

NOTICE = (
    "(This file has pending tracked changes. It is shown as if all were accepted, so its wording may only be proposed.)"
)
LEFT_OUT = "its wording before the pending tracked changes, which are read as if accepted"

_PART = re.compile(r"(?:word/(?:document|footnotes|endnotes|header|footer)\d*|content)\.xml")
# A change of format alone leaves the words as they were.
_IN_XML = re.compile(r"<(?:w:(?:ins|del|moveFrom|moveTo)|text:(?:insertion|deletion)|table:cell-content-change)[ >]")
_IN_RTF = re.compile(rb"(?<!\\)\\(?:deleted|revised)(?![a-z0])")


def package_has_changes(package: Package) -> bool:
    return any(_IN_XML.search(package.text(name)) for name in package.names if _PART.fullmatch(name))


def old_word_has_changes(data: bytes, kind: str) -> bool:
    return doc_has_tracked_changes(data) if kind == "doc" else bool(_IN_RTF.search(data))
