"""This module says where the window proposes to put new files."""

from pathlib import Path

from platformdirs import user_documents_path


def documents_folder() -> Path:
    return documents if (documents := user_documents_path()).is_dir() else Path.home()
