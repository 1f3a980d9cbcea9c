"""The watchdog stops a service when the editor that started it exits or crashes. It is not a public feature."""

import os
import threading

TETHER_VARIABLE = "_BAMSTUDIO_ENDS_WITH_INPUT"
"""The editor sets this environment variable to turn the watchdog on in a service that it starts."""
_STANDARD_INPUT = 0


def watch_parent(stop_requested: threading.Event) -> None:
    """Set `stop_requested` when standard input closes, if the watchdog is on.

    The editor holds our standard input open, and writes nothing to it.
    """

    def wait() -> None:
        os.read(_STANDARD_INPUT, 1)
        stop_requested.set()

    if os.environ.pop(TETHER_VARIABLE, ""):
        threading.Thread(target=wait, daemon=True).start()
