"""This module reads and writes whole files, and raises errors that a user can act on."""

import fnmatch
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NoReturn, TextIO

from bamstudio import limits
from bamstudio.errors import InputError


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read this file: {error.strerror}.", path) from error
    if len(data) > limits.DOCUMENT_BYTES:
        raise InputError(f"This file is over the limit of {limits.DOCUMENT_BYTES // limits.MEGABYTE} MB.", path)
    return data


def decode(data: bytes, encoding: str, path: Path) -> str:
    try:
        return data.decode(encoding)
    except LookupError as error:
        raise InputError(f"The encoding {encoding!r} is not known.", path, 1, 1) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise InputError(f"This is not {error.encoding.upper()} text. Save it as such.", path, line, column) from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), "utf-8-sig", path)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make this folder: {error.strerror}.", path) from error


def remove_file(path: Path) -> None:
    with _writing(path):
        path.unlink(missing_ok=True)


def files_under(folder: Path, pattern: str = "*", hidden: tuple[str, ...] = (".",)) -> list[Path]:
    """Return the files at any depth whose names match, leaving out files and folders with a `hidden` prefix.

    Raises `InputError` for a subfolder or a link that cannot be read, since skipping it would give a partial result.
    """
    real = Path(os.path.realpath(folder))
    seen = {real, *real.parents}
    found: list[Path] = []
    try:
        for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
            # Each folder is entered once, however many links lead to it.
            by_target = {Path(parent, name).resolve(): name for name in sorted(folders) if not name.startswith(hidden)}
            folders[:] = [name for target, name in by_target.items() if target not in seen]
            seen.update(by_target)
            paths = (Path(parent, name) for name in fnmatch.filter(names, pattern) if not name.startswith(hidden))
            found += (path for path in paths if stat.S_ISREG(path.stat().st_mode))
    except OSError as error:
        raise InputError(f"Cannot read this: {error.strerror}.", error.filename) from error
    return sorted(found)


def _raise(error: OSError) -> NoReturn:
    raise error


def standard_stream(path: Path) -> TextIO | None:
    """Return standard output or standard error if the path leads to it, as /dev/stdout does."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream
    return None


def is_stream(path: Path) -> bool:
    """Return whether the path is a pipe, a device or a standard stream, which is written to and never replaced."""
    return bool(standard_stream(path)) or (path.exists() and not path.is_file() and not path.is_dir())


def check_writable(path: Path) -> None:
    """Raise the `InputError` that `replacing` would raise for this path, as far as that is known without writing."""
    with _writing(path):
        if not is_stream(path):
            tempfile.TemporaryFile(dir=_replaceable(path).parent).close()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` atomically, once it has been written to disk in full.

    A pipe, a device or a standard stream is written to directly.
    """
    with _writing(path):
        if stream := standard_stream(path):
            stream.flush()
            yield stream.buffer
            stream.buffer.flush()
        else:
            with path.open("wb") if is_stream(path) else _temporary_for(_replaceable(path)) as file:
                yield file


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write this file: {error.strerror}.", path) from error


def _replaceable(path: Path) -> Path:
    """Return the file that a path leads to, which need not exist. Raises `OSError` for a loop of links."""
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(path.stat().st_mode):
            raise InputError("Cannot write this file: it is a folder.", path)
        if not os.access(path, os.W_OK):
            raise InputError("Cannot write this file: it is read-only.", path)
    return path.resolve()


@contextmanager
def _temporary_for(target: Path) -> Iterator[BinaryIO]:
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")  # The name may be at its limit.
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()
