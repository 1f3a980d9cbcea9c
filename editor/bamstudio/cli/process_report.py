"""This module presents the process behind a log of cases, as a JSON document or as tables for a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bamstudio.cli.report import listing
from bamstudio.cli.terminal import printable
from bamstudio.dashboard.shares import PERCENT
from bamstudio.errors import counted, shortened
from bamstudio.explore.process_map.figures import ProcessMap
from bamstudio.explore.variants import VariantsQuery
from bamstudio.expressions.display import readable

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

_FOR_ALL = "--format json"
_MAX_VARIANT_LENGTH = 200


def process_document(log: "CaseLog") -> dict[str, Any]:
    """Return the document of `explore --format json`, whose lists are whole and have the most frequent first."""
    process = _whole_map(log)
    return {
        "context": log.context.id,
        "cases": process.totals.cases,
        "open_cases": process.totals.open_cases,
        "activities": (
            {
                "name": activity.name,
                "count": activity.occurrences,
                "cases": activity.cases,
                "open_cases": activity.open_cases,
                **({"median_working": activity.working} if process.has_starts else {}),
            }
            for activity in process.activities
        ),
        "edges": (
            {
                "from": edge.source,
                "to": edge.target,
                "count": edge.occurrences,
                "cases": edge.cases,
                "median": edge.median,
                **({"median_waiting": edge.waiting} if process.has_starts else {}),
            }
            for edge in process.edges
            if edge.joins_activities
        ),
        "variants": (
            {
                "activities": list(variant.activities),
                "cases": variant.cases,
                "open_cases": variant.open_cases,
                "median_duration": variant.median,
            }
            for variant in VariantsQuery().answer(log).rows
        ),
    }


def process_lines(log: "CaseLog") -> Iterator[str]:
    """Yield the most frequent activities, edges and variants as tables."""
    process, variants = _whole_map(log), VariantsQuery().answer(log).rows
    edges, totals = [edge for edge in process.edges if edge.joins_activities], process.totals
    yield printable(f"{log.context.element.name}: {counted(totals.cases, 'case')}, {totals.open_cases:,} open")
    yield ""
    yield from _table(
        "Activities",
        ["activity", "count", "cases", "open here", *["median working time"] * process.has_starts],
        [(row.name, row.occurrences, row.cases, row.open_cases, row.working) for row in process.activities],
    )
    yield from _table(
        "Edges",
        ["from", "to", "count", "median time", *["median wait"] * process.has_starts],
        [(edge.source, edge.target, edge.occurrences, edge.median, edge.waiting) for edge in edges],
    )
    yield from _table(
        "Variants",
        ["cases", "share", "median duration", "activities"],
        [
            (row.cases, PERCENT.text(row.share), row.median, shortened(row.in_words(), _MAX_VARIANT_LENGTH))
            for row in variants
        ],
    )


def _whole_map(log: "CaseLog") -> ProcessMap:
    from bamstudio.explore.process_map.counting import process_map  # Polars is slow to import.

    return process_map(log)


def _table(title: str, header: list[str], rows: list[tuple[Any, ...]]) -> Iterator[str]:
    """Yield a table of as many of the rows' cells as the header has titles."""
    yield f"{title}: {len(rows):,}"
    yield from listing(header, (list(map(readable, row[: len(header)])) for row in rows), len(rows), _FOR_ALL)
