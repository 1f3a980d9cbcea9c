"""This module keeps unsaved texts outside their project, so that they survive a crash."""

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
    """A draft is the unsaved text of one file, as it is stored for recovery."""

    version: int
    owner: str
    """This identifies the run of the editor that wrote the draft."""
    model: str
    """This is the path of the model to open in order to reach the file."""
    file: str
    text: str
    saved_digest: str
    """This is the digest of the file's saved bytes, on which the changes were made."""


class Recovery:
    """This class writes drafts for one run of the editor, and finds those that a crashed run left behind."""

    def __init__(self, folder: Path, owner: str, is_running: Callable[[str], bool]) -> None:
        self._folder = folder
        self._owner = owner
        self._is_running = is_running
        self._kept: dict[Path, str] = {}

    def models(self) -> list[Path]:
        """Return the models that have drafts left by a crash."""
        return [path for path in dict.fromkeys(Path(draft.model) for _, draft in self._orphans("*")) if path.is_file()]

    def files_of(self, model: Path) -> list[Path]:
        """Return the files of a model that have drafts left by a crash. Some may never have been saved."""
        return [Path(draft.file) for _, draft in self._orphans("*") if Path(draft.model) == model]

    def take(self, file: Path) -> Draft | None:
        """Return the draft that a crash left for this file, or None. From now on this run updates or drops it."""
        for path, draft in () if file in self._kept else self._orphans(_key(file)):
            self._write(msgspec.structs.replace(draft, owner=self._owner))
            path.unlink(missing_ok=True)
            return draft
        return None

    def keep(self, modified: dict[Document, Path]) -> None:
        """Write drafts of these documents, each with its model, and drop all others. Raises `InputError` on failure."""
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
            (path, draft)
            for path, draft in drafts
            if draft.version == FORMAT_VERSION and not self._is_running(draft.owner)
        ]


def _key(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file)).hexdigest()[:24]
