"""A newcomer draws the cold-chain example in a laptop's window, with the mouse and the keys, and then tries it."""

import re
from collections import Counter

from bamstudio.project.loading import load_project
from tests.support.canvas_driver import CanvasDriver
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT

EXAMPLE = ROOT / "models" / "cold-chain"
SAMPLES = re.search(r"```json\n(.*?)```", (ROOT / "docs" / "canvas.md").read_text(encoding="utf-8"), re.DOTALL)[1]


def draw(canvas, path):
    """Draw the model, and return the ids that it has in place of the example's."""

    def measure(event, field, words=""):
        canvas.drag(canvas.port(event, field), canvas.space(right_of=event))
        canvas.search(words) if words else canvas.press("Return")

    def append(node, words, blank=""):
        canvas.press("A") if canvas.selected == {node} else canvas.click(canvas.handle(node))
        canvas.search(words)
        if blank:
            canvas.type(blank)
            canvas.press("Return")
        [new] = canvas.selected
        return new

    canvas.new_model(path)
    canvas.paste(SAMPLES)
    canvas.click(canvas.node("loaded"))
    canvas.pick_in_form("If one matches", "Ignore the event")
    measure("loaded", "carrier")
    measure("loaded", "limit")
    measure("reading", "temperature")
    measure("reading", "temperature", "highest")
    append("unloaded", "end")
    ids = {"keeps_reporting": append("reading", "heartbeat", "30 min")}
    ids["time_above_limit"] = append("temperature", "stopwatch")
    rule = ids["stays_cold"] = append("temperature", "sustained", "15 min")
    ids["share_spoiled"] = append(rule, "share")
    canvas.press("Left")
    cube = append(rule, "split")
    canvas.press("0")
    canvas.drag(canvas.node(ids["time_above_limit"]), canvas.node(cube))
    canvas.choose("Measure the total")
    ids["warmest_reading"] = append("highest_temperature", "kpi")
    canvas.press("Ctrl+S")
    return ids


def send(canvas, event, typed=""):
    canvas.click(canvas.node(event))
    canvas.press("S")
    canvas.type(typed)
    canvas.press("Return")


def alerts_on(canvas, node):
    return [badge for badge in canvas.item(node).mark.badges if badge.icon == "bell"]


def kinds_in(path):
    return Counter(element.kind.label for element in load_project(path).model.elements)


def test_the_cold_chain_model_is_drawn_in_50_gestures_and_raises_its_alert_on_the_canvas(user, tmp_path):
    user.window.showNormal()
    user.window.resize(1366, 740)
    canvas = CanvasDriver(user)
    ids = draw(canvas, tmp_path / "ColdChain")
    assert canvas.gestures <= 50
    assert (user.problems, canvas.tab.isVisible()) == ([], True)

    def as_drawn(text):
        return re.sub("|".join(ids), lambda found: ids[found[0]], text)

    path = user.session.model.path
    assert kinds_in(path) == kinds_in(EXAMPLE)
    drawn, example = (as_json("run", model, EXAMPLE / "monday.csv") for model in (path, EXAMPLE))
    for part in ("instances", "kpis", "rules"):
        assert repr(drawn[part]) == as_drawn(repr(example[part]))
    assert [alert["time"] for alert in drawn["outbound"]] == [alert["time"] for alert in example["outbound"]] != []
    scenario = tmp_path / "temperatures.scenario.yaml"
    scenario.write_text(as_drawn((EXAMPLE / scenario.name).read_text()))
    assert "5 passed" in bamstudio("test", scenario).output

    send(canvas, "loaded")
    send(canvas, "reading", "9.5")
    bar, rule = user.window.modes.run_bar, ids["stays_cold"]
    user.click_button("+10 min", bar)
    send(canvas, "reading", "11")
    assert (canvas.item("temperature").mark.note, alerts_on(canvas, rule)) == ("11", [])
    user.click_button("+10 min", bar)
    user.wait(lambda: alerts_on(canvas, rule))
    assert (canvas.item(rule).mark.note, alerts_on(canvas, ids["keeps_reporting"])) == ("violated", [])
    assert canvas.item(rule).element.name in bar.news.label.text()
    assert canvas.tab.isVisible()
