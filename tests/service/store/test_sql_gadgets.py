import time
from decimal import Decimal

import pytest

from bamstudio import limits
from bamstudio.dashboard.figures import MOST_ROWS
from bamstudio.dashboard.svg_chart import SvgChart
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.sql_gadgets import query_figure

ENDLESS = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up)"


@pytest.fixture
def shop(store):
    opened = Store(store)
    with opened.database.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE sales (item TEXT, amount INTEGER)")
        connection.exec_driver_sql("INSERT INTO sales VALUES ('tea', 2), ('jam', 5), (NULL, 1)")
    return opened


def figure(store, query, show="pivot"):
    return query_figure(store, Gadget(show, query=query))


def test_rows_become_a_table_a_chart_or_a_tile(shop):
    query = "SELECT item, amount FROM sales WHERE coalesce(item, 'a') LIKE '%a%' ORDER BY amount DESC;\n"
    table, chart = figure(shop, query).content, figure(shop, query, "bar").content
    assert (table.header, table.rows) == (["item", "amount"], [["jam", 5], ["tea", 2], [None, 1]])
    assert (chart.labels, chart.values) == (["jam", "tea", "(empty)"], [5, 2, 1])
    assert figure(shop, "SELECT sum(amount) FROM sales -- of all", "tile").content.value == 8
    assert figure(shop, "SELECT * FROM sales WHERE amount > 9").note == "The query gives no rows."


def test_a_decimal_kept_as_text_is_a_number_in_a_chart(shop):
    assert figure(shop, "SELECT 'tea', '0.10'", "line").content.values == [Decimal("0.10")]


@pytest.mark.parametrize("value", ["NULL", "'NaN'", "'1e999'", "1 = 1"])
def test_a_chart_of_odd_values_can_be_drawn(shop, value):
    series = figure(shop, f"SELECT 'tea', {value}", "bar").content
    assert "tea" in SvgChart(series, 400).drawn(as_bars=True).itertext()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT amount FROM sales", "a column of labels"),
        ("SELECT amount, item FROM sales", "must hold numbers"),
        ("SELECT * FROM nowhere", "nowhere"),
    ],
)
def test_a_wrong_query_says_why(shop, query, cause):
    broken = figure(shop, query, "bar")
    assert broken.is_broken
    assert cause in broken.note


def test_a_query_cannot_write(shop, tmp_path):
    queries = [
        "DELETE FROM sales",
        "DROP TABLE sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "SELECT 1) AS one; COMMIT; DELETE FROM sales; COMMIT; SELECT * FROM (SELECT 1",
        "SELECT * INTO copied FROM sales",
        f"ATTACH '{tmp_path / 'other'}' AS other",
        "SELECT * FROM pragma_journal_mode",
    ]
    if not shop.file:
        with shop.database.begin() as connection:
            body = "DELETE FROM sales RETURNING 1"
            connection.exec_driver_sql(f"CREATE FUNCTION tidy() RETURNS int LANGUAGE sql AS '{body}'")
        assert "read-only" in figure(shop, "SELECT tidy()").note
    assert [each for each in queries if not figure(shop, each).is_broken] == []
    assert figure(shop, "SELECT count(*) FROM sales", "tile").content.value == 3
    assert not (tmp_path / "other").exists()


def test_a_query_is_stopped_at_the_time_limit(shop, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 1)
    start = time.monotonic()
    stopped = figure(shop, f"{ENDLESS} SELECT count(*) FROM up")
    assert (stopped.is_broken, stopped.note) == (True, "The query failed: it ran for more than 1 second")
    assert time.monotonic() - start < 10


def test_only_the_first_rows_are_read(shop):
    cut = figure(shop, f"{ENDLESS} SELECT n FROM up")
    assert (len(cut.content.rows), cut.note) == (MOST_ROWS, f"The first {MOST_ROWS} rows")
