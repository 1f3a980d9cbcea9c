"""The import keeps the columns by which an analyst would group or filter cases."""

from datetime import datetime, timedelta

from bamstudio.importing.logs import column_choice
from tests.support.commands import as_json, bamstudio

FILLERS = [f"flag {letter}" for letter in "abcdefg"]


def wide_log(folder):
    """Write 60 cases of two rows. The team's column comes last, and the cases of the team South are slow."""
    lines = [
        f"case,activity,time,source,made sla,handler,due,comment,{','.join(FILLERS)},amount,priority,assignment group"
    ]
    for case in range(60):
        start, is_slow = datetime(2026, 1, 5) + timedelta(hours=9 * case), case % 3 == 0
        for row, (activity, hours) in enumerate([("Opened", 0), ("Closed", 9 if is_slow else 1)]):
            cells = [
                *(f"T{case}", activity, start + timedelta(hours=hours), "phone", "no" if row and is_slow else "yes"),
                *("escalations" if row and is_slow else f"desk {row}", start + timedelta(hours=4)),
                f"note {case} {row}",
                *("xy"[case >= 58] for _ in FILLERS),
                *(f"{case}.5", ["low", "high"][case % 2], ["South", "North", "West"][case % 3]),
            ]
            lines.append(",".join(map(str, cells)))
    (log := folder / "wide.csv").write_text("\n".join(lines))
    return log


def imported(tmp_path, *options):
    result = bamstudio("import", wide_log(tmp_path), "-o", tmp_path / "p", *options)
    assert result.exit_code == 0, result.stderr
    values = as_json("run", tmp_path / "p")["instances"][0]["values"]
    return [name.removeprefix("last_") for name in values if name.startswith("last_")][1:], result.stderr


def test_every_column_that_tells_cases_apart_is_kept_with_the_team_first(tmp_path):
    kept, _ = imported(tmp_path)
    flags = [name.replace(" ", "_") for name in FILLERS]
    assert kept == ["assignment_group", "priority", "handler", *flags, "made_sla", "amount"]


def test_a_long_log_keeps_the_most_useful_columns_and_names_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(column_choice, "_CELL_BUDGET", 100)
    kept, said = imported(tmp_path)
    assert kept == ["assignment_group", "priority", "handler", "flag_a", "flag_b", "flag_c"]
    assert "leaves out these columns: flag d, flag e, flag f, flag g, made sla, amount" in said


def test_the_columns_to_keep_can_be_named(tmp_path):
    assert imported(tmp_path, "--keep-column", "Comment", "--keep-column", "amount")[0] == ["comment", "amount"]
    refused = bamstudio("import", tmp_path / "wide.csv", "-o", tmp_path / "q", "--keep-column", "case")
    assert (refused.exit_code, "already gives the case" in refused.stderr) == (2, True)
