from tests.support.models import calendar, thing, write_model


def test_a_country_and_its_region_are_picked_by_name_and_a_short_day_is_added(user, tmp_path):
    user.open(write_model(tmp_path, thing(), more=calendar()))
    user.go_to("Office")
    user.click_button("Add country's holidays")
    user.select("Country", "Germany")
    user.select("Region", "Bayern")
    user.click_button("Add day with other hours")
    assert '<bs:publicHolidays country="DE" region="BY"/>' in user.text
    assert '<bs:specialHours date="12-24" from="09:00" to="12:00"/>' in user.text
    user.select("Country", "Switzerland")
    assert '<bs:publicHolidays country="CH"/>' in user.text
    assert [code for code in user.problems if code.endswith("E")] == []
    user.press("Ctrl+Z")
    user.settle()
    assert [user.editor(label).picker.currentText() for label in ("Country", "Region")] == ["Germany", "Bayern"]
