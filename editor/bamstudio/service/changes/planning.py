"""This module plans how a model takes over a store, and carries that out."""

from collections.abc import Iterable, Iterator

from sqlalchemy import func, select

from bamstudio.errors import counted
from bamstudio.runtime.engine import Engine
from bamstudio.service.changes import sentences
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.conversion import Conversion
from bamstudio.service.changes.kpi_histories import KpiHistories
from bamstudio.service.changes.plan import Plan, Section
from bamstudio.service.changes.record import Role
from bamstudio.service.changes.renaming import rename_everywhere
from bamstudio.service.store.archives import archive_folder, unarchived_count
from bamstudio.service.store.reporting_tables import planned_table_changes
from bamstudio.service.store.schema import INPUTS, read_note

NEW_STORE = Plan("The store is new, so there is nothing to take over.")


def take_over(change: ModelChange, engine: Engine, writes: bool) -> Plan:
    """Return the plan of a change that fits the store. If `writes` is true, also convert what the store holds."""
    if change.stored is None:
        return NEW_STORE
    histories = KpiHistories(change)
    values, deadlines, parameters = list(sentences.about_stale_values(change)), [], []
    if not change.is_same_model:
        conversion = Conversion(change, engine)
        conversion.run(writes)
        if writes:
            rename_everywhere(change)
        members = (sentences.about_members(change, context) for context in conversion.contexts.values())
        values = [*sentences.about_contexts(change), *(line for lines in members for line in lines), *values]
        values = values or ["They stay as they are."]
        deadlines = list(conversion.deadlines.sentences()) or ["There are none."]
        parameters = list(sentences.about_parameters(change))
    if writes:
        histories.save()
    tables = _table_changes(change)
    goes_live = change.options.follows_wall and not change.stored.wall
    sections = _sections(
        ("Stored values", values),
        ("Parameters", parameters),
        ("Open deadlines", deadlines),
        ("KPIs", sentences.about_kpis(histories)),
        ("Reporting tables", tables or ([] if change.is_same_model else ["Their columns stay as they are."])),
        ("Clock", ["It follows the time of day from now on, so all timers up to now fall due."] * goes_live),
    )
    if change.is_same_model:
        return Plan("The store last ran this same model.", sections, bool(tables or goes_live or histories.restarted))
    return Plan("The model or its parameters have changed since the store was last opened.", sections, is_change=True)


def rebuild_plan(change: ModelChange) -> Plan:
    if change.stored is None:
        return NEW_STORE
    sections = _sections(
        ("Stored values", _about_a_rebuild(change)),
        ("Parameters", [] if change.is_same_model else sentences.about_parameters(change)),
        ("Open deadlines", ["They are worked out again. No alert about the past is sent."]),
        ("Reporting tables", [*_table_changes(change), "The tables of the contexts are filled again."]),
    )
    return Plan("The state is rebuilt from the events.", sections, is_change=True)


def _about_a_rebuild(change: ModelChange) -> Iterator[str]:
    connection, project = change.connection, change.project
    by_type = select(INPUTS.c.type, func.count()).where(INPUTS.c.type.is_not(None), INPUTS.c.replaced_by.is_(None))
    counts = dict(connection.execute(by_type.group_by(INPUTS.c.type).order_by(INPUTS.c.type)).all())
    lost = unarchived_count(connection, archive_folder(project))
    archived = read_note(connection, "purged", 0) - lost
    instances = sum(change.size_of(context).all for context in change.contexts if context.role is Role.CONTEXT)
    yield (
        f"The {counted(instances, 'instance')}, with all histories, alerts and failures, will be replaced by what this "
        f"model makes of {counted(sum(counts.values()), 'stored event')}"
        f"{f' and {archived:,} from archives' if archived > 0 else ''}."
    )
    if lost:
        yield f"What {counted(lost, 'purged event')} did is lost, for want of an archive."
    if unknown := sum(count for name, count in counts.items() if name and not project.catalog.find(name)):
        yield f"The model has no definition for the types of {counted(unknown, 'stored event')}."


def _table_changes(change: ModelChange) -> list[str]:
    summaries = change.options.settings.summaries
    return planned_table_changes(change.connection, change.project, change.column_renames(), summaries)


def _sections(*parts: tuple[str, Iterable[str]]) -> list[Section]:
    sections = (Section(heading, list(lines)) for heading, lines in parts)
    return [section for section in sections if section.sentences]
