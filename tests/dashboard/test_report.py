"""The report names its data and filter, states each rule, and has the map and all violations."""

from datetime import datetime, timedelta

import pytest
from lxml import html

from tests.support.commands import bamstudio

RISKY = "<b>N</b>&<script>x</script>"


@pytest.fixture
def desk(tmp_path):
    """Import 450 tickets, 30 a day. Those of two teams in three take five hours, against a promise of two."""
    lines = ["ticket,activity,time,team"]
    for number in range(450):
        start, team = datetime(2026, 1, 5, 9) + timedelta(days=number // 30), [RISKY, "South", "West"][number % 3]
        steps = ("Opened", 0), (f"Sent to {RISKY}", 0.5), ("Closed", 1 if team == "West" else 5)
        lines += (f"T{number},{activity},{start + timedelta(hours=hours)},{team}" for activity, hours in steps)
    (log := tmp_path / "week <1>.csv").write_text("\n".join([*lines, "T0,Opened,never,West"]))
    bamstudio("import", log, "-o", tmp_path / "desk", "--end", "Closed", "--within", "Closed", "PT2H", "")
    [model] = (tmp_path / "desk").glob("*.mm")
    model.write_text(model.read_text().replace("<bs:promise ", '<bs:promise target="0.9" '))
    return model


def parts_of(path):
    page = html.parse(path).getroot()
    facts = {name.text: name.getnext().text_content() for name in page.xpath("//dt")}
    return page, facts, {section.findtext("h2"): section for section in page.xpath("//section")}


def test_a_report_has_all_that_a_reader_needs(desk, tmp_path):
    bamstudio("run", desk, "--report", tmp_path / "r.html")
    page, facts, sections = parts_of(tmp_path / "r.html")
    assert (facts["Data"], facts["Filter"]) == ("week <1>.csv", "None. The figures are of all cases.")
    assert facts["Rows"].startswith("1,351 rows read: 1,350 used, 0 repeated, 1 failed, 0 unused.")
    assert "From 2026-01-05 09:00:00 to 2026-01-19 14:00:00 UTC" in page.text_content()
    assert [line.text_content() for line in sections["Rules in words"].xpath(".//p")] == [
        "Expects Closed within 2 h (limit_for_Closed) of the start of the case. "
        "The target is to keep it in 90% of cases.",
        "below target Kept in 33.3% (150 of 450) · target 90% · 300 violated · 0 pending See the violations",
    ]
    trend = sections["Closed in time: share kept by day started"]
    assert len(trend.xpath(".//circle")) == 15
    assert trend.xpath(".//circle/title/text()")[1] == "2026-01-06: 33.3% (10 of 30)"
    assert {"South", "0% (0 of 150)", "target 90%"} < set(sections["Closed in time: share kept by team"].itertext())
    assert f"Sent to {RISKY}" in sections["Process map of Case"].text_content()
    violations = sections["Violations of Closed in time"]
    rows = [[cell.text for cell in row] for row in violations.xpath(".//tbody/tr")]
    assert [row[0] for row in rows] == [f"T{number}" for number in range(450) if number % 3 < 2]
    assert rows[0] == ["T0", "closed", "2026-01-05 09:00:00", RISKY, "5 h", "done late"]
    assert page.xpath("//@href | //@src | //script | //link") == [f"#{violations.get('id')}"]
