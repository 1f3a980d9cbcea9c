import gzip
import io
import random
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from bamstudio import limits
from bamstudio.events.catalog import Catalog
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.events.readers.tables import frame_sort, frame_store
from bamstudio.events.readers.tables.column_times import MICROSECOND, microseconds_of, moments_of
from tests.support.commands import as_json, bamstudio

CLEAN = """type,time,id,unit_price,count,note,due,urgent
Open,2026-03-04T09:30:00Z,007,1234.5,2000,NA,2026-04-03,true
Open,2026-03-25T17:00:00Z,008,-0.25,0,"a, ""b""\",2026-04-30,false
"""
EXPECTED = [
    {"key": "007", "unit_price": Decimal("1234.5"), "count": 2000, "note": "NA", "due": "2026-04-03", "urgent": True},
    {"key": "008", "unit_price": Decimal("-0.25"), "count": 0, "note": 'a, "b"', "due": "2026-04-30", "urgent": False},
]
EXPECTED[0]["time"], EXPECTED[1]["time"] = "2026-03-04T09:30:00Z", "2026-03-25T17:00:00Z"
GERMAN = """\ufeffExport vom Montag;;;\r
\r
ID;Unit Price;TYPE;Count;Note;Due;Urgent; Time \r
007;1.234,50 €;open;2.000;NA;03.04.2026;yes;04.03.2026 09:30\r
;;;;;;;\r
="008";-0,25;Open;0;"a, ""b""\";30.04.2026;no;25.03.2026 17:00\r
"""
AMERICAN = """Time\tType\tid\tunit-price\tcount\tnote\tdue\turgent
3/4/2026 9:30 AM\tOpen\t007\t$1,234.50\t2,000\tNA\tApr 3, 2026\tTRUE
Time\tType\tid\tunit-price\tcount\tnote\tdue\turgent
3/25/2026 5:00 PM\tOpen\t008\t(0.25)\t0.0\ta, "b"\t4/30/26\tFALSE\t
"""


def one_row(time="2026-03-04", column="note", cell="", separator=","):
    return "\n".join(separator.join(row) for row in (("type", "time", "id", column), ("Open", time, "a", cell)))


@pytest.mark.parametrize(
    "content",
    [CLEAN, GERMAN, AMERICAN, gzip.compress(GERMAN.encode()), CLEAN.encode("utf-16"), GERMAN[1:].encode("cp1252")],
    ids=range(6),
)
def test_tables_as_people_save_them(read, content):
    assert read(content) == EXPECTED


def test_standard_input(read):
    assert as_json("run", read.model, "-", stdin=GERMAN.encode())["instances"][0]["values"] == EXPECTED[0]


@pytest.mark.parametrize(
    ("time", "options"),
    [
        ("1772616600", ()),
        ("1772616600000", ()),
        ("20260304093000", ()),
        ("2026-03-04 10:30", ("--timezone", "Europe/Berlin")),
        ("2026/03/04 04:30:00 -0500", ()),
        ("4 March 2026 09:30", ()),
        ("04/03/2026 09:30", ("--time-format", "%d/%m/%Y %H:%M")),
        ("46085.3958333333", ("--time-format", "excel")),
    ],
)
def test_spellings_of_a_time(read, time, options):
    assert read(one_row(time), *options)[0]["time"] == "2026-03-04T09:30:00Z"


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_pattern_without_a_year(read):
    assert read(one_row("Mar 04 09:30"), "--time-format", "%b %d %H:%M")[0]["time"] == "1900-03-04T09:30:00Z"


