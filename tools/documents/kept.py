"""What is worked out from a file after it was indexed, kept beside the index for as long as the file stays the same."""

import os
import tempfile
from collections.abc import Container
from pathlib import Path


class Kept:
    """Each item goes by the stamp of its file and a `kind`."""

    def __init__(self, folder: Path, stamps: Container[str]) -> None:
        self._folder = folder
        for item in folder.glob("*"):
            if item.name.partition(".")[0] not in stamps:
                item.unlink(missing_ok=True)

    def has(self, stamp: str, kind: str) -> bool:
        return (self._folder / f"{stamp}.{kind}").exists()

    def get(self, stamp: str, kind: str) -> bytes:
        return (self._folder / f"{stamp}.{kind}").read_bytes()

    def put(self, stamp: str, kind: str, data: bytes) -> None:
        """Another process sees all of it or none."""
        self._folder.mkdir(parents=True, exist_ok=True)  # The user may delete the index at any time.
        with tempfile.NamedTemporaryFile(dir=self._folder, prefix=f"{stamp}.", delete=False) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self._folder / f"{stamp}.{kind}")
