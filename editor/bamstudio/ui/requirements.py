"""This module checks that a window can open, because Qt would abort the process without saying what to do."""

import ctypes
import os
import sys

from bamstudio.errors import InputError

FOR_ANY_SCREEN = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
PACKAGES = FOR_ANY_SCREEN | _FOR_X11
"""This maps each system library that Qt needs to the Debian package that provides it."""


def check_requirements() -> None:
    """Raise `InputError` on Linux if a system library that Qt needs is missing, or there is no X display."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    require_libraries(PACKAGES if platform == "xcb" else FOR_ANY_SCREEN)
    if platform == "xcb" and not _has_display():
        raise InputError("There is no screen for the editor: check DISPLAY. The commands in --help work without one.")


def require_libraries(packages: dict[str, str]) -> None:
    """Raise `InputError`, naming the Debian packages to install, if any of these libraries fails to load on Linux."""
    if sys.platform != "linux":
        return
    if missing := [package for library, package in packages.items() if not _loads(library)]:
        raise InputError(
            "The editor needs system libraries that are missing here. On Debian and Ubuntu, this installs them:\n\n"
            f"    sudo apt-get install {' '.join(missing)}\n"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_display() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server with no other client would restart when it closed.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
