"""The report as it is written, sent to whoever watches the run."""

from ...llm.replies import object_end
from ...runtime.events import Drafted, emit


class DraftStream:
    def __init__(self) -> None:
        self._sent = ""

    def show(self, draft: str) -> None:
        offset = len(self._sent) if draft.startswith(self._sent) else 0
        if draft[offset:]:
            emit(Drafted(type="drafted", role="lead", offset=offset, text=draft[offset:]))
            self._sent = draft

    def show_after_json(self, reply: str) -> None:
        start = reply.find("{")
        end = start >= 0 and object_end(reply, start)
        if end and '"subtasks"' not in reply[start:end]:
            self.show(reply[end:].lstrip("` \n"))
