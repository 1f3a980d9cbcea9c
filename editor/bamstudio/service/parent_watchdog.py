"""The watchdog stops a service when the editor that started it closes its input, exits or crashes.

This works on Windows too, which has no signal for asking a process to end. It is not a public feature.
"""

import os
import threading

TETHER_VARIABLE = "_BAMSTUDIO_ENDS_WITH_INPUT"
"""The editor sets this environment variable to turn the watchdog on in a service that it starts."""
_STANDARD_INPUT = 0


def watch_parent(stop_requested: threading.Event) -> None:
    """Set `stop_requested` when standard input closes, if the watchdog is on.

    The editor holds our standard input open, and writes nothing to it.
    """

    def wait(pipe: int) -> None:
        os.read(pipe, 1)
        stop_requested.set()

    if os.environ.pop(TETHER_VARIABLE, ""):
        # On Windows, a library that is loaded looks at standard input, and would wait until our read of it ends.
        pipe = os.dup(_STANDARD_INPUT)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), _STANDARD_INPUT)
        threading.Thread(target=wait, args=(pipe,), daemon=True).start()
