"""This script is the desktop bundle's entry point."""

import os
import sys

from bamstudio.cli.main import main


def _restore_environment() -> None:
    """Restore the library path, so that a browser or other program started from here loads none of our libraries."""
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original
    else:
        os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # So our own child processes set the path up again.


if __name__ == "__main__":
    if sys.platform == "linux":
        _restore_environment()
    main()
