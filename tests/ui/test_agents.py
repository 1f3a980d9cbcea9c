import shutil

import pytest
from PySide6.QtWidgets import QApplication

from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.simulator.notice import RunNotice
from bamstudio.ui.trust import TRUST
from tests.support.folders import ROOT, replace_in
from tests.support.models import agent, function, metric, thing, write_model


@pytest.fixture
def fraud(tmp_path):
    pytest.importorskip("onnxruntime", reason="the extra 'scoring' is not installed")
    return shutil.copytree(ROOT / "models/card-fraud", tmp_path / "fraud")


def test_no_mode_runs_code_until_it_is_trusted_and_it_is_asked_once(user, open_window, fraud):
    mark = fraud / "ran"
    replace_in(fraud / "agents.py", "EARTH_RADIUS_KM =", f"open({str(mark)!r}, 'w').close()\nEARTH_RADIUS_KM =")
    user.open(fraud)
    window = user.window
    for show in (
        window.modes.show_service,
        window.modes.show_tests,
        window.modes.show_dashboard,
        window.modes.run_model,
    ):
        show()
        user.settle()
    assert not mark.exists()
    user.click_button(TRUST)
    user.wait(lambda: window.simulation.snapshot.position)
    assert mark.exists()
    again = open_window()
    again.open(fraud)
    tests = again.window.modes.show_tests()
    again.wait(lambda: "passed" in tests.summary.text())
    assert tests.summary.text().endswith("passed, 0 failed. 26 of 26 outcomes covered.")


def test_a_run_that_is_caught_in_a_loop_can_be_ended(user, tmp_path):
    loop = "import bamstudio\nclass Busy(bamstudio.Agent):\n    def process(self, event):\n        while True: pass"
    (tmp_path / "agents.py").write_text(loop)
    user.open(write_model(tmp_path, thing(agent("busy", onEvent="open"))))
    mode, simulation = user.window.modes.show_simulate(), user.window.simulation
    user.click_button(TRUST)
    user.settle()
    user.pick(mode.send.type, "Open")
    user.fill(mode.send.inputs["id"], "a")
    user.click(mode.send.button)
    user.wait(lambda: any("endless loop" in each.text for each in mode.findChildren(RunNotice)))
    user.click_button("End the run")
    user.settle()
    assert simulation.is_ready
    assert simulation.model_run.lost_inputs


def test_a_table_is_made_from_its_file_and_read(user, tmp_path):
    (tmp_path / "rates.csv").write_text("Region;Code;Price (EUR)\nfar, north;007;1,5\nfar, north;008;2\n")
    user.open(write_model(tmp_path, thing(metric("price", "decimal", "bs:lookup('Rates', key, 'Price_EUR')"))))
    user.menu("Add", "Reference Table")
    user.set("Id", "Rates")
    user.set("File", "rates.csv")
    user.settle()
    user.click_button("Take the columns from the file")
    assert user.problems == []
    assert '<bs:column id="Code" type="xsd:string" isPartOfKey="true"/>' in user.text


def test_what_is_added_from_a_python_file_is_the_one_selected(user, fraud):
    user.open(fraud)
    user.go_to("agents.py")
    user.click(user.mode.source)
    user.menu("Add", "Python Function")
    user.settle()
    user.type("twice")
    user.settle()
    assert '<bs:function id="twice"' in user.text


def test_a_crowded_legend_shortens_each_key_and_tells_it_in_full(user, tmp_path):
    user.open(write_model(tmp_path, thing(metric("n", "integer", "open/extendedData/n"))))
    mode = user.window.modes.show_simulate()
    user.click_tab(mode.results, "Chart")
    chart = mode.chart
    user.settle()
    keys = [f"a-key-that-is-rather-long-{number}" for number in range(8)]
    for key in keys:
        user.send("Open", id=key, n=1)
    names = chart.findChildren(ElidedLabel)
    QApplication.processEvents()
    assert [name.text() for name in names if name.width() > 10] == keys
    assert all(name.parentWidget().rect().contains(name.geometry()) for name in names)
    assert keys[7] in names[7].toolTip()


def test_a_change_to_a_module_that_the_code_imports_outdates_the_run(user, tmp_path):
    (tmp_path / "agents.py").write_text("from fees import usual\ndef fee():\n    return usual.FEE")
    (tmp_path / "fees").mkdir()
    (tmp_path / "fees/usual.py").write_text("from rates import FEE")
    (tmp_path / "rates.py").write_text("FEE = 1")
    charged = metric("n", "integer", "py:fee() * open/extendedData/n")
    user.open(write_model(tmp_path, thing(charged), more=function("fee", "integer")))
    user.press("Ctrl+2")
    user.click_button(TRUST)
    user.settle()
    user.send("Open", id="a", n=1)
    user.press("Ctrl+1")
    (tmp_path / "rates.py").write_text("FEE = 25")
    user.window.files.autosave.do_round()
    assert user.window.status_bar.data.text().endswith("(out of date)")
    user.press("Ctrl+2")
    user.settle()
    assert user.window.simulation.snapshot.instances[0].values["n"] == 25
