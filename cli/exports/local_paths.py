"""A file that is handed on should not tell where its author keeps things: paths hold users' and clients' names."""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from ...tools.sources.folder import path_of

_FILE_URL = re.compile(r"file:///[\w.~/%-]*[\w~%-]")


def with_relative_paths(output: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The output with its sources' addresses as `file:./name`, starting from the folder that it is written to."""
    cells = (cell for row in output.get("rows", ()) for cell in (*row["cells"].values(), row.get("condition")) if cell)
    urls = {found[0] for one in (*output.get("sources", ()), *cells) if (found := _FILE_URL.match(one["url"]))}
    relative = _relative(urls, folder.resolve())

    def new(found: re.Match[str]) -> str:
        return relative.get(found[0], found[0])

    def changed(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: changed(one) for key, one in cast("Mapping[str, Any]", value).items()}
        if isinstance(value, list):
            return list(map(changed, cast("list[Any]", value)))
        return _FILE_URL.sub(new, value) if isinstance(value, str) else value

    result = changed(output) if relative else dict(output)
    if relative and "report" in output:
        in_report = list(_FILE_URL.finditer(output["report"]))
        ends = [found.end() for found in in_report]
        shifts = list(accumulate((len(new(found)) - len(found[0]) for found in in_report), initial=0))
        for claim in result.get("claims", ()):
            claim |= {edge: claim[edge] + shifts[bisect_right(ends, claim[edge])] for edge in ("start", "end")}
    return result


def as_relative_links(markdown: str) -> str:
    """Markdown knows no `file:./name`, and takes a path for a link only if it has a label."""
    return re.sub(r"(?<=\]\()file:(?=\.\.?/)", "", re.sub(r"<file:(\.\.?/[^\s<>]*)>", r"[\1](\1)", markdown))


def _relative(urls: set[str], folder: Path) -> dict[str, str]:
    """A file that cannot be reached privately is named from the folder that it shares with others like it."""
    paths = {url: path_of(url) for url in urls}
    near = {url for url, path in paths.items() if _is_near(path, folder)}
    shared = _meeting([path.parent for url, path in paths.items() if url not in near])
    relative: dict[str, str] = {}
    for url, path in paths.items():
        if url in near:
            way = Path(os.path.relpath(path, folder))
        else:
            way = path.relative_to(shared) if _is_near(path, shared) else Path(path.name)
        relative[url] = f"file:{'' if way.parts[0] == '..' else './'}{quote(os.fsencode(way.as_posix()))}"
    return relative


def _is_near(path: Path, folder: Path) -> bool:
    """Whether the way there keeps below the top of the disk, and does not lead in through the home folder."""
    meeting, home = _meeting([path, folder]), Path.home().resolve()
    return len(meeting.parts) > 1 and (meeting.is_relative_to(home) or not path.is_relative_to(home))


def _meeting(paths: Sequence[Path]) -> Path:
    """Their common start, which on different drives is empty."""
    levels = zip(*(path.parts for path in paths), strict=False)
    return Path(*(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)))
