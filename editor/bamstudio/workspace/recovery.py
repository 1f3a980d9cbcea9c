"""Keeps unsaved texts outside their project, so that they outlive a crash."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from bamstudio.document.document import Document
from bamstudio.workspace.user_folders import data_folder, write_json

FORMAT_VERSION = 1


class Draft(msgspec.Struct):
    version: int
    model: str
    """The one to open in order to get at the file."""
    file: str
    text: str
    saved_digest: str
    """Of the file's bytes on which the changes were made."""


class Recovery:
    def __init__(self) -> None:
        self._folder = data_folder() / "recovery"
        self._kept: dict[Path, str] = {}

    def models(self) -> list[Path]:
        drafts = filter(None, map(self._read, sorted(self._folder.glob("*.json"))))
        return [path for path in dict.fromkeys(Path(draft.model) for draft in drafts) if path.is_file()]

    def take(self, file: Path) -> Draft | None:
        """The draft that an earlier run left. From now on it is this run's to keep up or drop."""
        draft = None if file in self._kept else self._read(self._path(file))
        if draft:
            self._kept[file] = draft.text
        return draft

    def keep(self, modified: dict[Document, Path]) -> None:
        """Keep these documents, each with its model, and drop the drafts of all others. Raises `InputError`."""
        for file in self._kept.keys() - {document.path for document in modified}:
            del self._kept[file]
            with suppress(OSError):
                self._path(file).unlink()
        for document, model in modified.items():
            if self._kept.get(document.path) != document.text:
                draft = Draft(FORMAT_VERSION, str(model), str(document.path), document.text, document.saved_digest)
                self._kept[document.path] = document.text
                write_json(self._path(document.path), msgspec.structs.asdict(draft))

    def _path(self, file: Path) -> Path:
        return self._folder / f"{hashlib.sha256(os.fsencode(file)).hexdigest()[:24]}.json"

    def _read(self, path: Path) -> Draft | None:
        with suppress(OSError, msgspec.MsgspecError):
            draft = msgspec.json.decode(path.read_bytes(), type=Draft)
            return draft if draft.version == FORMAT_VERSION else None
        return None
