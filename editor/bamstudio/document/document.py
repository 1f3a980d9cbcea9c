"""This module holds the text of a file that is being edited, and tracks whether it differs from the file on disk."""

import hashlib
from pathlib import Path

from bamstudio.document.encoding import decode_xml, encode_xml
from bamstudio.document.files import make_folder, read_bytes, remove_file, replacing


class Document:
    """A document is a file that is being edited. Only its text is kept; any tree is derived from that."""

    def __init__(self, path: Path, is_optional: bool = False) -> None:
        """Open a file. An optional one counts as empty while it is missing, and is removed if it is saved empty."""
        self.path, self.is_optional = path, is_optional
        self.text = self.read()

    def read(self) -> str:
        """Return the text on disk, which from now on counts as the saved text."""
        signature = self._stat_signature()
        data = b"" if self.is_optional and signature is None else read_bytes(self.path)
        text, self._byte_order_mark = decode_xml(data, self.path)
        self.saved_text: str | None = text
        self.saved_digest, self._seen_signature = _digest(data), signature
        return text

    @property
    def is_modified(self) -> bool:
        return self.text != self.saved_text

    @property
    def changed_on_disk(self) -> bool:
        """Return whether another program has written the file since it was read or saved here."""
        return self.path.exists() and _digest(read_bytes(self.path)) != self.saved_digest

    def was_touched(self) -> bool:
        """Return whether the file's time, size or inode has changed since the last check.

        This does not read the file.
        """
        old, self._seen_signature = self._seen_signature, self._stat_signature()
        return old != self._seen_signature

    def count_as_unsaved(self) -> None:
        self.saved_text = None

    def encoded(self, text: str) -> bytes:
        return encode_xml(text, self._byte_order_mark, self.path)

    def save(self) -> None:
        data = self.encoded(self.text)
        if self.is_optional and not self.text:
            remove_file(self.path)
        else:
            make_folder(self.path.parent)
            with replacing(self.path) as file:
                file.write(data)
        self.saved_text, self.saved_digest, self._seen_signature = self.text, _digest(data), self._stat_signature()

    def _stat_signature(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
