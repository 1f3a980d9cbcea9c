"""This module brings a new engine to the state of a store, by loading that state or by rebuilding it."""

import logging

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.errors import InputError
from bamstudio.runtime.engine import Engine
from bamstudio.service.alerts.carrying import keeping_states, rename_in_inbox
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.plan import Plan
from bamstudio.service.changes.planning import NEW_STORE, rebuild_plan, take_over
from bamstudio.service.changes.record import write_record
from bamstudio.service.changes.refusals import require_fit, require_own_store
from bamstudio.service.changes.renaming import rename_in_inputs
from bamstudio.service.feeding import Feeder
from bamstudio.service.kpi_history import follow_model
from bamstudio.service.options import ServiceOptions
from bamstudio.service.rebuilding import rebuild, require_all_inputs
from bamstudio.service.retention.losses import carry_over, require_whole_figures
from bamstudio.service.store.archives import archive_folder, with_archived_inputs
from bamstudio.service.store.connecting import Store, cause_of
from bamstudio.service.store.outbox import Outbox
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.reporting_tables import Renames
from bamstudio.service.store.schema import NOTES, require_known_version
from bamstudio.service.store.waiting import require_reorder_delay

_log = logging.getLogger(__package__)


def check_store(connection: Connection, options: ServiceOptions) -> None:
    """Raise `InputError` if a standby with these options could not take over the store. This only reads."""
    _checked(ModelChange(connection, options, is_for_later=True))


def planned_start(store: Store, options: ServiceOptions) -> Plan:
    """Return what a start would do, or raise the `InputError` that it would raise. This only reads."""
    if store.file and not store.file.exists():
        return NEW_STORE
    if store.file:
        store = Store(str(store.file), is_only_read=True)
    try:
        with store.snapshot() as connection:
            if not inspect(connection).has_table(NOTES.name):
                return NEW_STORE
            require_known_version(connection)
            change = _checked(ModelChange(connection, options))
            if options.rebuilds:
                return rebuild_plan(change)
            return take_over(change, Engine(options.project), writes=False)
    except SQLAlchemyError as error:
        raise InputError(f"Cannot read this store: {cause_of(error)}.", store.name) from error


def open_state(
    connection: Connection, options: ServiceOptions, recorder: Recorder, feeder: Feeder, outbox: Outbox
) -> Renames:
    """Fill the recorder's engine from the store, record the model as the store's, and return the renamed columns.

    The caller commits.
    """
    change = _checked(ModelChange(connection, options))
    record = change.new_record()
    plan = rebuild_plan(change) if options.rebuilds else take_over(change, recorder.engine, writes=True)
    for line in plan.lines() if plan.sections else ():
        _log.info("%s", line)
    rename_in_inbox(change)
    if options.rebuilds:
        rename_in_inputs(change)
        with with_archived_inputs(connection, archive_folder(options.project)), keeping_states(connection):
            rebuild(connection, recorder, feeder, options.follows_wall)
        recorder.inbox.resume()
        recorder.on_alerts = outbox.put  # Set only now, so old alerts are not sent again.
    else:
        recorder.on_alerts = outbox.put
        recorder.resume(is_same_model=change.is_same_model)
    follow_model(change)
    write_record(connection, record)
    carry_over(change)
    return change.column_renames()


def _checked(change: ModelChange) -> ModelChange:
    """Return the change, or raise `InputError` if it cannot be made."""
    connection, options = change.connection, change.options
    require_own_store(change)
    if not options.rebuilds:
        require_fit(change)
        require_reorder_delay(connection, options.settings.reorder_delay)
        if not options.accepts_loss:
            require_whole_figures(change)
    elif not options.accepts_loss:
        require_all_inputs(connection, archive_folder(options.project))
    return change
