"""Skimmed files, read in full when they are first needed and then kept beside the index."""

import json
import threading
from collections.abc import Collection, Mapping
from contextlib import closing

from .kept import Kept
from .workers import Failure, Job, cause_of, read_all

_KIND, _UNREAD = "full", "unread"
# Each holder uses every core. There are two, so that a search never waits behind the reading of a whole folder.
_FEW, _MANY = threading.Lock(), threading.Lock()


class FullReads:
    """Files go by their stamps. `causes` says why some could not be read after all."""

    def __init__(self, kept: Kept, jobs: Mapping[str, Job]) -> None:
        self._kept, self._jobs = kept, jobs
        self.causes: dict[str, str] = {}
        self._wanted: set[str] = set()

    def __contains__(self, stamp: str) -> bool:
        return stamp in self._jobs

    def read_few(self, stamps: Collection[str]) -> None:
        """Searches that come together are served together, so that the workers start once."""
        if missing := self._missing(stamps):
            self._wanted.update(missing)
            with _FEW:
                self._read(self._wanted.copy())

    def read_many(self, stamps: Collection[str]) -> None:
        if self._missing(stamps):
            with _MANY:
                self._read(stamps)

    def text_and_layout(self, stamp: str) -> tuple[str, str]:
        layout, _, text = self._kept.get(stamp, _KIND).partition(b"\n")
        return text.decode(), layout.decode()

    def unread(self) -> dict[str, list[str]]:
        """The parts that are missing from each file read so far. A skim does not find them all."""
        known = (stamp for stamp in self._jobs if self._kept.has(stamp, _UNREAD))
        return {stamp: json.loads(self._kept.get(stamp, _UNREAD)) for stamp in known}

    def _missing(self, stamps: Collection[str]) -> list[str]:
        readable = (stamp for stamp in stamps if stamp in self and stamp not in self.causes)
        return [stamp for stamp in readable if not self._kept.has(stamp, _KIND)]

    def _read(self, stamps: Collection[str]) -> None:
        missing = sorted(filter(self._is_unchanged, self._missing(stamps)), key=lambda stamp: -self._jobs[stamp].size)
        with closing(read_all([self._jobs[stamp] for stamp in missing], known_slow=True)) as outcomes:
            for stamp, outcome in zip(missing, outcomes, strict=True):
                if isinstance(outcome, Failure):
                    self.causes[stamp] = outcome.cause
                    continue
                try:
                    self._kept.put(stamp, _UNREAD, json.dumps(outcome.document.unread).encode())
                    self._kept.put(stamp, _KIND, f"{outcome.layout}\n{outcome.document.text}".encode())
                except OSError as error:
                    self.causes[stamp] = f"the index cannot be written: {error.strerror}"

    def _is_unchanged(self, stamp: str) -> bool:
        """Whatever has taken the file's place has not passed the folder's rules on what stays out."""
        job = self._jobs[stamp]
        try:
            if Job.of(job.path, job.path.stat(), job.named) != job:
                self.causes[stamp] = "it has changed since this run began"
        except OSError as error:
            self.causes[stamp] = cause_of(error)
        return stamp not in self.causes
