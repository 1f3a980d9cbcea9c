from datetime import date
from decimal import Decimal

import pytest

import bamstudio
from tests.support.models import context, every, inbound, key, metric, outbound, table, thing, trigger, write_model
from tests.support.summaries import aggregate, kpi, kpis, where

OWNER = context(
    "Owner",
    inbound("add", creates=True),
    inbound("close"),
    key("add/extendedData/id"),
    metric("n", "integer", "add/extendedData/n"),
    trigger("ends", onEvent="close", ends=True),
)
RATES = table(code="string", unit_price="decimal", since="date")
PRICED = thing(
    metric("price", "decimal", "bs:lookup('Rates', open/extendedData/id, 'unit_price')"),
    metric("since", "date", "bs:lookup('Rates', key, 'since')"),
)


def test_only_an_active_instance_is_found_and_its_changes_drive_nothing(trial):
    run = trial(
        thing(inbound("step"), metric("seen", "integer", "bs:lookup('Owner', step/extendedData/text, 'n')")), OWNER
    )
    assert run.send("Open").send("Step", text="o")["seen"] is None
    assert run.send("Add", "o", n=1).send("Step", text="o").send("Add", "o", n=2)["seen"] == 1
    assert run.send("Close", "o").send("Step", text="o")["seen"] is None


def test_a_timer_that_looks_up_an_instance_does_not_sleep(trial):
    high = trigger("high", every(minutes=1), when="bs:lookup('Owner', key, 'n') > 1", repeats=False)
    run = trial(thing(high, outbound("alert", "high")), OWNER).send("Open").send("Add", minute=30, n=2)
    assert run.wait(hours=1).alerts == [(31, "a")]


def test_a_key_may_have_several_typed_parts(trial, tmp_path):
    (tmp_path / "rates.csv").write_text("code,size,word\na,1,small\na,2.0,large\n")
    name = metric("name", "string", "bs:lookup('Rates', key, open/extendedData/n, 'word')")
    run = trial(thing(name), more=table(2, code="string", size="decimal", word="string"))
    assert run.send("Open", n=2).send("Open", "b", n=2).column("name") == ["large", None]


@pytest.mark.parametrize(
    "text",
    [
        "code,unit_price,since\n007,1234.5,2026-01-31\n",
        "\ufeffPrice list\r\n\r\nSince;Other;CODE;Unit price\r\n31.01.2026;x;007;1.234,50\r\n;;;\r\n",
        'code\tunit-price\tsince\n007\t"1,234.50"\t31/01/2026\n007\t1234.50\t31/01/2026',
    ],
)
def test_a_table_as_people_save_it(trial, tmp_path, text):
    (tmp_path / "rates.csv").write_bytes(text.encode())
    run = trial(PRICED, more=RATES).send("Open", "007")
    assert (run["price"], run["since"]) == (Decimal("1234.5"), date(2026, 1, 31))


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (b"a,1,\na,2,", "Line 3: An earlier row has the key 'a' too, with other values."),
        (b",1,", "Line 2: The key code is empty."),
        (b"a,one,", "Line 2: In the column unit_price, 'one' is not a decimal."),
        (b"a,1,,2", "Line 2: A row has 4 cells, but the header has 3."),
        (b"a,1,01/02/2026", "Line 2: The time '01/02/2026' is ambiguous: it could be day first or month first. Write"),
        (b"\xe9,1,", "Line 2: Cannot read a row: this is not UTF-8 text."),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, complaint):
    (tmp_path / "rates.csv").write_bytes(b"code,unit_price,since\n" + rows)
    [problem] = bamstudio.validate(write_model(tmp_path, PRICED, more=RATES))
    assert problem.message.startswith(complaint)
    assert "--" not in problem.message


@pytest.mark.parametrize(
    ("rows", "price"),
    [
        ("a;1,5;\nb;2;\nTotal;3,5;", None),
        ("a;1;;2\nb;2;;3\nTotal;1,5;;5", None),
        ("a;1;\n;;Total;9", None),
        ("a;1;\nb;2;\nTotal;4;", 4),
        ("Total;3;\na;1;\nb;2;", 3),
    ],
    ids=["sum", "sum of another column", "no key", "real key", "real key further up"],
)
def test_a_row_of_totals_is_no_key(trial, tmp_path, rows, price):
    (tmp_path / "rates.csv").write_text(f"code;unit_price;since;stock\n{rows}\n")
    assert trial(PRICED, more=RATES).send("Open", "Total")["price"] == price


def test_a_filter_of_a_kpi_can_read_a_table(trial, tmp_path):
    (tmp_path / "rates.csv").write_text("code,unit_price,since\na,2,\nb,1,\n")
    cheap = aggregate("count", "key", where("price", "lessThan", "bs:lookup('Rates', 'a', 'unit_price')"))
    run = trial(PRICED, more=kpis(kpi("cheap", cheap)) + RATES).send("Open").send("Open", "b")
    assert run.monitor.state()["kpis"] == {"cheap": 1}
