"""One embedding model's vectors for the passages of a folder."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .kept import Kept

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Vectors:
    """`stamps` are those of the folder's files, by path."""

    def __init__(self, kept: Kept, kind: str, stamps: Mapping[str, str]) -> None:
        self._kept, self._kind, self._stamps = kept, kind, stamps
        self._loaded: dict[str, NDArray[Any]] | None = None

    def missing(self) -> list[str]:
        return [path for path, stamp in self._stamps.items() if not self._kept.has(stamp, self._kind)]

    def exist(self) -> bool:
        return bool(self._by_path())

    def keep(self, path: str, vectors: Sequence[Sequence[float]]) -> None:
        import numpy as np

        rows = np.array(vectors, np.float32, ndmin=2)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12
        self._kept.put(self._stamps[path], self._kind, np.uint32(rows.shape[1]).tobytes() + rows.tobytes())
        self._loaded = None

    def nearest(self, vector: Sequence[float], limit: int) -> list[tuple[str, int]]:
        """The path and the place of each passage, nearest first."""
        import numpy as np

        query = np.array(vector, np.float32)
        comparable = {path: rows for path, rows in self._by_path().items() if rows.shape[1] == len(query)}
        if not comparable:
            return []
        paths, starts = list(comparable), np.cumsum([0, *map(len, comparable.values())])
        best = np.argsort(-np.concatenate([rows @ query for rows in comparable.values()]), kind="stable")[:limit]
        files = np.searchsorted(starts, best, side="right") - 1
        return [(paths[file], int(row - starts[file])) for file, row in zip(files, best, strict=True)]

    def _by_path(self) -> "dict[str, NDArray[Any]]":
        import numpy as np

        if (loaded := self._loaded) is None:
            present = ((path, stamp) for path, stamp in self._stamps.items() if self._kept.has(stamp, self._kind))
            stored = ((path, self._kept.get(stamp, self._kind)) for path, stamp in present)
            loaded = self._loaded = {
                path: np.frombuffer(data, np.float32, offset=4).reshape(-1, width)
                for path, data in stored
                if (width := int(np.frombuffer(data, np.uint32, 1)[0]))
            }
        return loaded
