"""`-o` never replaces a run's own input, or a document that it reads."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..runtime.errors import UsageError

_STANDARD_INPUT = 0


def protect_inputs(destination: Path | None, options: Mapping[str, Any]) -> None:
    """`options` are a stored run's. A command lists the files that it was given, as absolute paths, under `inputs`."""
    if not (destination and destination.exists()):
        return
    there = destination.stat()
    for source in _sources(options):
        # By identity, since a link or another spelling of the name reaches the same file.
        with suppress(OSError):
            if os.path.samestat(there, os.stat(source)):  # noqa: PTH116 (a source may be a file descriptor)
                raise UsageError(f"-o would overwrite {destination}, which this run reads. Give it another name.")


def _sources(options: Mapping[str, Any]) -> Iterator[Path | str | int]:
    from ..tools.documents import list_files

    yield _STANDARD_INPUT
    yield from filter(None, [*options.get("inputs", ()), options.get("mcp_config")])
    for folder in map(Path, filter(None, [*options.get("docs", ()), options.get("files")])):
        yield from list_files(folder) if folder.is_dir() else [folder]
