"""Writing a report to the file that `-o` names."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..runtime.errors import UsageError

FORMATS = (".md", ".json")


def add_output_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=f"Write the report to a file: {', '.join(FORMATS)}."
    )


def check_destination(path: Path | None) -> None:
    """Called before the run, so that a slip of the hand costs nothing."""
    if path and path.suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot write {path.name}. End the name with one of {', '.join(FORMATS)}.")
    if path and not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or give -o another path.")


def export(output: dict[str, Any], path: Path) -> None:
    text = json.dumps(output, default=str) if path.suffix.lower() == ".json" else output["report"]
    path.write_text(text, encoding="utf-8")
