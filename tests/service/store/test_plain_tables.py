"""A reporting table gets the same values whether its rows are written one by one or in bulk."""

from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

from sqlalchemy import text

from bamstudio.expressions.types import Date, Type
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.plain_tables import PlainTable

VALUES = {
    Type.STRING: ["", "plain", "Å \"\\'%s\t\n", "nul \0 and half \ud800"],
    Type.BOOLEAN: [True, False],
    Type.INTEGER: [0, 2**63 - 1, -(2**63), 2**63],
    Type.DECIMAL: [Decimal("0.1"), Decimal("-12345678901234567890.123456789")],
    Type.DURATION: [timedelta(), timedelta(microseconds=1), timedelta(days=-400, microseconds=1)],
    Type.DATE: [Date(2026, 1, 5, tzinfo=UTC)],
    Type.TIME: [time(9, 30, 0, 5)],
    Type.DATE_TIME: [datetime(2026, 1, 5, 9, 0, 0, 5, tzinfo=UTC)],
}


def row(number, turn):
    choices = ([*values, None] for values in VALUES.values())
    return number, *(values[(number + turn) % len(values)] for values in choices)


def test_rows_in_bulk_replace_as_single_rows_do(store):
    columns = [("number", Type.INTEGER), *((f"a {type_}", type_) for type_ in VALUES)]
    with Store(store).writing() as connection:
        singly, in_bulk = (PlainTable(connection, name, columns) for name in ("singly", "in_bulk"))
        singly.table.create(connection)
        in_bulk.table.create(connection)
        for turn in (0, 2):
            rows = [row(number % 70, turn + number // 70) for number in range(100)]
            in_bulk.put(rows)
            for single in rows:
                singly.put([single])
        one, other = (
            connection.execute(text(f"SELECT * FROM {name} ORDER BY 1")).all() for name in ("singly", "in_bulk")
        )
    assert len(one) == 70
    assert one == other
