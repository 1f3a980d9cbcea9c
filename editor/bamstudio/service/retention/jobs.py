"""This module runs erasures and retention beside the writer."""

import logging
import time
from collections.abc import Sequence
from functools import partial

from sqlalchemy import delete
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.service import long_reads
from bamstudio.service.cases import answers
from bamstudio.service.processor import Processor
from bamstudio.service.purges import may_delete_by_age, one_at_a_time
from bamstudio.service.retention.case_key import CaseKey
from bamstudio.service.retention.erasure import Erased, erase_from_store
from bamstudio.service.retention.expiry import expire
from bamstudio.service.retention.finding import Case
from bamstudio.service.status import State
from bamstudio.service.store import space
from bamstudio.service.store.archives import ERASING, archive_folder, remove_lines
from bamstudio.service.store.connecting import cause_of
from bamstudio.service.store.schema import NOTES, read_note, write_note
from bamstudio.service.writer import UnavailableError, Writer

_POLL_SECONDS, _RETRY_SECONDS, _READER_SECONDS = 0.5, 300, 30
_log = logging.getLogger(__package__)


def erase(writer: Writer, context_id: str, written_key: Sequence[object], who: str) -> Erased:
    """Erase a case. Once the store's tables have lost it, the rest is finished even after a crash."""
    project = writer.options.project
    with one_at_a_time:
        long_reads.publish(writer)
        with long_reads.viewing(writer) as view:
            context, parts = view.population.typed_key(context_id, written_key)
            if not parts or None in parts:
                raise InputError(f"Only a case with a whole key can be erased, and this one of {context_id} has none.")
            key = CaseKey(project, context, parts)
            suspects = Case(view.connection, key).suspects_in_archives(archive_folder(project))
        del view, context  # They lead to the engine, which is about to be replaced.
        erased = writer.call(partial(erase_from_store, key=key, suspects=suspects, who=who))
        answers.forget(writer)
        try:
            _finish_erasing(writer)
        except InputError as error:
            message = f"The case is gone from the store's tables, but not yet from its files. {error} Try again."
            raise UnavailableError(message) from error
        return erased


def run_retention(writer: Writer) -> None:
    """Apply the settings' retention at its interval, and finish an interrupted erasure, until the writer stops."""
    retention, next_expiry, next_check = writer.options.settings.retention, 0.0, 0.0
    is_set = retention.ended_instances is not None or retention.alerts is not None
    while not writer.stopping.wait(_POLL_SECONDS):
        try:
            if writer.status.state is not State.READY:
                next_check = 0.0
            elif time.monotonic() >= next_check:
                next_check = time.monotonic() + _RETRY_SECONDS
                with one_at_a_time:
                    _finish_erasing(writer)
            elif is_set and time.monotonic() >= next_expiry and may_delete_by_age(writer):
                next_expiry = time.monotonic() + retention.every.total_seconds()
                expire(writer)
        except UnavailableError:
            next_expiry = next_check = 0.0
        except (InputError, SQLAlchemyError) as error:
            _log.warning("Retention or an erasure did not finish, and will be tried again: %s", cause_of(error))


def _finish_erasing(writer: Writer) -> None:
    """Rewrite the archives and SQLite's files, if an erasure has left that to do."""
    lines = writer.read(lambda processor: read_note(processor.connection, ERASING))
    if lines is None:
        return
    remove_lines(archive_folder(writer.options.project), lines)
    writer.call(lambda processor: write_note(processor.connection, ERASING, {}))
    if file := writer.store.file:
        writer.call(lambda processor: space.rewrite(processor.connection))
        end = time.monotonic() + _READER_SECONDS
        while not writer.call(lambda processor: space.empty_log(processor.connection, file)):
            if writer.stopping.wait(_POLL_SECONDS) or time.monotonic() > end:
                raise InputError("Another program is reading the store, so its log cannot be emptied.")
    writer.call(_forget_erasure)


def _forget_erasure(processor: Processor) -> None:
    processor.connection.execute(delete(NOTES).where(NOTES.c.name == ERASING))
