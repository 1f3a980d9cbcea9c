"""This module makes a clone's virtual environments with pinned versions, and renews them when the pins change."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
_VENV = ROOT / ".venv"
_CONSTRAINTS = ROOT / "installer" / "constraints.txt"
_MORE_EXTRAS = os.environ.get("BAMSTUDIO_EXTRAS", "")
_OLDEST_PYTHON = (3, 11)


def tool(name: str, folder: Path = _VENV) -> str:
    """Return the path of a program in a virtual environment."""
    tools = folder / ("Scripts" if os.name == "nt" else "bin")
    return shutil.which(name, path=tools) or str(tools / name)


def prepare(with_developer_tools: bool) -> None:
    """Install the project into .venv in editable mode, unless that is done and up to date."""
    for_users, for_developers = _VENV / "installed", _VENV / "installed-dev"
    stamps = [for_users, for_developers] if with_developer_tools else [for_users]
    wanted = _fingerprint(_MORE_EXTRAS)
    if _is_current(stamps, wanted):
        return
    print("Setting up .venv. This takes a minute or two, once.", file=sys.stderr)
    if not (Path(tool("python")).exists() and for_users.exists()):
        _make_empty(_VENV)
    project = f".[{','.join(filter(None, ['dev' if with_developer_tools else 'scoring', _MORE_EXTRAS]))}]"
    _install(_VENV, "--editable", project)
    # pip does not compile an editable install, and Python may be set not to keep what it compiles.
    run([tool("python"), "-m", "compileall", "-q", "editor"], "The source does not compile.")
    for stamp in stamps:
        stamp.write_text(wanted)


def prepare_separate(folder: Path, *requirements: str) -> None:
    """Make an environment that holds only these requirements. It gets a copy of the project, not a link to it."""
    stamp, wanted = folder / "installed", _fingerprint(" ".join(requirements))
    if not _is_current([stamp], wanted):
        _make_empty(folder)
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools would ship files deleted since its last run.
    _install(folder, *requirements)
    stamp.write_text(wanted)


def run(command: list[str], error_message: str) -> None:
    """Run a command in the clone's root, and exit with the message if it fails."""
    # Standard output is kept for the results of the command that the user asked for.
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        give_up(error_message)


def give_up(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


def _is_current(stamps: list[Path], wanted: str) -> bool:
    has_python = Path(tool("python", stamps[0].parent)).exists()
    return has_python and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps)


def _make_empty(folder: Path) -> None:
    if sys.version_info < _OLDEST_PYTHON:
        give_up(f"BAM Studio needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    advice = "On Debian and Ubuntu, `sudo apt-get install python3-venv` adds what it needs."
    run([sys.executable, "-m", "venv", "--clear", str(folder)], f"Python cannot make {folder.name}. {advice}")


def _install(folder: Path, *arguments: str) -> None:
    install = [tool("python", folder), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run([*install, "--constraint", str(_CONSTRAINTS), *arguments], "pip could not install the packages.")


def _fingerprint(choices: str) -> str:
    """Return a hash of all that decides what an environment holds."""
    # The clone's path is part of it, because an environment does not survive a move.
    inputs = (_CONSTRAINTS.read_bytes(), (ROOT / "pyproject.toml").read_bytes(), os.fsencode(ROOT), choices.encode())
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()
