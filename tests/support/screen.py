"""This module decides where the tests' windows appear, or why they cannot. It does not import Qt, which may fail."""

import os
from functools import cache
from pathlib import Path

import pytest

from bamstudio.errors import InputError
from bamstudio.ui.requirements import FOR_ANY_SCREEN, check_requirements, require_libraries

_OFFSCREEN_LAYOUT = Path(__file__).with_name("offscreen.json")


@cache
def why_qt_cannot_load():
    """Return a sentence that names the missing system libraries, or "" if Qt has all that it needs."""
    try:
        require_libraries(FOR_ANY_SCREEN)
    except InputError as error:
        return " ".join(str(error).split())
    return ""


needs_qt = pytest.mark.skipif(bool(why_qt_cannot_load()), reason=why_qt_cannot_load())


def fall_back_to_offscreen():
    """Choose Qt's offscreen platform, for child processes too, if no window could open on a screen."""
    try:
        check_requirements()
    except InputError:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def platform_arguments():
    """Return the arguments that give the offscreen platform a screen as large as Xvfb's. Its own is 800 pixels wide."""
    is_offscreen = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
    return ["-platform", f"offscreen:configfile={_OFFSCREEN_LAYOUT}"] if is_offscreen else []
