"""These functions write rows of a case, an activity, a local time and a team as a log, each in its own format."""

import gzip
import json
from itertools import groupby
from xml.sax.saxutils import quoteattr

import openpyxl
import polars as pl

HEADER = ["case", "activity", "time", "team"]


def as_csv(path, rows):
    lines = [HEADER, *([case, activity, str(time), team] for case, activity, time, team in rows)]
    return _written(path, ".csv", "\n".join(map(",".join, lines)))


def as_saved_in_germany(path, rows):
    lines = (f"{team};{time:%d.%m.%Y %H:%M};{activity.upper()};{case}" for case, activity, time, team in rows)
    text = "\r\n".join(["Export März;;;", "", "Team;TIME;Activity;Case", *lines, ";;;"])
    return _written(path, ".csv", text, "cp1252")


def as_saved_in_america(path, rows):
    lines = (f"{case}\t{activity}\t{time:%b %d, %Y %I:%M %p}\t{team}" for case, activity, time, team in rows)
    return _written(path, ".txt", "\n".join(["\t".join(HEADER), *lines]), "utf-16")


def as_workbook(path, rows):
    book = openpyxl.Workbook()
    for row in (["Export"], HEADER, *rows):
        book.active.append(row)
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


def as_parquet(path, rows):
    pl.DataFrame(rows, HEADER, orient="row").write_parquet(path.with_suffix(".parquet"))
    return path.with_suffix(".parquet")


def as_json_lines(path, rows):
    return _written(path, ".jsonl", "\n".join(map(json.dumps, _records(rows))))


def as_wrapped_json(path, rows):
    document = {"count": len(rows), "result": {"links": [], "records": _records(rows)}}
    return _written(path, ".json", json.dumps(document, indent=len(rows) % 2 or None))


def as_envelopes(path, rows):
    events = ({"time": record.pop("time"), "data": record} for record in _records(rows))
    path = path.with_suffix(".jsonl.gz")
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, events)).encode()))
    return path


def as_xes(path, rows):
    cases = list(dict.fromkeys(row[0] for row in rows))
    traces = (
        f'<trace><string key="concept:name" value={quoteattr(case)}/>'
        + "".join(
            f'<event><string key="concept:name" value={quoteattr(activity)}/>'
            f'<date key="time:timestamp" value="{time.isoformat()}"/><string key="team" value="{team}"/></event>\n'
            for _, activity, time, team in events
        )
        + "</trace>"
        for case, events in groupby(sorted(rows, key=lambda row: cases.index(row[0])), lambda row: row[0])
    )
    return _written(path, ".xes", f'<log xes.version="1.0">{"".join(traces)}</log>')


def as_ocel(path, rows):
    events = [
        {
            "id": f"e{number}",
            "type": activity,
            "time": time.isoformat(),
            "attributes": [{"name": "team", "value": team}],
            "relationships": [{"objectId": case, "qualifier": "about"}],
        }
        for number, (case, activity, time, team) in enumerate(rows)
    ]
    objects = [{"id": case, "type": "case"} for case in dict.fromkeys(row[0] for row in rows)]
    return _written(path, ".jsonocel", json.dumps({"objectTypes": [], "events": events, "objects": objects}))


WRITERS = (
    *(as_csv, as_saved_in_germany, as_saved_in_america, as_workbook, as_parquet),
    *(as_json_lines, as_wrapped_json, as_envelopes, as_xes, as_ocel),
)


def _records(rows):
    return [
        dict(zip(HEADER, (case, activity, time.isoformat(), team), strict=True)) for case, activity, time, team in rows
    ]


def _written(path, suffix, text, encoding="utf-8"):
    path.with_suffix(suffix).write_bytes(text.encode(encoding))
    return path.with_suffix(suffix)
