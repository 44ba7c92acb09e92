"""Refusing an edit that would damage its file, in words that tell the worker what to do instead."""

from ...llm import BadReply
from ...runtime.text import one_line
from ...tools.files import Edit, TextFile
from ...tools.files.damage import broken_syntax, is_much_shorter, lines_gone, lines_lost, sentences_gone, size_in_lines
from .state import Subtask

# A model that types a file out again can drop lines unawares. One that quotes what it replaces has seen them go.
_FEWEST_REFUSED_IF_RETYPED = 3
_FEWEST_REFUSED = 8


def vet(edit: Edit, subtask: Subtask, *, any_removal: bool, retyped: bool, may_ask: bool = False) -> None:
    """`retyped`: the worker wrote the whole file out, where it could have given the places to change.

    With `may_ask`, a loss that is too small to refuse is put to the worker, whose next reply settles it.
    """
    if edit["before"] is None:
        return
    before, after = _texts(edit)
    removes = "most" if any_removal else subtask.get("removes")
    lost, size = 0 if removes == "most" else lines_lost(before, after), size_in_lines(before)
    fewest_refused = max(_FEWEST_REFUSED, size // 2) if removes == "some" else _FEWEST_REFUSED
    if lost >= (_FEWEST_REFUSED_IF_RETYPED if retyped else fewest_refused):
        remedy = "give only the places to change, as find and replace blocks" if retyped else "keep them"
        raise BadReply(
            f"it drops about {lost} of the file's {size} lines, which the plan does not call for, so {remedy} "
            "(the user can permit it with --allow-removal)"
        )
    if problem := broken_syntax(edit["path"], before, after):
        raise BadReply(f"it leaves {edit['path']} unparsable: {problem}")
    if may_ask and not removes and (gone := _quoted_loss(before, after, lost)):
        raise BadReply(
            "it drops lines, which the plan does not call for. Drop them again only if the instruction needs it, "
            f"and otherwise keep them: {gone}"
        )


def unplanned_loss(edit: Edit, subtask: Subtask, *, any_removal: bool) -> str:
    """The text that an accepted edit takes out although the plan did not say that any would go. Empty if none."""
    if edit["before"] is None or any_removal or subtask.get("removes"):
        return ""
    before, after = _texts(edit)
    return _quoted_loss(before, after, lines_lost(before, after))


def shortening(source: str, edit: Edit) -> str:
    """Such as "10/100". Only the instruction tells a summary from a translation that stops early."""
    after = edit["after"]
    return f"{size_in_lines(after)}/{size_in_lines(source)}" if is_much_shorter(source, after) else ""


def _texts(edit: Edit) -> tuple[str, str]:
    file = TextFile(before := edit["before"] or "", edit["encoding"])
    return file.plain(before), file.plain(edit["after"])


def _quoted_loss(before: str, after: str, lost: int) -> str:
    gone = lines_gone(before, after) if lost else sentences_gone(before, after)
    return one_line(", ".join(f"“{one_line(text, 60)}”" for text in gone), 600)
