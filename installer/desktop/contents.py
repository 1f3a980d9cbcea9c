"""This module lists what the bundle needs beyond the imports that PyInstaller can follow, and what it leaves out."""

import re
import sys
from importlib.util import find_spec
from pathlib import PurePath

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

Entry = tuple[str, str, str]
"""An entry is PyInstaller's record of a file: its name in the bundle, its source and its kind."""

_DATA_PACKAGES = ["bamstudio_examples", "bamstudio_manual", "bamstudio_resources"]
_UNDER_GPL = ["readline", "_gdbm", "_dbm"]
_OF_NO_USE_TO_AGENTS = [
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib", "curses", "_curses", "_curses_panel"),
    *("distutils", "ensurepip", "lib2to3", "pydoc_data", "test", "venv", "antigravity", "this"),
    *("crypt", "_crypt", "nis", "ossaudiodev"),
]
_OF_THE_BUILD_MACHINE = ["setuptools", "_distutils_hack", "pkg_resources", "pip", "sitecustomize", "usercustomize"]
_UNUSED = ["qtawesome", "qtpy", "PySide6.QtTest", "PySide6.QtUiTools", "PySide6.QtDBus", "lxml.isoschematron"]
UNWANTED_MODULES = _UNDER_GPL + _OF_NO_USE_TO_AGENTS + _OF_THE_BUILD_MACHINE + _UNUSED
_UNWANTED_FILES = (
    "direct_url.json",  # It tells where the bundle was built.
    "libonnxruntime.",  # The Python module has a copy built in.
)

# These are all under the LGPL. Some of Qt's other modules, such as the virtual keyboard, are only under the GPL.
_QT_LIBRARIES = {
    *("Core", "DBus", "Gui", "Network", "OpenGL", "OpenGLWidgets", "Svg", "Widgets"),
    *("WaylandClient", "XcbQpa"),
}
_QT_PLUGINS = {
    *("qxcb", "qwayland", "qwindows", "qcocoa", "qoffscreen", "qmodernwindowsstyle", "qmacstyle"),
    *("xdg-shell", "adwaita", "bradient", "qxdgdesktopportal"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qsvgicon", "qsvg", "qjpeg", "qgif", "qopensslbackend", "qschannelbackend", "qsecuretransportbackend"),
}
_QT_LIBRARY = re.compile(r"Qt6(\w+)\.(?:so|dll)|Qt(\w+)\.framework")


def discovered_modules() -> list[str]:
    """Return the modules that are imported by name: commands, rules, drivers and, for agents, the standard library."""
    standard = [name for name in sorted(sys.stdlib_module_names) if name not in UNWANTED_MODULES and name[0] != "_"]
    modules = [*collect_submodules("bamstudio"), *_DATA_PACKAGES, "elementpath.tdop", "psycopg", "psycopg_binary"]
    modules += [*collect_submodules("dateparser.data"), *collect_submodules("_polars_runtime_32")]
    modules += collect_submodules("holidays")  # It imports the module of a country by name.
    for name in standard:
        if spec := find_spec(name):
            modules += collect_submodules(name, _is_library) if spec.submodule_search_locations else [name]
    return modules


def data_files() -> list[tuple[str, str]]:
    """Return the path of each data file, with the folder that it gets in the bundle."""
    found: list[tuple[str, str]] = [
        *collect_data_files("xmlschema"),
        *collect_data_files("elementpath"),
        *collect_data_files("tzdata"),
        *collect_data_files("dateparser"),
        *collect_data_files("holidays"),
    ]
    for package in _DATA_PACKAGES:  # An example's Python files are data too.
        found += collect_data_files(package, include_py_files=True, excludes=["**/__pycache__"])
    # QtAwesome is never imported. Its __init__.py only shows where the font is.
    icons = ["__init__.py", "fonts/materialdesignicons6-*"]
    found += collect_data_files("qtawesome", include_py_files=True, includes=icons)
    return [*found, *copy_metadata("bamstudio"), *copy_metadata("holidays")]


def is_wanted(entry: Entry) -> bool:
    """Tell whether a file that PyInstaller collected belongs in the bundle."""
    name, source, kind = entry
    path = PurePath(name)
    if kind == "SYMLINK" and sys.platform == "linux":
        return False  # Libraries find each other as in their wheels. Loaded through a link, Qt would miss its plugins.
    if kind == "SYMLINK":
        path = path.parent / source
    if path.parts[0] == "PySide6":
        return _is_used_of_qt(path)
    return not path.name.startswith(_UNWANTED_FILES)


def _is_library(module: str) -> bool:
    return not {"test", "tests", "__main__"} & set(module.split("."))


def _is_used_of_qt(path: PurePath) -> bool:
    if "plugins" in path.parts:
        return path.stem.removeprefix("lib") in _QT_PLUGINS
    if library := _QT_LIBRARY.search(path.as_posix()):
        return (library[1] or library[2]) in _QT_LIBRARIES
    return "translations" not in path.parts
