"""The workers' edits, file by file: merged where they agree, and a conflict where they clash."""

from collections import defaultdict
from collections.abc import Sequence

from ...tools.files import Edit, merge
from ...tools.files.damage import broken_syntax
from ..phrases import say
from ..steps import Note
from .state import Conflict, Report


def merge_edits(reports: Sequence[Report], language: str) -> tuple[list[Edit], list[Conflict]]:
    by_path: defaultdict[str, list[tuple[str, Edit]]] = defaultdict(list)
    for report in reports:
        if edit := report["work"] and report["work"]["edit"]:
            by_path[edit["path"]].append((report["subtask"]["target"], edit))
    merged, clashes = list[Edit](), list[Conflict]()
    for path, made in by_path.items():
        edit = merge([edit for _, edit in made])
        # Edits that are each sound may not be so together.
        if edit and not (len(made) > 1 and edit["before"] and broken_syntax(path, edit["before"], edit["after"])):
            merged.append(edit)
        else:
            description = say(Note(kind="clash", subject=path), language)
            targets = list(dict.fromkeys(target for target, _ in made))
            clashes.append(Conflict(targets=targets, description=description, found_by="code"))
    return merged, clashes
