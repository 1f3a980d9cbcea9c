"""This module writes the licence notices for the files in the bundle. A file of unknown origin stops the build."""

import os
import platform
import re
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from desktop.contents import Entry

FILE_NAME = "THIRD-PARTY-NOTICES.txt"
_TEXTS = Path(__file__).with_name("licences")
_SHARED_TEXTS = ("LGPL-3", "GPL-3", "LGPL-2.1", "Apache-2.0", "ICU", "PostgreSQL", "Kerberos", "OpenLDAP", "Cyrus-SASL")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_GPL_LIBRARY = re.compile(r"(lib)?(readline|_?gdbm)\b")
_GPL = re.compile(r"(?<!L)GPL|GNU General Public")
_RULE = "=" * 100


def notices_for(entries: Iterable[Entry]) -> str:
    """Return the text of the notices for these files. Exit if one of them is under the GPL."""
    sources = {Path(source) for _name, source, kind in entries if kind != "SYMLINK" and source not in (None, "-")}
    packages = _packages_with(sources)
    _refuse_gpl(packages, sources)
    own = packages.pop("bamstudio")
    sections = {
        f"BAM Studio {own.version}": _licence_texts(own),
        f"Python {platform.python_version()}": _python_licence(),
        "PyInstaller's start-up code": _supplement("pyinstaller"),
    }
    for name, package in sorted(packages.items()):
        sections[f"{package.name} {package.version} ({_licence_name(package)})"] = _notice(name, package)
    sections |= {f"The licence {name}": _read(_TEXTS / f"{name}.txt") for name in _SHARED_TEXTS}
    listing = "".join(f"  {title}\n" for title in sections)
    parts = (f"{_RULE}\n{title}\n{_RULE}\n\n{text.strip()}\n" for title, text in sections.items())
    return "\n".join([f"This copy of BAM Studio contains the work of others, on the terms below.\n\n{listing}", *parts])


def _packages_with(sources: set[Path]) -> dict[str, Distribution]:
    """Return the installed packages that these files belong to, by name."""
    packages, unclaimed = {}, {source.resolve() for source in sources}
    for package in distributions():
        own_files = {Path(str(file.locate())).resolve() for file in package.files or ()}
        if own_files & unclaimed:
            packages[package.name.lower().replace("_", "-")] = package
            unclaimed -= own_files
    if unknown := sorted(str(file) for file in unclaimed if not _is_of_python(file)):
        raise SystemExit("No licence is known for these files:\n" + "\n".join(unknown))
    packages.pop("pyinstaller", None)  # Its start-up code is always there, and has other terms than the tool.
    return packages


def _is_of_python(file: Path) -> bool:
    if {"site-packages", "dist-packages"} & set(file.parts):
        return False
    is_installed = file.is_relative_to(Path(sys.base_prefix).resolve())
    return is_installed or file.name == "base_library.zip"


def _refuse_gpl(packages: dict[str, Distribution], sources: set[Path]) -> None:
    found = [file.name for file in sources if _GPL_LIBRARY.match(file.name) and file.suffix != ".py"]
    for name, package in packages.items():
        if all(_GPL.search(choice) for choice in _licence_name(package).split(" OR ")):
            found.append(name)
    if found:
        raise SystemExit(f"These are under the GPL, and must stay out of the bundle: {', '.join(found)}.")


def _licence_name(package: Distribution) -> str:
    fields = package.metadata
    classified = [line.rpartition(" :: ")[2] for line in fields.get_all("Classifier", []) if line.startswith("License")]
    names = [*fields.get_all("License-Expression", []), " OR ".join(classified), *fields.get_all("License", [])]
    return next((name.splitlines()[0] for name in names if name), "see its text")


def _notice(name: str, package: Distribution) -> str:
    text = "\n\n".join(filter(None, [_supplement(name), _licence_texts(package)]))
    if not text:
        raise SystemExit(f"{name} comes with no licence text. Add one as {_TEXTS / name}.txt.")
    return text


def _supplement(name: str) -> str:
    """Return our own text about a package's licence, which adds what its files leave out, or "" if there is none."""
    path = _TEXTS / f"{name}.txt"
    return _read(path) if path.exists() else ""


def _licence_texts(package: Distribution) -> str:
    found = [file for file in package.files or () if _LICENCE_FILE.search(file.name)]
    texts = (_read(Path(str(file.locate()))) for file in found if file.suffix not in (".py", ".pyc"))
    return "\n\n".join(dict.fromkeys(texts))


def _python_licence() -> str:
    folder = sys.base_prefix if os.name == "nt" else sysconfig.get_path("stdlib")
    return _read(Path(folder, "LICENSE.txt"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
