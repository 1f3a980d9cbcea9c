"""A file that is being edited. Its text is the truth; its tree is derived."""

import hashlib
from pathlib import Path

from bamstudio.document.encoding import decode_xml, encode_xml
from bamstudio.document.files import make_folder, read_bytes, replacing


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = self.read()

    def read(self) -> str:
        """The text on disk, which from now on counts as the saved one."""
        stamp, data = self._stamp(), read_bytes(self.path)
        text, self._byte_order_mark = decode_xml(data, self.path)
        self._saved_text: str | None = text
        self.saved_digest, self._seen_stamp = _digest(data), stamp
        return text

    @property
    def is_modified(self) -> bool:
        return self.text != self._saved_text

    @property
    def changed_on_disk(self) -> bool:
        """Whether another program has written the file since it was read or saved here."""
        return self.path.exists() and _digest(read_bytes(self.path)) != self.saved_digest

    def was_touched(self) -> bool:
        """A cheap look at whether anything has happened to the file since the last look."""
        old, self._seen_stamp = self._seen_stamp, self._stamp()
        return old != self._seen_stamp

    def count_as_unsaved(self) -> None:
        self._saved_text = None

    def encoded(self, text: str) -> bytes:
        return encode_xml(text, self._byte_order_mark, self.path)

    def save(self) -> None:
        data = self.encoded(self.text)
        make_folder(self.path.parent)
        with replacing(self.path) as file:
            file.write(data)
        self._saved_text, self.saved_digest, self._seen_stamp = self.text, _digest(data), self._stamp()

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
