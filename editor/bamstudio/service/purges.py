"""This module runs purges beside the writer, which does only one short step of a purge at a time."""

import logging
import threading
import time
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.project.formats.service_settings import Purge
from bamstudio.service import long_reads
from bamstudio.service.api import PurgeResult
from bamstudio.service.audit import log_change
from bamstudio.service.processor import Processor
from bamstudio.service.status import State
from bamstudio.service.store.archives import archive_folder, write_archive
from bamstudio.service.store.connecting import cause_of
from bamstudio.service.store.purging import Purging
from bamstudio.service.store.space import is_tight
from bamstudio.service.writer import UnavailableError, Writer

_STEP, _STEP_WHEN_FULL = 2_000, 100
_RETRY_SECONDS = 0.5
one_at_a_time = threading.Lock()
"""Purges and erasures hold this, since each needs the archives to stay as they are."""
_log = logging.getLogger(__package__)


def purge(writer: Writer, what: Purge, who: str = "") -> PurgeResult:
    """Delete the events that `what` selects. An archive is whole on disk first, so a crash loses none of them.

    If a person has asked for it, the first step logs that.
    """
    with one_at_a_time:
        long_reads.publish(writer)
        purging = writer.call(
            lambda processor: Purging(what, processor.purging_clock, processor.publisher.publish_summaries())
        )
        archive = None
        if what.archive:
            with writer.store.snapshot() as connection:
                archive = write_archive(
                    long_reads.giving_way(writer, purging.chunks(connection)), archive_folder(writer.options.project)
                )
        step = partial(_delete_some, writer, purging, archive.name if archive else None)

        def first_step(processor: Processor) -> bool:
            if who:
                asked = {"event": what.event or None, "from": what.start, "to": what.end, "older_than": what.older_than}
                log_change(processor.connection, who, "purge", **asked, archive=archive.name if archive else None)
            has_more = step(processor)
            processor.connection.commit()
            return has_more

        has_more = writer.call(first_step)
        while has_more:
            has_more = writer.call(step)
        return PurgeResult(purging.count, str(archive) if archive else None)


def _delete_some(writer: Writer, purging: Purging, archive: str | None, processor: Processor) -> bool:
    # Deleting needs room for its log.
    step = _STEP_WHEN_FULL if writer.status.state is State.FULL or is_tight(writer.store.file) else _STEP
    return purging.delete_some(processor.connection, processor.publisher, archive, step)


def may_delete_by_age(writer: Writer) -> bool:
    """Tell whether ages can be believed. Under the event clock, they do not depend on the machine's."""
    return not writer.options.follows_wall or writer.watermark.clock.is_trusted


def run_scheduled_purges(writer: Writer) -> None:
    """Run each purge of the settings at its interval, until the writer stops."""
    due = dict.fromkeys(writer.options.settings.purges, 0.0)
    while due and not writer.stopping.wait(_RETRY_SECONDS):
        for what in (scheduled for scheduled in due if due[scheduled] <= time.monotonic()):
            try:
                if not may_delete_by_age(writer):
                    continue
                purge(writer, what)
            except UnavailableError:
                continue
            except (InputError, SQLAlchemyError) as error:
                _log.warning("A purge did not finish: %s", cause_of(error))
            due[what] = time.monotonic() + max(what.every.total_seconds(), 1)
