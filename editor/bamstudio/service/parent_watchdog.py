"""Ends a service together with the editor that started it, even one that crashes. It is internal."""

import os
import threading

TETHER_VARIABLE = "_BAMSTUDIO_ENDS_WITH_INPUT"
_STANDARD_INPUT = 0


def watch_tether(told_to_stop: threading.Event) -> None:
    """The editor holds our standard input open, and writes nothing to it."""

    def wait() -> None:
        os.read(_STANDARD_INPUT, 1)
        told_to_stop.set()

    if os.environ.pop(TETHER_VARIABLE, ""):
        threading.Thread(target=wait, daemon=True).start()
