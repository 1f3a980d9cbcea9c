"""Tells the log of events that came to nothing, since their senders got a 200. It never floods the log."""

import logging
import time

from bamstudio.errors import counted, quoted, suggestion
from bamstudio.events.catalog import Catalog

_MOST_TYPES = 100
_QUIET_SECONDS = 60
_log = logging.getLogger(__package__)


class ThrottledLog:
    def __init__(self, catalog: Catalog, failures: int) -> None:
        self._catalog, self._failures = catalog, failures
        self._types: set[str] = set()
        self._quiet_until = time.monotonic()

    def note_undefined_type(self, name: str) -> None:
        if len(self._types) < _MOST_TYPES and (shown := quoted(name)) not in self._types:
            self._types.add(shown)
            advice = suggestion(shown[1:-1], self._catalog.definitions)
            _log.warning("An event has the type %s, which is not defined.%s", shown, advice)

    def note_failures(self, total: int) -> None:
        if total > self._failures and (now := time.monotonic()) >= self._quiet_until:
            _log.warning("%s. GET /failed says why.", counted(total - self._failures, "new failure"))
            self._failures, self._quiet_until = total, now + _QUIET_SECONDS
