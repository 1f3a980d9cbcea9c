"""Installs the package outside the checkout. Its dependencies are lent by the environment that runs the tests."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support.folders import ROOT
from tests.support.screen import needs_qt

OPEN_THE_EXAMPLE = """
import sys
from PySide6.QtWidgets import QApplication
import bamstudio
from bamstudio.ui.window import MainWindow

assert bamstudio.__file__.startswith(sys.prefix), bamstudio.__file__
application = QApplication([])
window = MainWindow()
window.show()
next(card for card in window.welcome.examples if card.accessibleName() == "Cash machines").click()
window.help.show("tutorial.md")
window.modes.show_simulate()
assert window.session.snapshot.can_run
print(window.session.model.path.parent)
window.close()
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("docs", "editor", "models", "resources"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for arguments in ("init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm test"):
        run("git", *arguments.split(), cwd=folder)
    return folder


@needs_qt
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_opens_the_example_and_runs_its_scenarios(repository, tmp_path, route):
    source = f"git+{repository.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        [source] = tmp_path.glob("*.whl")
    prefix = tmp_path / "environment"
    venv.create(prefix, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    (prefix / paths["purelib"] / "lent.pth").write_text(sysconfig.get_path("purelib"))
    python, command = (prefix / paths["scripts"] / name for name in ("python", "bamstudio"))
    run(python, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--ignore-installed", source)

    example = run(python, "-c", OPEN_THE_EXAMPLE, cwd=tmp_path).strip()
    assert run(command, "test", example, cwd=tmp_path).endswith("6 passed, 0 failed\n")