def test_a_day_and_a_time_in_two_columns(read):
    assert read(one_row("09:30", "Date", "2026-03-04"))[0]["time"] == "2026-03-04T09:30:00Z"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (
            one_row("03/04/2026"),
            "log.csv:2: The time '03/04/2026' is ambiguous: it could be day first or month first. "
            "Settle it with --time-format",
        ),
        (
            one_row(column="unit_price", cell="1.234", separator=";"),
            "it could be 1.234 or 1234. Settle it with --decimal",
        ),
        (one_row(column="count", cell="5.000"), "it could be 5.000 or 5000"),
        ("time,id\n2026-03-04,a", "no column 'type' among 'time, id'. See --type"),
        ("type,id\nOpen,a", "--time-column"),
        ("type,time,id,ID ,Id\n".replace(",id", "") + "Open,2026-03-04,a,b", "Columns 3 and 4 are both named 'id'"),
        ("Open,2026-03-04,a", "None of the first 50 rows is a header"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
        (b"PK\x03\x04 cut short", "not an xlsx workbook"),
        (gzip.compress(CLEAN.encode())[:-12], "Cannot read this file"),
    ],
    ids=range(10),
)
def test_what_cannot_be_settled_names_its_cause(read, content, complaint):
    assert complaint in read.refusal(content)


def test_options_settle_it(read):
    content = "Wann;Nummer;Preis\n2026-03-04;ä;1.234".encode("cp1252")
    options = "--type Open --time-column wann --map Nummer=id --map preis=unit_price --decimal , --encoding cp1252"
    assert read(content, *options.split()) == [{"key": "ä", "unit_price": 1234, "time": "2026-03-04T00:00:00Z"}]
    assert "Did you mean 'unit_price'?" in read.refusal(content, "--map", "Preis=unit_prise")


def test_bad_rows_are_located_and_the_others_run(read):
    rows = ["é,1", "b,many", 'c,"1', "d,1,2", "e,1,,", "f,\udce4", '"g\nh",1']
    content = "type,time,id,count\n" + "".join(f"Open,2026-03-04,{row}\n" for row in rows) + "Open,soon,i,1\n"
    assert [each["key"] for each in read(content.encode(errors="surrogateescape"), status=1)] == ["é", "e", "g\nh"]
    assert [(line, reason[:22]) for line, reason in read.failed] == [
        ("3", "in the field count, 'm"),
        ("4", "a quotation mark in th"),
        ("5", "the row has 5 cells, b"),
        ("7", "this is not UTF-8 text"),
        ("10", "'soon' is not a date a"),
    ]


def test_a_missing_column_and_an_unknown_type_are_mentioned(read):
    result = bamstudio("run", read.model, read.write(one_row() + "\nOpne,2026-03-04,b,", "log.csv"))
    assert "no column fills unit_price, count, due, urgent of Open" in result.stderr
    assert "log.csv:3: the model takes no event with the type 'Opne'. Did you mean 'Open'?" in result.stderr


def workbook(*titles):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title in titles:
        sheet = book.create_sheet(title)
        for row in (["March"], [], ["Type", "Time", "Id", "Unit price", "Count", "Note", "Due", "Urgent"]):
            sheet.append(row)
        sheet.append(["Open", datetime(2026, 3, 4, 9, 30), 7, 1234.5, 2000, "NA", datetime(2026, 4, 3), True])
        sheet["C4"].number_format = "000"
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook(read):
    assert read(workbook("March"), name="log.xlsx") == EXPECTED[:1]
    assert "Several sheets hold events: March, April" in read.refusal(workbook("March", "April"), name="log.xlsx")
    assert read(workbook("March", "April"), "--sheet", "april", name="log.xlsx") == EXPECTED[:1]


@pytest.mark.parametrize(
    ("column", "cell", "complaint"),
    [("count", "1€2", "not an integer"), ("note", '"he said "no" twice"', "not doubled")],
)
def test_a_garbled_cell_is_not_guessed_at(read, column, cell, complaint):
    assert read(one_row(column=column, cell=cell), status=1) == []
    assert complaint in read.failed[0][1]


def test_quotes_between_tabs_may_be_text(read):
    assert read(one_row(cell='"Big" box', separator="\t"))[0]["note"] == '"Big" box'


