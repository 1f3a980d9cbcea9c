"""This test walks through the view of unnoticed mistakes with real clicks."""

from tests.support.models import metric, thing, write_model

SCENARIO = """model: M.mm
tests:
- name: just below
  steps: [{send: Open, data: {id: a, n: 999}}, {expect: Thing, key: a, values: {low: true}}]
"""


def choose(user, view, ending):
    user.click_row(view.table, [trial.sentence.endswith(ending) for trial in view.table.rows].index(True))


def plant(user, view):
    user.click_button("Plant mistakes")
    user.wait(lambda: not view.planting.is_running)


def write_test(user, view, ending):
    choose(user, view, ending)
    user.click_button("Write the test that notices it")
    user.wait(lambda: not view.writing.is_running)
    return view.table.currentIndex().siblingAtColumn(1).data()


def test_from_an_unnoticed_mistake_to_its_test(user, tmp_path):
    (tmp_path / "low.scenario.yaml").write_text(SCENARIO)
    low = metric("low", "boolean", "open/extendedData/n lt 1000")
    user.open(write_model(tmp_path, thing(low, metric("size", "integer", "abs(-open/extendedData/n)"))))
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    view = mode.mistakes
    user.click_tab(mode.below, "Unnoticed mistakes")
    user.click_button("Plant mistakes")
    user.click_button("Stop", view)
    assert view.summary.text().startswith("Stopped at")

    plant(user, view)
    assert view.summary.text() == "3 of 10 planted mistakes noticed."
    assert "no proof" in write_test(user, view, "the minus before “n” is dropped")
    assert write_test(user, view, "1,000 becomes 1,001").startswith("Written to low-")
    assert view.summary.text().startswith("Out of date, since the tests have changed.")

    plant(user, view)
    assert not [trial for trial in view.table.rows if "1,001" in trial.sentence]
    choose(user, view, "the minus before “n” is dropped")
    user.press("Return")
    assert user.window.modes.current is user.window.modes.model
    assert user.session.element.id == "size"

    user.go_to("low")
    user.set("Set to", "open/extendedData/n lt 5")
    user.settle()
    user.press("Ctrl+4")
    assert view.summary.text().startswith("Out of date, since the model has changed.")
    plant(user, view)
    assert view.summary.text().startswith("Mistakes are planted only while all tests pass")
