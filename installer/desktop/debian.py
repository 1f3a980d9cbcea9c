"""This module packs the bundle as a .deb. On installation, Debian's triggers refresh menus, icons and file types."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from string import Template

from environment import ROOT, give_up, run

_PARTS = Path(__file__).with_name("linux")
_HOME = Path("opt/bamstudio")
_RESOURCES = _HOME / "_internal" / "bamstudio_resources"
_MAINTAINER = "The BAM Studio authors"


def check_build_machine() -> None:
    if not shutil.which("dpkg-shlibdeps"):
        give_up("Building the .deb needs Debian's tools: sudo apt-get install dpkg-dev")


def build_package(bundle: Path, work: Path) -> Path:
    """Build the .deb beside the bundle, with `work` as a scratch folder, and return its path."""
    shutil.rmtree(work, ignore_errors=True)
    tree = work / "debian" / "bamstudio"  # Where dpkg-shlibdeps expects a package's files.
    _lay_out(bundle, tree)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    (tree / "DEBIAN").mkdir()
    control = Template((_PARTS / "control").read_text()).substitute(
        version=version,
        architecture=architecture,
        maintainer=os.environ.get("DEBEMAIL", _MAINTAINER),
        kilobytes=sum(path.lstat().st_size // 1024 + 1 for path in tree.rglob("*")),
        libraries=_needed_libraries(tree, work),
    )
    (tree / "DEBIAN" / "control").write_text(control)
    run(["chmod", "-R", "u=rwX,go=rX", str(tree)], "The package's files could not be made readable.")
    package = bundle.with_name(f"bamstudio_{version}_{architecture}.deb")
    run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", str(tree), str(package)], "No .deb was built.")
    return package


def _lay_out(bundle: Path, tree: Path) -> None:
    shutil.copytree(bundle, tree / _HOME, symlinks=True)
    copies = {
        "applications/bamstudio.desktop": _PARTS / "bamstudio.desktop",
        "mime/packages/bamstudio.xml": _PARTS / "bamstudio.xml",
        "icons/hicolor/scalable/apps/bamstudio.svg": tree / _RESOURCES / "icons" / "bamstudio.svg",
        "doc/bamstudio/copyright": tree / _RESOURCES / "THIRD-PARTY-NOTICES.txt",
    }
    for name, source in copies.items():
        target = tree / "usr" / "share" / name
        target.parent.mkdir(parents=True)
        shutil.copyfile(source, target)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / "bamstudio").symlink_to("/" / _HOME / "bamstudio")


def _needed_libraries(tree: Path, work: Path) -> str:
    """Return the Debian packages, with their versions, that hold what the bundle's binaries link to."""
    binaries = [path for path in (tree / _HOME).rglob("*") if _is_binary(path)]
    own_folders = sorted({f"-l{binary.parent}" for binary in binaries})
    (work / "debian" / "control").write_text("Source: bamstudio\n\nPackage: bamstudio\nArchitecture: any\n")
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", *own_folders, *map(str, binaries)]
    result = subprocess.run(command, cwd=work, capture_output=True, text=True)
    if result.returncode:
        give_up(f"{result.stderr}\nInstall the libraries named above, so that the package can depend on them.")
    return result.stdout.strip().removeprefix("shlibs:Depends=")


def _is_binary(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
