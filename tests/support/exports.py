"""These helpers write small exports of other systems, and import them with the command."""

import random
from datetime import UTC, datetime, timedelta

from tests.support.commands import as_json, bamstudio

START = datetime(2026, 3, 2, 8)


def written(tmp_path, lines, name="log.csv"):
    (log := tmp_path / name).write_text("\n".join(lines))
    return log


def imported(tmp_path, lines, *options, name="log.csv"):
    """Return the state after the log has run in its new project, and what the import said."""
    result = bamstudio("import", written(tmp_path, lines, name), "-o", tmp_path / "p", *options)
    assert result.exit_code == 0, result.stderr
    assert as_json("validate", tmp_path / "p") == {"problems": []}
    assert bamstudio("test", tmp_path / "p").exit_code == 0
    return as_json("run", tmp_path / "p"), result.stderr


def export(header, row, cases=40):
    """Return the lines of a log whose cases take three steps in two hours, in order of time."""
    chance, rows = random.Random(1), []
    for case in range(cases):
        opened, caller = START + timedelta(minutes=25 * case), chance.randrange(6)
        for hour, step in enumerate(["New", "Active", "Closed"]):
            time = opened + timedelta(hours=hour)
            values = {
                "case": case,
                "step": step,
                "before": ["None", "New", "Active"][hour],
                "opened": opened,
                "closed": opened + timedelta(hours=2),
                "time": time,
                "late": time + timedelta(seconds=case % 25 + 1),
                "weeks_later": time + timedelta(days=10),
                "sparse": time if len(rows) % 7 == 0 else "",
                "milliseconds": int(time.replace(tzinfo=UTC).timestamp()) * 1_000,
                "seconds": 30_000 + 100 * len(rows),
                "rarely_started": "Completed" if case % 20 else "Started",
                "channel": len(rows) * len(rows) // 7 % 4,
                "caller": caller,
            }
            rows.append((time, row.format(n=len(rows), user=100 + chance.randrange(20), **values)))
    return [header, *(line for _, line in sorted(rows))]
