"""Calendars with public holidays and days with other hours."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bamstudio.model import kinds
from bamstudio.model.public_holidays import countries, public_holidays, regions
from bamstudio.project import digest
from bamstudio.project.loading import load_project
from bamstudio.sentences.calendars import calendar_days_text
from tests.support.commands import as_json
from tests.support.models import tag, thing, write_model


def office(folder, *rows):
    hours = tag("bs:hours", days="Mon-Fri", to="17:00", **{"from": "09:00"})
    return write_model(folder, thing(), more=tag("bs:calendar", hours, *rows, id="Office", timezone="UTC"))


def special(date, opens="09:00", closes="12:00"):
    return tag("bs:specialHours", date=date, to=closes, **{"from": opens})


def public(country, region=None):
    return tag("bs:publicHolidays", country=country, region=region)


def holiday(date):
    return tag("bs:holiday", date=date)


@pytest.mark.parametrize(
    ("rows", "hours"),
    [
        ([special("12-24")], {"2026-12-23": 8, "2026-12-24": 3, "2027-12-24": 3, "2028-12-24": 0}),
        ([special("2026-12-24")], {"2026-12-24": 3, "2027-12-24": 8}),
        ([special("2026-12-19")], {"2026-12-19": 3, "2026-12-20": 0}),
        ([special("12-24"), special("12-24", "11:00", "13:00"), special("12-24", "22:00", "24:00")], {"2026-12-24": 6}),
        ([special("12-24"), special("2026-12-24", closes="10:00")], {"2026-12-24": 1, "2027-12-24": 3}),
        ([special("12-24"), holiday("2026-12-24")], {"2026-12-24": 0, "2027-12-24": 3}),
        ([special("2026-12-24"), holiday("12-24")], {"2026-12-24": 3, "2027-12-24": 0}),
        ([special("12-25"), public("DE")], {"2026-12-25": 3, "2026-04-03": 0}),
        ([public("DE")], {"2026-01-06": 8, "2026-04-03": 0, "2027-03-26": 0, "2012-10-03": 0}),
        ([public("de", "by")], {"2026-01-06": 0, "2026-01-07": 8}),
        ([public("US"), public("GB", "SCT")], {"2026-07-03": 0, "2021-12-31": 0, "2026-01-02": 0, "2026-01-05": 8}),
    ],
)
def test_the_open_hours_of_particular_days(tmp_path, rows, hours):
    calendar = load_project(office(tmp_path, *rows)).analysis.calendars["Office"]
    midnights = {day: datetime.fromisoformat(day).replace(tzinfo=UTC) for day in hours}
    assert {
        day: calendar.between(start, start + timedelta(days=1)) / timedelta(hours=1) for day, start in midnights.items()
    } == hours
    assert calendar.usual_day == timedelta(hours=8)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (public("Germany"), "Write DE for Germany"),
        (public("XX"), "'XX' is not the code of a country"),
        (public("DE", "Bayern"), "Write BY for Bayern"),
        (public("GB", "X"), "not the code of a region of United Kingdom. There are: ENG, NIR, SCT, WLS"),
        (public("SE", "X"), "It has none"),
        (public(None), "Fill in 'Country'"),
        (special("24.12."), "not a date such as"),
        (special("12-24", "22:00", "06:00"), "must end after they start"),
    ],
)
def test_a_mistake_is_explained(tmp_path, row, words):
    problems = as_json("validate", office(tmp_path, row), status=1)["problems"]
    [message] = (problem["message"] for problem in problems if problem["severity"] == "error")
    assert words in message


def test_every_place_that_is_offered_can_be_read():
    assert len(countries()) > 200
    for country in countries():
        region = next(iter(regions(country)), "")
        assert public_holidays(country, region).place.startswith(countries()[country])


def test_the_days_are_put_into_words(tmp_path):
    model = office(tmp_path, public("DE", "BY"), holiday("12-31"), special("12-24"))
    [calendar] = load_project(model).model.of_kind(kinds.CALENDAR)
    assert (
        calendar_days_text(calendar) == "the public holidays of Germany (Bayern), 1 holiday and 1 day with other hours"
    )


@pytest.mark.parametrize(("rows", "is_changed"), [([public("DE")], True), ([holiday("12-25")], False)])
def test_a_store_takes_other_holiday_data_for_a_change_of_model(tmp_path, monkeypatch, rows, is_changed):
    project = load_project(office(tmp_path, *rows))
    before = digest.digest_of(project)
    monkeypatch.setattr(digest, "data_version", lambda: "99")
    assert (digest.digest_of(project) != before) == is_changed


def test_a_model_without_public_holidays_does_not_import_the_package(tmp_path):
    code = "import sys, bamstudio; bamstudio.load(sys.argv[1]); sys.exit('holidays' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, office(tmp_path, holiday("12-25"))], check=False).returncode == 0
