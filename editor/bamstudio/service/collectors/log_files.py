"""This module finds a log's files: the one that is being written, and those that rotation has made of it."""

import bz2
import gzip
import lzma
import os
import re
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        if len(names := archive.namelist()) != 1:
            raise zipfile.BadZipFile(f"it holds {len(names)} files instead of one")
        try:
            return archive.open(names[0])
        except RuntimeError as error:  # It is encrypted, or compressed by an unknown method.
            raise zipfile.BadZipFile(str(error)) from error


DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zstd.ZstdError, zipfile.BadZipFile)
"""These errors mean that a compressed file cannot be read any further."""
_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zip": _open_zip,
}
_OTHER_COMPRESSION = (".lz4", ".Z")
_COMPRESSION = (*_OPENERS, *_OTHER_COMPRESSION)
_BLOCK = 1 << 16


class MovedError(Exception):
    """This error means that the files have changed since they were listed, so that they must be listed again."""


class LogFile(NamedTuple):
    """A log file is one of a log's files, as it was when they were listed."""

    path: Path
    inode: int
    size: int
    modified: int
    number: int | None = None
    """This is the number in a name such as `app.log.2`."""
    changed: int = 0
    """This is when a rotated file was last renamed or changed, which tells it from an earlier one with its inode."""

    @property
    def is_compressed(self) -> bool:
        return self.path.suffix in _COMPRESSION

    @property
    def age(self) -> float:
        """Return the seconds since the file was last written to."""
        return time.time() - self.modified / 1e9

    @property
    def stamp(self) -> list[int]:
        """Return what stays the same when a file is renamed, and changes when it is written to."""
        return [self.inode, self.size, self.modified]

    def open(self) -> IO[bytes]:
        """Open the file to read its content, decompressed."""
        if self.path.suffix in _OTHER_COMPRESSION:
            raise EOFError("only gzip, bzip2, xz, zstd and zip can be read")
        try:
            file: IO[bytes] = _OPENERS[self.path.suffix](self.path) if self.is_compressed else self.path.open("rb")
        except FileNotFoundError as error:
            raise MovedError from error
        with suppress(FileNotFoundError):
            if self.path.stat().st_ino == self.inode:
                return file
        file.close()
        raise MovedError

    def beginning(self) -> bytes:
        """Return enough of the first bytes to tell whether the file is a copy of another."""
        with self.open() as file:
            skip_hole(file)
            return file.read(_BLOCK)


class LogFolder:
    """A log folder lists the files of one log."""

    def __init__(self, path: Path, rotated_folder: Path | None, other_logs: Collection[Path]) -> None:
        self._path, self._rotated_folder, self._other_logs = path, rotated_folder, other_logs
        name, stem, suffix = map(re.escape, (path.name, path.stem, path.suffix))
        self._rotated_name = re.compile(
            rf"(?:{name}(?:\.(\d{{1,4}})(?:\.[a-z]+)??|[-._]?\d[-\w.:]*|\.old|\.tmp)"
            rf"|{stem}(?:\.(\d{{1,4}})|[-._]\d{{4}}[-._]?\d\d[-\dT_.:]*){suffix})"
            rf"(?:{'|'.join(map(re.escape, _COMPRESSION))})?"
        )
        self._subfolders: list[Path] = []

    def current(self) -> LogFile | None:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return LogFile(self._path, status.st_ino, status.st_size, status.st_mtime_ns)

    def rotated(self, looks_for_subfolders: bool) -> list[LogFile]:
        """Return the rotated files, oldest first. A subfolder counts unless it has a log of this name of its own."""
        if looks_for_subfolders:
            self._subfolders = []
            for entry in _entries(self._path.parent):
                with suppress(OSError):
                    is_unused = entry.is_dir() and not Path(entry.path, self._path.name).exists()
                    if is_unused and any(self._rotated_in(Path(entry.path))):
                        self._subfolders.append(Path(entry.path))
        files = {file.path: file for folder in self._folders() for file in self._rotated_in(folder)}
        # A compressed file is not complete until the file that it is made from has been deleted.
        whole = (file for path, file in files.items() if not (file.is_compressed and path.with_suffix("") in files))
        return sorted(whole, key=lambda file: (file.modified, -(file.number or 0), file.path.name))

    def renamed(self, inode: int) -> Iterator[LogFile]:
        """Yield the other files to which the log may have been moved or copied by hand."""
        for folder in self._folders():
            for file in filter(None, map(_listed, _entries(folder))):
                is_alike = file.inode == inode or file.path.name.startswith(self._path.stem)
                is_listed = file.path in (self._path, *self._other_logs) or self._rotated_name.fullmatch(file.path.name)
                if is_alike and not is_listed:
                    yield file

    def _folders(self) -> Collection[Path]:
        """Return the folders to look in. If the log's path is a link, its files are where that leads."""
        folders = (self._path.parent, self._path.resolve().parent, self._rotated_folder, *self._subfolders)
        return {folder.resolve(): folder for folder in reversed(folders) if folder}.values()

    def _rotated_in(self, folder: Path) -> Iterator[LogFile]:
        for entry in _entries(folder):
            match = self._rotated_name.fullmatch(entry.name)
            if match and (file := _listed(entry)) and file.path not in self._other_logs:
                number = match[1] or match[2]
                yield file._replace(number=int(number) if number else None)


@lru_cache(maxsize=64)
def digest_of(file: LogFile) -> str:
    """Return a text that a file keeps when it is renamed or compressed. It is empty if the file cannot be read."""
    with suppress(PermissionError, *DAMAGE):
        return sha256(file.beginning()).hexdigest()[:16]
    return ""


def skip_hole(file: IO[bytes]) -> int:
    """Move past the zeros with which a file begins if it was truncated under a writer that does not append."""
    if file.peek(1)[:1] == b"\0":  # type: ignore[attr-defined]
        while (block := file.read(_BLOCK)) and not block.lstrip(b"\0"):
            pass
        file.seek(file.tell() - len(block.lstrip(b"\0")))
    return file.tell()


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, PermissionError):  # A log can be readable in a folder that cannot be listed.
        return []


def _listed(entry: os.DirEntry[str]) -> LogFile | None:
    path = Path(entry.path)
    try:
        status = path.stat()  # On Windows, the entry's own status lacks the inode.
    except OSError:
        return None
    file = LogFile(path, status.st_ino, status.st_size, status.st_mtime_ns, changed=status.st_ctime_ns)
    return file if S_ISREG(status.st_mode) else None
