"""Keeps unsaved texts outside their project, so that they outlive a crash."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from bamstudio.document.document import Document
from bamstudio.workspace.user_folders import write_json

FORMAT_VERSION = 1


class Draft(msgspec.Struct):
    version: int
    owner: str
    """Tells the run of the editor that wrote it from any other."""
    model: str
    """The one to open in order to get at the file."""
    file: str
    text: str
    saved_digest: str
    """Of the file's bytes on which the changes were made."""


class Recovery:
    def __init__(self, folder: Path, owner: str, is_running: Callable[[str], bool]) -> None:
        self._folder = folder
        self._owner = owner
        self._is_running = is_running
        self._kept: dict[Path, str] = {}

    def models(self) -> list[Path]:
        return [path for path in dict.fromkeys(Path(draft.model) for _, draft in self._orphans("*")) if path.is_file()]

    def take(self, file: Path) -> Draft | None:
        """A draft that a crash left. From now on it is this run's to keep up or drop."""
        for path, draft in () if file in self._kept else self._orphans(_key(file)):
            self._write(msgspec.structs.replace(draft, owner=self._owner))
            path.unlink(missing_ok=True)
            return draft
        return None

    def keep(self, modified: dict[Document, Path]) -> None:
        """Keep these documents, each with its model, and drop the drafts of all others. Raises `InputError`."""
        for file in self._kept.keys() - {document.path for document in modified}:
            del self._kept[file]
            with suppress(OSError):
                self._path(file).unlink()
        for document, model in modified.items():
            if self._kept.get(document.path) != document.text:
                self._write(
                    Draft(
                        FORMAT_VERSION,
                        self._owner,
                        str(model),
                        str(document.path),
                        document.text,
                        document.saved_digest,
                    )
                )

    def _write(self, draft: Draft) -> None:
        self._kept[Path(draft.file)] = draft.text
        write_json(self._path(Path(draft.file)), msgspec.structs.asdict(draft))

    def _path(self, file: Path) -> Path:
        return self._folder / f"{_key(file)}-{self._owner}.json"

    def _orphans(self, key: str) -> list[tuple[Path, Draft]]:
        drafts = []
        for path in sorted(self._folder.glob(f"{key}-*.json")):
            with suppress(OSError, msgspec.MsgspecError):
                drafts.append((path, msgspec.json.decode(path.read_bytes(), type=Draft)))
        return [
            (path, each) for path, each in drafts if each.version == FORMAT_VERSION and not self._is_running(each.owner)
        ]


def _key(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file)).hexdigest()[:24]