def test_the_zero_time_is_a_time(read):
    assert read(one_row("0001-01-01T00:00:00Z"))[0]["time"] == "0001-01-01T00:00:00Z"


def test_a_formula_without_a_value_is_mentioned(read):
    book = openpyxl.Workbook()
    for row in (["type", "time", "id", "count"], ["Open", "2026-03-04", "a", "=1+1"]):
        book.active.append(row)
    book.save(read.folder / "log.xlsx")
    assert "the formula in D2 was never calculated" in bamstudio("run", read.model, read.folder / "log.xlsx").stderr


def test_errors_in_a_workbook_are_empty_and_counted_and_an_escaped_return_is_a_line_break(read):
    book = openpyxl.Workbook()
    for row in (
        ["type", "time", "id", "note"],
        ["Open", "2026-03-04", "a", "#N/A"],
        ["Open", "2026-03-04", "b", "x_x000D_\ny"],
    ):
        book.active.append(row)
    book.save(read.folder / "log.xlsx")
    result = as_json("run", read.model, read.folder / "log.xlsx")
    assert [each["values"]["note"] for each in result["instances"]] == [None, "x\ny"]
    [notice] = (each for each in result["data"]["notices"] if "#N/A" in each["reason"])
    assert (notice["count"], notice["examples"]) == (1, [f"{read.folder / 'log.xlsx'}:2"])


def rewritten(content, old, new):
    source, target = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return target.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (
            b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
            b"http://purl.oclc.org/ooxml/spreadsheetml/main",
            "Strict Open XML",
        ),
        (b">NA<", b">" + b"x" * 40_000_000 + b"<", "over the limit of 32 MB"),
    ],
    ids=["strict", "huge cell"],
)
def test_a_workbook_that_cannot_be_held_or_read_is_refused_by_name(read, old, new, complaint):
    assert complaint in read.refusal(rewritten(workbook("March"), old, new), name="log.xlsx")


def test_a_repeated_column_is_one_field_with_several_values(tmp_path):
    (log := tmp_path / "log.csv").write_text("type,time,Label,Label,Label\nOpen,2026-03-04,a,,b\nOpen,2026-03-04,,,")
    assert [event.data for event in read_events(EventFile(log), ReadOptions(), Catalog())] == [
        {"Label": ["a", "b"]},
        {"Label": None},
    ]


@pytest.mark.parametrize("years", [(1970, 2038), (2038, 2106), (1900, 1970), (2106, 9999)])
def test_times_keep_their_microseconds(years):
    chance, (first, last) = random.Random(1), (datetime(year, 1, 1, tzinfo=UTC) for year in years)
    times = [first + MICROSECOND * chance.randrange((last - first) // MICROSECOND) for _ in range(5_000)]
    times += [time.replace(microsecond=edge) for time in times[:100] for edge in (0, 1, 999_999)]
    read = moments_of(pl.Series(map(microseconds_of, times)))
    assert read == times
    assert all(time.tzinfo is UTC for time in read)


def test_a_table_that_does_not_fit_into_memory_is_sorted_like_one_that_does(read, monkeypatch):
    chance = random.Random(1)
    rows = (f"Open,2026-03-04 09:{chance.randrange(60):02},{number}" for number in range(3_000))
    content = "\n".join(["type,time,id", *rows])
    expected = read(content)
    assert [(each["time"], int(each["key"])) for each in expected] == sorted(
        (each["time"], int(each["key"])) for each in expected
    )
    for module, name, size in (
        (limits, "EVENT_BYTES", 2_000),
        (frame_store, "_BUDGET", 20_000),
        (frame_sort, "_CELLS_IN_A_RUN", 2_000),
        (frame_sort, "_ROWS_IN_A_PIECE", 50),
        (frame_sort, "_ROWS_MERGED", 200),
    ):
        monkeypatch.setattr(module, name, size)
    assert read(content) == expected
