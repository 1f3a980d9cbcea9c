import pytest

from bamstudio.ui.importing.folder_field import FolderField
from bamstudio.ui.kit.folders import documents_folder


def test_a_project_is_proposed_beside_its_log_unless_that_folder_is_read_only(qapp, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    field = FolderField(logs)
    field.suggest_beside(logs / "desk.csv")
    assert field.path == logs / "desk monitor"
    logs.chmod(0o555)
    if logs.stat().st_mode & 0o222:
        pytest.skip("This file system cannot mark a folder as read-only.")
    field.suggest_beside(logs / "desk.csv")
    assert field.path.parent == documents_folder()
