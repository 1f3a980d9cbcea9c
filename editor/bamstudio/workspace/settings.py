"""This module stores what the editor remembers between starts, such as recent models and trusted folders."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from bamstudio.errors import InputError
from bamstudio.workspace.user_folders import data_folder, write_json

FORMAT_VERSION = 1
_MAX_RECENT_MODELS = 8
Setting = TypeVar("Setting")


class UserSettings:
    """The user's settings are the values in settings.json.

    They are read anew for each use, since another window may have changed them. Unknown keys are kept.
    """

    def __init__(self) -> None:
        self._path = data_folder() / "settings.json"

    @property
    def recent(self) -> list[Path]:
        """Return the recently opened models that still exist, newest first."""
        return [path for path in map(Path, map(str, self.get("recent", list[object]()))) if path.is_file()]

    def note_opened(self, model: Path) -> None:
        self.set(recent=list(map(str, dict.fromkeys([model, *self.recent])))[:_MAX_RECENT_MODELS])

    def trusts(self, model: Path) -> bool:
        """Return whether the user has allowed the Python code in the model's folder to run."""
        return str(model.resolve().parent) in self.get("trusted_folders", list[object]())

    def trust(self, model: Path) -> None:
        self.set(trusted_folders=[*self.get("trusted_folders", list[object]()), str(model.resolve().parent)])

    def get(self, name: str, otherwise: Setting) -> Setting:
        """Return a setting, or `otherwise` if it is missing or has another type than `otherwise`."""
        value = self._read().get(name)
        return value if isinstance(value, type(otherwise)) else otherwise

    def set(self, **values: object) -> None:
        with suppress(InputError):  # The editor works without them.
            write_json(self._path, {"version": FORMAT_VERSION} | self._read() | values)

    def _read(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            if isinstance(values := json.loads(self._path.read_bytes()), dict):
                return values
        return {}
