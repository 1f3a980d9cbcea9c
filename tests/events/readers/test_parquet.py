from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from tests.support.commands import as_json, refusal
from tests.support.models import metric, thing, write_model

parquet = pytest.importorskip("pyarrow.parquet", reason="the extra 'spark' is not installed")
pyarrow = pytest.importorskip("pyarrow")


@pytest.fixture
def model(tmp_path):
    values = metric("x", "decimal", "open/extendedData/x"), metric("third", "decimal", "open/extendedData/n div 3")
    return write_model(tmp_path, thing(*values, metric("huge", "integer", f"open/extendedData/n * {2**62}")))


def write_log(path, n):
    columns = {
        "Type": pyarrow.array(["Open"] * 2).dictionary_encode(),
        "time": pyarrow.array([1_767_603_600_000_000_001] * 2, pyarrow.timestamp("ns", "Europe/Berlin")),
        "ID": ["007", "8"],
        "x": pyarrow.array([0.1, float("nan")], pyarrow.float32()),
        "n": [n, None],
    }
    parquet.write_table(pyarrow.table(columns), path)
    return path


def test_typed_columns_go_in_and_come_out(model, tmp_path):
    options = "--results", tmp_path / "out", "--results-format", "parquet"
    summary = as_json("run", model, write_log(tmp_path / "log.parquet", 1), *options)
    assert datetime.fromisoformat(summary["clock"]) == datetime(2026, 1, 5, 9, tzinfo=UTC)
    assert parquet.read_table(tmp_path / "out/instances/Thing").to_pylist() == [
        {"state": "active", "key": "007", "x": Decimal("0.1"), "third": Decimal("0." + "3" * 18), "huge": 2**62},
        {"state": "active", "key": "8", "x": None, "third": None, "huge": None},
    ]
    assert parquet.read_table(tmp_path / "out/failed").num_rows == 0
    assert "new or empty" in refusal("run", model, tmp_path / "log.parquet", *options)


def test_what_parquet_cannot_hold_and_a_damaged_file_are_refused(model, tmp_path):
    log = write_log(tmp_path / "log.parquet", 2)
    assert "'huge' does not fit" in refusal(
        "run", model, log, "--results", tmp_path / "out", "--results-format", "parquet"
    )
    log.write_bytes(log.read_bytes()[:-20])
    assert "not a Parquet file that can be read" in refusal("run", model, log)


def test_columns_as_other_programs_write_them(model, tmp_path):
    columns = {
        "type": [b"Open"],
        "time": [1_767_603_600_000.0],
        "id": pyarrow.array([UUID(int=7).bytes], pyarrow.uuid()),
        "took": pyarrow.array([1_001], pyarrow.duration("ns")),
        "picture": [b"\xff"],
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "log.parquet")
    state = as_json("run", model, tmp_path / "log.parquet")
    assert (state["clock"], state["instances"][0]["key"]) == ("2026-01-05T09:00:00Z", [str(UUID(int=7))])


def test_columns_that_cannot_be_meant_are_told_of(model, tmp_path):
    log, time = tmp_path / "log.parquet", ["2026-01-05"]
    parquet.write_table(pyarrow.table([["Open"], time, ["a"], ["b"]], ["type", "time", "id", "id"]), log)
    assert "'id' has more than one occurrence" in refusal("run", model, log)
    parquet.write_table(pyarrow.table({"type": [["Open"]], "time": time}), log)
    assert as_json("run", model, log)["instances"] == []
