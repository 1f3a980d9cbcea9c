"""An XML file that is being edited. Its text is the truth; its tree is derived."""

from pathlib import Path

from bamstudio.document.encoding import decode_xml, encode_xml
from bamstudio.document.files import read_bytes, replacing


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = self.read()

    def read(self) -> str:
        """The text on disk, which from now on counts as the saved one."""
        data = read_bytes(self.path)
        self._saved_text, self._byte_order_mark = decode_xml(data, self.path)
        self._saved_bytes = data
        return self._saved_text

    @property
    def is_modified(self) -> bool:
        return self.text != self._saved_text

    @property
    def changed_on_disk(self) -> bool:
        """Whether another program has written the file since it was read or saved here."""
        return self.path.exists() and read_bytes(self.path) != self._saved_bytes

    def save(self) -> None:
        data = encode_xml(self.text, self._byte_order_mark, self.path)
        with replacing(self.path) as file:
            file.write(data)
        self._saved_text, self._saved_bytes = self.text, data
