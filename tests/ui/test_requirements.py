import os
import subprocess
import sys

import pytest

from bamstudio.errors import InputError
from bamstudio.ui.requirements import require_libraries


def test_missing_libraries_give_one_command():
    with pytest.raises(InputError, match=r"sudo apt-get install first second\n"):
        require_libraries({"libabsent.so.1": "first", "libc.so.6": "libc6", "libgone.so.0": "second"})


def test_no_screen_gives_a_message_and_no_abort():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    result = subprocess.run([sys.executable, "-m", "bamstudio"], env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.startswith("There is no screen for the editor")
