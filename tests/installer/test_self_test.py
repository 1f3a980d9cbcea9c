import os
import subprocess
import sys

from tests.support.screen import needs_qt


@needs_qt
def test_it_passes_each_step_and_leaves_nothing_behind(home, tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-m", "bamstudio", "--self-test"]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 5 + ["The"]
    assert [*home.iterdir(), *tmp_path.iterdir()] == []
