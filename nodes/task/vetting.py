"""Refusing an edit that would damage its file, in words that tell the worker what to do instead."""

from ...llm import BadReply
from ...tools.files import Edit, TextFile
from ...tools.files.damage import broken_syntax, lines_lost, size_in_lines
from .state import Subtask

# A model that types a file out again can drop lines unawares. One that quotes what it replaces has seen them go.
_FEWEST_REFUSED_IF_RETYPED = 3
_FEWEST_REFUSED = 8


def vet(edit: Edit, subtask: Subtask, *, any_removal: bool, retyped: bool) -> None:
    """`retyped`: the worker wrote the whole file out, where it could have given the places to change."""
    if edit["before"] is None:
        return
    before, after = map(TextFile(edit["before"], edit["encoding"]).plain, (edit["before"], edit["after"]))
    removes = "most" if any_removal else subtask.get("removes")
    if removes != "most":
        lost, size = lines_lost(before, after), size_in_lines(before)
        fewest_refused = max(_FEWEST_REFUSED, size // 2) if removes == "some" else _FEWEST_REFUSED
        if lost >= (_FEWEST_REFUSED_IF_RETYPED if retyped else fewest_refused):
            remedy = "give only the places to change, as find and replace blocks" if retyped else "keep them"
            raise BadReply(
                f"it drops about {lost} of the file's {size} lines, which the plan does not call for, so {remedy} "
                "(the user can permit it with --allow-removal)"
            )
    if problem := broken_syntax(edit["path"], before, after):
        raise BadReply(f"it leaves {edit['path']} unparsable: {problem}")
