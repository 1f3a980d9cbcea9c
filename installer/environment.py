"""The virtual environment of a clone, with pinned versions. It is made once, and renewed when the pins change."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_FOLDER = ROOT / ".venv"
_TOOLS = _FOLDER / ("Scripts" if os.name == "nt" else "bin")
_CONSTRAINTS = ROOT / "installer" / "constraints.txt"
_MORE_EXTRAS = os.environ.get("BAMSTUDIO_EXTRAS", "")
_OLDEST_PYTHON = (3, 11)


def tool(name: str) -> str:
    return shutil.which(name, path=_TOOLS) or str(_TOOLS / name)


def prepare(with_developer_tools: bool) -> None:
    if sys.version_info < _OLDEST_PYTHON:
        _give_up(f"BAM Studio needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    for_users, for_developers = _FOLDER / "installed", _FOLDER / "installed-dev"
    stamps = [for_users, for_developers] if with_developer_tools else [for_users]
    wanted = _fingerprint()
    has_python = Path(tool("python")).exists()
    if has_python and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    print("Setting up .venv. This takes a minute or two, once.", file=sys.stderr)
    if not (has_python and for_users.exists()):
        advice = "On Debian and Ubuntu, `sudo apt-get install python3-venv` adds what it needs."
        _run([sys.executable, "-m", "venv", "--clear", str(_FOLDER)], f"Python cannot make .venv. {advice}")
    install = [tool("python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    project = f".[{','.join(filter(None, ['dev' if with_developer_tools else 'scoring', _MORE_EXTRAS]))}]"
    _run([*install, "--constraint", str(_CONSTRAINTS), "--editable", project], "pip could not install the packages.")
    # pip does not compile an editable install, and Python may be set not to keep what it compiles.
    _run([tool("python"), "-m", "compileall", "-q", "editor"], "The source does not compile.")
    for stamp in stamps:
        stamp.write_text(wanted)


def _fingerprint() -> str:
    # The folder is part of it, because an environment does not survive a move.
    inputs = (
        _CONSTRAINTS.read_bytes(),
        (ROOT / "pyproject.toml").read_bytes(),
        os.fsencode(ROOT),
        _MORE_EXTRAS.encode(),
    )
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()


def _run(command: list[str], complaint: str) -> None:
    # Standard output is kept for the results of the command that the user asked for.
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        _give_up(complaint)


def _give_up(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)
