"""Events for listeners outside any one run, such as a terminal that waits for background work."""

import logging
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from typing import Any

Listener = Callable[[Mapping[str, Any]], object]

_log = logging.getLogger(__name__)


class EventBus:
    """Events are dicts told apart by `type`. Listeners are called in the publisher's thread and should be quick."""

    def __init__(self) -> None:
        self._listeners: dict[object, tuple[Listener, tuple[str, ...]]] = {}

    def subscribe(self, listener: Listener, *types: str) -> Callable[[], object]:
        """Hear these types of event, or all if none is named. Returns the function that unsubscribes."""
        key = object()
        self._listeners[key] = listener, types
        return lambda: self._listeners.pop(key, None)

    @contextmanager
    def listening(self, listener: Listener, *types: str) -> Generator[None]:
        unsubscribe = self.subscribe(listener, *types)
        try:
            yield
        finally:
            unsubscribe()

    def publish(self, event: Mapping[str, Any]) -> None:
        for listener, types in list(self._listeners.values()):
            if not types or event["type"] in types:
                try:
                    listener(event)
                except Exception:  # noqa: BLE001 (a listener's fault must not fail the work that it watches)
                    _log.exception("A listener for %s failed", event["type"])
