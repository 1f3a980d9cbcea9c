"""The outcome of a replay as tables for a terminal."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from bamstudio.cli.terminal import printable
from bamstudio.errors import counted, shortened
from bamstudio.events.display import readable_fields
from bamstudio.expressions.display import readable
from bamstudio.model.kpi_scales import scale_of
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.outcomes import Fate

_MOST_ROWS = 20
_WIDEST_CELL = 40
_FATES = (Fate.DELIVERED, Fate.FILTERED, Fate.UNMATCHED, Fate.IGNORED, Fate.UNKNOWN_TYPE, Fate.FAILED)


def report_lines(outcome: ReplayResult) -> Iterator[str]:
    engine = outcome.engine
    for context in engine.population.contexts.values():
        yield from _instances(context, context.instances, engine)
    yield from kpi_lines(engine)

    yield f"Outbound events: {len(outcome.outbound):,}"
    emitted = ([readable(each.time), str(each.type), readable_fields(each.data)] for each in outcome.outbound)
    yield from _listing(["time", "type", "data"], emitted, len(outcome.outbound), "--alerts FILE")
    if len(outcome.failures):
        yield f"Failed: {len(outcome.failures):,}"
        failed = ([readable(each.time), each.source, each.reason] for each in outcome.failures)
        yield from _listing(["time", "source", "reason"], failed, len(outcome.failures), "--format json")

    yield _fates(engine)
    yield f"Keys used again after their instance ended: {engine.population.reused_keys():,}"
    yield _clock(engine)


def summary_lines(engine: Engine, counts: Mapping[str, int]) -> Iterator[str]:
    yield from kpi_lines(engine)
    yield f"Written: {', '.join(f'{count:,} {name}' for name, count in counts.items())}"
    yield from (_fates(engine), _clock(engine))


def _fates(engine: Engine) -> str:
    fates = engine.fates
    shown = [fate for fate in _FATES if fates[fate] or fate is not Fate.IGNORED]
    return f"{counted(fates.total(), 'event')}: {', '.join(f'{fates[fate]:,} {fate.label}' for fate in shown)}"


def _clock(engine: Engine) -> str:
    return f"Clock: {readable(engine.clock)} UTC" if engine.clock else "The clock never started."


def _instances(context: Context, instances: list[Instance], engine: Engine) -> Iterator[str]:
    ended = sum(not instance.is_active for instance in instances)
    yield printable(f"{context.element.name}: {counted(len(instances), 'instance')}, {ended:,} ended")
    if not instances or engine.clock is None:
        yield ""
        return
    rows = [context.shown_header(), *(instance.shown_row(engine.clock) for instance in instances[:_MOST_ROWS])]
    clipped = [[shortened(readable(cell), _WIDEST_CELL) for cell in column] for column in zip(*rows, strict=True)]
    key_count = len(context.key_columns)
    for block in _blocks(clipped[:key_count], clipped[key_count:]):
        yield from table_lines(list(zip(*block, strict=True)))
    yield from _rest(len(instances), "--instances FILE")


def kpi_lines(engine: Engine) -> Iterator[str]:
    rows = [["KPI", "value", "range", "target"]]
    for id_, value in engine.kpis.read_all(engine.now).items():
        scale = scale_of(kpi := engine.kpis.by_id[id_])
        within = scale.range_of(value)
        rows.append([kpi.name, scale.text(value), within.name if within else "", scale.text(scale.target)])
    if engine.kpis.by_id:
        yield f"KPIs: {len(rows) - 1:,}"
        yield from table_lines(rows)


def _blocks(keys: list[list[str]], others: list[list[str]]) -> Iterator[list[list[str]]]:
    """Groups of columns that fit the terminal, each led by the key."""
    width = shutil.get_terminal_size((120, 24)).columns
    block = list(keys)
    for column in others:
        if len(block) > len(keys) and sum(max(map(len, each)) + 2 for each in (*block, column)) > width:
            yield block
            block = list(keys)
        block.append(column)
    yield block


def _listing(header: list[str], rows: Iterable[list[str]], count: int, for_all: str) -> Iterator[str]:
    yield from table_lines([header, *islice(rows, _MOST_ROWS)]) if count else [""]
    yield from _rest(count, for_all)


def table_lines(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    header, *body = ([printable(cell) for cell in row] for row in rows)
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for row in (header, ["-" * min(width, _WIDEST_CELL) for width in widths], *body):
        yield "".join(f"  {cell:{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
    yield ""


def _rest(count: int, for_all: str) -> Iterator[str]:
    if count > _MOST_ROWS:
        yield from (f"  These are the first {_MOST_ROWS}. {for_all} gives all {count:,}.", "")
