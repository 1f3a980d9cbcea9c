"""This module formats the result of a replay as tables for a terminal."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from bamstudio.cli.terminal import printable
from bamstudio.dashboard import shares
from bamstudio.errors import counted, shortened
from bamstudio.events.display import readable_fields
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.model import rule_kinds
from bamstudio.model.kpi_scales import scale_of
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import CLOSED, Context, Instance
from bamstudio.runtime.outcomes import Fate

_MAX_ROWS = 20
_MAX_CELL_WIDTH = 40
_FATES = (Fate.DELIVERED, Fate.FILTERED, Fate.UNMATCHED, Fate.IGNORED, Fate.UNKNOWN_TYPE, Fate.FAILED)


def report_lines(result: ReplayResult) -> Iterator[str]:
    """Yield the full report of a replay: instances, KPIs, rules, outbound events, failures and counts."""
    engine, zone = result.engine, result.engine.project.model.zone
    for context in engine.population.contexts.values():
        yield from _instances(context, context.instances, engine)
    yield from kpi_lines(engine)
    yield from rule_lines(engine)

    yield f"Outbound events: {len(result.outbound):,}"
    marked = engine.project.analysis.working_times.marked_alert
    events = (localized(marked(event), zone) for event in result.outbound)
    emitted = ([readable(event.time), str(event.type), readable_fields(event.data)] for event in events)
    yield from listing(["time", "type", "data"], emitted, len(result.outbound), "--alerts FILE")
    if len(result.failures):
        yield f"Failed: {len(result.failures):,}"
        failed = (
            [readable(localized(failure.time, zone)), failure.source, failure.reason] for failure in result.failures
        )
        yield from listing(["time", "source", "reason"], failed, len(result.failures), "--format json")

    yield _fates(engine)
    yield f"Keys used again after their instance ended: {engine.population.reused_keys():,}"
    yield _clock(engine)


def summary_lines(engine: Engine, counts: Mapping[str, int]) -> Iterator[str]:
    """Yield the short report for a replay whose results were written to a folder."""
    yield from kpi_lines(engine)
    yield from rule_lines(engine)
    yield f"Written: {', '.join(f'{count:,} {name}' for name, count in counts.items())}"
    yield from (_fates(engine), _clock(engine))


def _fates(engine: Engine) -> str:
    fates = engine.fates
    shown = [fate for fate in _FATES if fates[fate] or fate is not Fate.IGNORED]
    return f"{counted(fates.total(), 'event')}: {', '.join(f'{fates[fate]:,} {fate.label}' for fate in shown)}"


def _clock(engine: Engine) -> str:
    zone = engine.project.model.zone
    return f"Clock: {time_with_zone(engine.clock, zone)}" if engine.clock else "The clock never started."


def _instances(context: Context, instances: list[Instance], engine: Engine) -> Iterator[str]:
    done, word = (
        sum(bool(instance.closed_at(engine.now)) for instance in instances),
        CLOSED if context.closed_at else "ended",
    )
    yield printable(f"{context.element.name}: {counted(len(instances), 'instance')}, {done:,} {word}")
    if not instances or engine.clock is None:
        yield ""
        return
    rows = [context.shown_header(), *(instance.shown_row(engine.clock) for instance in instances[:_MAX_ROWS])]
    rows = localized(rows, engine.project.model.zone)
    clipped = [[shortened(readable(cell), _MAX_CELL_WIDTH) for cell in column] for column in zip(*rows, strict=True)]
    key_count = len(context.key_columns)
    for block in _blocks(clipped[:key_count], clipped[key_count:]):
        yield from table_lines(list(zip(*block, strict=True)))
    yield from _truncation_note(len(instances), "--instances FILE")


def kpi_lines(engine: Engine) -> Iterator[str]:
    rows = [["KPI", "value", "range", "target"]]
    for id_, value in localized(engine.kpis.read_all(engine.now), engine.project.model.zone).items():
        kpi = engine.kpis.by_id[id_]
        scale = scale_of(kpi, kpi in engine.project.analysis.working_times)
        within = scale.range_of(value)
        rows.append([kpi.name, scale.text(value), within.name if within else "", scale.text(scale.target)])
    if engine.kpis.by_id:
        yield f"KPIs: {len(rows) - 1:,}"
        yield from table_lines(rows)


def rule_lines(engine: Engine) -> Iterator[str]:
    rows = [["rule", "share kept", *rule_kinds.VERDICTS]]
    for id_, counts in engine.verdicts.read_all(engine.now).items():
        share = shares.PERCENT.text(shares.outcomes(counts).result())
        rows.append([engine.verdicts.rules[id_].name, share, *(f"{count:,}" for count in counts.values())])
    if engine.verdicts.rules:
        yield f"Rules: {len(rows) - 1:,}"
        yield from table_lines(rows)


def _blocks(keys: list[list[str]], others: list[list[str]]) -> Iterator[list[list[str]]]:
    """Yield groups of columns that fit the terminal's width, each starting with the key's columns."""
    width = shutil.get_terminal_size((120, 24)).columns
    block = list(keys)
    for column in others:
        if len(block) > len(keys) and sum(max(map(len, cells)) + 2 for cells in (*block, column)) > width:
            yield block
            block = list(keys)
        block.append(column)
    yield block


def listing(header: list[str], rows: Iterable[list[str]], count: int, for_all: str) -> Iterator[str]:
    """Yield a table of the first of `count` rows, and say which option gives them all."""
    yield from table_lines([header, *islice(rows, _MAX_ROWS)]) if count else [""]
    yield from _truncation_note(count, for_all)


def table_lines(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield the lines of an aligned table whose first row is its header."""
    header, *body = ([printable(cell) for cell in row] for row in rows)
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for row in (header, ["-" * min(width, _MAX_CELL_WIDTH) for width in widths], *body):
        yield "".join(f"  {cell:{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
    yield ""


def _truncation_note(count: int, for_all: str) -> Iterator[str]:
    if count > _MAX_ROWS:
        yield from (f"  These are the first {_MAX_ROWS}. {for_all} gives all {count:,}.", "")
