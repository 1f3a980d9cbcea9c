"""This module opens a log in any format, chooses the saved mapping that fits it, and reads its events."""

import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from bamstudio.cancellation import checkpoint
from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event, unreadable
from bamstudio.events.readers.event_file import BrokenFileError, EventBytes, EventFile, wrong_encoding
from bamstudio.events.readers.log_formats import LogFormat, format_of
from bamstudio.events.readers.messages import OWN_TYPE
from bamstudio.events.readers.optional import without_invalid_optional_values
from bamstudio.events.readers.options import ReadOptions, SavedReading, ignore_notice
from bamstudio.events.readers.spelling import encoding_of
from bamstudio.events.readers.tables.frame_store import FrameStore
from bamstudio.events.readers.tables.header import HeaderSearch
from bamstudio.events.readers.tables.rows import Table

if TYPE_CHECKING:
    from bamstudio.events.readers.tables.loaded_table import LoadedTable
    from bamstudio.events.readers.tables.table_events import TableEvents

_EVENTS_TRIED = 50
_ANY_TYPE = "\0"
_UNKNOWN_TABLE = (ErrorCode.NO_HEADER, ErrorCode.NO_TYPE_COLUMN)


class Log:
    """A log is one file with the options that apply to it. It is read either as a stream of messages or as a table."""

    def __init__(
        self, file: EventFile, options: ReadOptions, catalog: Catalog, log_format: LogFormat | None = None
    ) -> None:
        self.file, self.options, self._catalog = file, options, catalog
        self.table: TableEvents | None = None
        """After `load`, this holds the events of a table that is not empty."""
        with reading_errors(file, options):
            self._format = log_format or format_of(file, options)
            if self._format.messages:
                self.options = _with_encoding(file, options)
                self.options = self._with_mapping_for_messages()
        self.is_stream = bool(self._format.messages) and not self.options.needs_columns

    def load(self, store: FrameStore) -> Iterator[None]:
        """Read a table into the store, and yield between small pieces of that work. A stream needs no loading."""
        if self.is_stream:
            return
        with reading_errors(self.file, self.options), self._format.tables(self.file, self.options) as tables:
            if self._format.messages:
                self.file.require_whole("its records may each have other fields")
            yield from self._load(tables, store)

    def events(self, is_quiet: bool = False) -> Generator[Event, None, None]:
        """Yield the events in the order of the file. A broken file ends with an unreadable event.

        A stream is read anew each time. With `is_quiet`, it gives no notices.
        """
        options = replace(self.options, notify=ignore_notice) if is_quiet else self.options
        try:
            with reading_errors(self.file, options):
                if self.table:
                    for frame in self.table.frames():
                        yield from chain.from_iterable(self.table.events_of(frame, is_quiet))
                elif self.is_stream and self._format.messages:
                    events = self._format.messages(self.file, options)
                    yield from without_invalid_optional_values(events, options, self._catalog)
        except BrokenFileError as error:
            problem = str(error) if options.is_one_message else f"{error}. The rest of the file was not read"
            yield unreadable(problem, self.file.name, error.line, code=error.code)

    def _load(self, tables: Sequence[Table], store: FrameStore) -> Iterator[None]:
        # Polars is slow to import, and a stream of messages does without it.
        from bamstudio.events.readers.tables.loaded_table import LoadedTable
        from bamstudio.events.readers.tables.table_events import TableEvents

        given, search = self.options, HeaderSearch(tables, self.file.name)
        saved = None if given.usual else search.saved_mapping(given)
        self.options = given.over(saved.options) if saved else given
        try:
            if header := search.best(self.options, self._catalog):
                table = LoadedTable(header, self.file, self.options, store)
                self.table = TableEvents(table, self.options, self._catalog)
                yield from self.table.prepare()
        except InputError as error:
            if saved or not given.saved or given.type or given.type_column or error.code not in _UNKNOWN_TABLE:
                raise
            wanted = quoted(", ".join(given.saved[0].header), 300)
            cause = f"The saved mapping needs the columns {wanted}; this file lacks some."
            raise InputError(f"{cause} {error.message}", self.file.name, error.line, code=error.code) from error

    def _with_mapping_for_messages(self) -> ReadOptions:
        """Apply the first saved mapping whose fields the messages have, unless the project knows their own type."""
        options, whole = self.options, self.file.limited_to(None)
        if not options.saved or _has_known_type(whole, self._format, options, self._catalog):
            return options
        with self._format.tables(whole, options) as tables:
            saved = HeaderSearch(tables, whole.name).saved_mapping(options)
        return options.over(saved.options) if saved else options


