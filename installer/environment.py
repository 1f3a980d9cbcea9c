"""The virtual environments of a clone, with pinned versions. Each is made once, and renewed when the pins change."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
_USUAL_FOLDER = ROOT / ".venv"
_CONSTRAINTS = ROOT / "installer" / "constraints.txt"
_MORE_EXTRAS = os.environ.get("BAMSTUDIO_EXTRAS", "")
_OLDEST_PYTHON = (3, 11)


def tool(name: str, folder: Path = _USUAL_FOLDER) -> str:
    tools = folder / ("Scripts" if os.name == "nt" else "bin")
    return shutil.which(name, path=tools) or str(tools / name)


def prepare(with_developer_tools: bool) -> None:
    for_users, for_developers = _USUAL_FOLDER / "installed", _USUAL_FOLDER / "installed-dev"
    stamps = [for_users, for_developers] if with_developer_tools else [for_users]
    wanted = _fingerprint(_MORE_EXTRAS)
    if _is_current(stamps, wanted):
        return
    print("Setting up .venv. This takes a minute or two, once.", file=sys.stderr)
    if not (Path(tool("python")).exists() and for_users.exists()):
        _make_empty(_USUAL_FOLDER)
    project = f".[{','.join(filter(None, ['dev' if with_developer_tools else 'scoring', _MORE_EXTRAS]))}]"
    _install(_USUAL_FOLDER, "--editable", project)
    # pip does not compile an editable install, and Python may be set not to keep what it compiles.
    run([tool("python"), "-m", "compileall", "-q", "editor"], "The source does not compile.")
    for stamp in stamps:
        stamp.write_text(wanted)


def prepare_apart(folder: Path, *requirements: str) -> None:
    """An environment with these and nothing else. It gets a copy of the project as it is now, not a link to it."""
    stamp, wanted = folder / "installed", _fingerprint(" ".join(requirements))
    if not _is_current([stamp], wanted):
        _make_empty(folder)
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # setuptools would ship files deleted since its last run.
    _install(folder, *requirements)
    stamp.write_text(wanted)


def run(command: list[str], complaint: str) -> None:
    # Standard output is kept for the results of the command that the user asked for.
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        give_up(complaint)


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
    # The folder is part of it, because an environment does not survive a move.
    inputs = (_CONSTRAINTS.read_bytes(), (ROOT / "pyproject.toml").read_bytes(), os.fsencode(ROOT), choices.encode())
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()
