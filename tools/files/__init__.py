"""The folder that a task works on: reading its files exactly, and changing them safely."""

from .changes import Change, Edit, merge, settle
from .diff import patch, readable_diff, visible
from .journal import recover
from .text import TextFile
from .workspace import Workspace
from .writing import apply_changes, held, undo_changes

__all__ = [
    "Change",
    "Edit",
    "TextFile",
    "Workspace",
    "apply_changes",
    "held",
    "merge",
    "patch",
    "readable_diff",
    "recover",
    "settle",
    "undo_changes",
    "visible",
]
