"""This module logs events that failed or have an undefined type, since their senders only got a 200."""

import logging
import time

from bamstudio.errors import counted, quoted, suggestion
from bamstudio.events.catalog import Catalog

_MAX_TYPES = 100
_QUIET_SECONDS = 60
_log = logging.getLogger(__package__)


class ThrottledLog:
    """A throttled log warns once for each undefined event type, and of new failures at most once a minute."""

    def __init__(self, catalog: Catalog, failures: int) -> None:
        self._catalog, self._failures = catalog, failures
        self._types: set[str] = set()
        self._quiet_until = time.monotonic()

    def note_undefined_type(self, name: str) -> None:
        if len(self._types) < _MAX_TYPES and (shown := quoted(name)) not in self._types:
            self._types.add(shown)
            advice = suggestion(shown[1:-1], self._catalog.definitions)
            _log.warning("An event has the type %s, which is not defined.%s", shown, advice)

    def note_failures(self, total: int) -> None:
        if total > self._failures and (now := time.monotonic()) >= self._quiet_until:
            _log.warning("%s. GET /failed says why.", counted(total - self._failures, "new failure"))
            self._failures, self._quiet_until = total, now + _QUIET_SECONDS
