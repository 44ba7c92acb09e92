"""The folder that a task works on: reading its files exactly, and changing them safely."""

from .changes import Change, Edit, merge, settle
from .diff import patch, readable_diff
from .text import TextFile
from .workspace import Workspace
from .writing import apply_changes

__all__ = ["Change", "Edit", "TextFile", "Workspace", "apply_changes", "merge", "patch", "readable_diff", "settle"]