def read_events(file: EventFile, options: ReadOptions, catalog: Catalog) -> Generator[Event, None, None]:
    """Yield the events of a file in any supported format, in the order of the file."""
    yield from _loaded_events(Log(file, options, catalog))


def read_table(table: Table, options: ReadOptions, catalog: Catalog) -> Iterator[Event]:
    """Yield the events of a table that comes from no file."""
    given = LogFormat((), lambda *_: True, lambda *_: nullcontext([table]))
    return _loaded_events(Log(EventBytes(b"", table.name), options, catalog, given))


def _loaded_events(log: Log) -> Iterator[Event]:
    for _ in log.load(FrameStore()):
        checkpoint()
    yield from log.events()


def unknown_table(file: EventFile, options: ReadOptions) -> "LoadedTable | None":
    """Load a file of which nothing is known as a table, below its likeliest header. Return None if it has none."""
    from bamstudio.events.readers.tables.loaded_table import LoadedTable

    with reading_errors(file, options):
        log_format = format_of(file, options)
        options = _with_encoding(file, options) if log_format.messages else options
        with log_format.tables(file, options) as tables:
            if not (header := HeaderSearch(tables, file.name).likeliest()):
                return None
            table = LoadedTable(header, file, options, FrameStore())
            for _ in table.load():
                checkpoint()
            return table


def table_header(file: EventFile, saved: Iterable[SavedReading]) -> tuple[list[str], ReadOptions]:
    """Return a table's column names and the options of its saved mapping. A stream of messages has no names."""
    options = ReadOptions(saved=tuple(saved))
    with suppress(InputError), reading_errors(file, options):
        if not (log_format := format_of(file, options)).messages:
            with log_format.tables(file, options) as tables:
                search = HeaderSearch(tables, file.name)
                mapping = search.saved_mapping(options)
                header = search.best(options.over(mapping.options), Catalog()) if mapping else search.likeliest()
                return list(filter(None, header.names if header else ())), mapping.options if mapping else ReadOptions()
    return [], ReadOptions()


@contextmanager
def reading_errors(file: EventFile, options: ReadOptions) -> Iterator[None]:
    """Turn the failures of reading a file into input errors, with the front end's advice."""
    try:
        yield
    except InputError as error:
        error.advised(options.advice)
        raise
    except UnicodeError as error:
        message = f"Cannot read this file: {wrong_encoding(options.encoding)}."
        raise InputError(message, file.name, code=ErrorCode.WRONG_ENCODING).advised(options.advice) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read this file: {getattr(error, 'strerror', None) or error}.", file.name) from error


def _with_encoding(file: EventFile, options: ReadOptions) -> ReadOptions:
    """Heed the byte order mark of JSON or XML. Only in a project that has seen another encoding is that tried too."""
    if file.is_json_lines or options.is_one_message:
        return options
    may_guess = any(saved.options.encoding for saved in options.saved)
    return replace(options, encoding=encoding_of(file, options, may_guess))


def _has_known_type(file: EventFile, log_format: LogFormat, options: ReadOptions, catalog: Catalog) -> bool:
    assert log_format.messages
    probing = ReadOptions(
        type=_ANY_TYPE,
        encoding=options.encoding,
        fields_by_column={OWN_TYPE: _ANY_TYPE},
        time_format=options.time_format,
    )
    with suppress(BrokenFileError, InputError):
        events = islice(log_format.messages(file, probing), _EVENTS_TRIED)
        first = next((event.data for event in events if event.problem is None), {})
        return bool(catalog.find(str(first.get(_ANY_TYPE))))
    return False
