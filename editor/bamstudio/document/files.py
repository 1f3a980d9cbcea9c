"""This module reads and writes whole files, and raises errors that a user can act on."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` atomically, once it has been written to disk in full."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError("Cannot write this file: it is read-only.", path)
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write this file: {error.strerror}.", path) from error
    finally:
        if temporary.exists():
            temporary.unlink()
