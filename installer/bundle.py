"""This script builds dist/bamstudio, a desktop bundle that needs no Python, and on Debian and Ubuntu a .deb of it."""

import argparse
import shutil
import sys

from desktop import debian
from environment import ROOT, prepare_separate, run, tool

_WORK, _RESULTS = ROOT / "build" / "bundle", ROOT / "dist"
_ENVIRONMENT = _WORK / "environment"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    makes_package = sys.platform == "linux" and bool(shutil.which("dpkg"))
    if makes_package:
        debian.check_build_machine()
    print("Installing BAM Studio and PyInstaller in an environment of their own.", file=sys.stderr)
    prepare_separate(_ENVIRONMENT, ".[jms,postgres,scoring]", "pyinstaller")
    print("Building the bundle. This takes a few minutes.", file=sys.stderr)
    # -I keeps PYTHONPATH and the user's own packages out of the bundle.
    pyinstaller = [
        tool("python", _ENVIRONMENT),
        "-I",
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--clean",
        "--log-level=WARN",
    ]
    folders = [f"--workpath={_WORK}", f"--distpath={_RESULTS}"]
    run([*pyinstaller, *folders, str(ROOT / "installer" / "desktop" / "bamstudio.spec")], "The bundle was not built.")
    print(_RESULTS / ("BAM Studio.app" if sys.platform == "darwin" else "bamstudio"), flush=True)
    if makes_package:
        print(debian.build_package(_RESULTS / "bamstudio", _WORK / "package"))


if __name__ == "__main__":
    main()
