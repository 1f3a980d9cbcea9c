# This is PyInstaller's recipe, which installer/bundle.py runs. The branches for Windows and macOS are untested.
import os
import sys
from importlib.metadata import version
from pathlib import Path

sys.path.append(os.path.dirname(SPECPATH))
from desktop import contents, notices
from desktop.icon import native_icon

analysis = Analysis(
    [os.path.join(SPECPATH, "start.py")],
    hiddenimports=contents.discovered_modules(),
    datas=contents.data_files(),
    excludes=contents.UNWANTED_MODULES,
)
if sys.platform == "linux":
    analysis.exclude_system_libraries()
    # Qt finds its plugins by itself there. The hook would load Qt for every command, and pass its paths to browsers.
    analysis.scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_pyside6"]
files = [entry for entry in analysis.binaries + analysis.datas if contents.is_wanted(entry)]
notices_file = Path(workpath, notices.FILE_NAME)
notices_file.write_text(notices.notices_for([*files, *analysis.pure]), encoding="utf-8")
files.append((f"bamstudio_resources/{notices.FILE_NAME}", str(notices_file), "DATA"))

icon = native_icon(Path(workpath))
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    [("X utf8", None, "OPTION")],  # A bundle ignores PYTHONIOENCODING, which the window sets for a service.
    exclude_binaries=True,
    name="bamstudio",
    icon=icon,
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, files, name="bamstudio")
if sys.platform == "darwin":
    BUNDLE(folder, name="BAM Studio.app", icon=icon, bundle_identifier="bamstudio", version=version("bamstudio"))
