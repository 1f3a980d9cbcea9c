"""The forms of steps keep what is written, and what they fill in holds."""

import pytest

from bamstudio.document.text import splice
from bamstudio.editing.scenarios import changes
from bamstudio.editing.scenarios.vocabulary import Vocabulary
from bamstudio.editing.scenarios.yaml_text import YamlText
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.scenarios.observation import observe
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.ui.testing.steps.expectation_forms import expectation_form
from bamstudio.ui.testing.steps.input_forms import AdvanceForm, SendStepForm
from tests.support.folders import ROOT

MODELS = [next((ROOT / "models" / name).glob("*.mm")) for name in ("atm", "service-desk")]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.parent.name)
def test_untouched_forms_change_nothing_and_new_expectations_pass(qapp, model):
    snapshot = ProjectSnapshot(model, {})
    project, words, file = snapshot.project, Vocabulary(snapshot.project), snapshot.scenario_files[0]
    text = snapshot.texts[file]
    for test in read_scenario(file, text).cases[:2]:
        seen = observe(project, file, test, len(test.steps))
        for position in range(len(test.steps)):
            written = YamlText(text, file).get(test.path_of(position))
            verb = next(iter(written))
            if verb == "send":
                assert SendStepForm(written, {}, snapshot, list).step() == written
            elif verb == "advance":
                assert AdvanceForm(written).step() == written
            elif verb not in ("feed", "receive"):
                assert expectation_form(verb, written, words, seen).step() == written
        for verb in ("expect", "expect_events", *["expect_kpis"] * bool(words.kpis)):
            form = expectation_form(verb, {}, words, seen)
            for tick in form.values.ticks.values() if verb != "expect_events" else ():
                tick.setChecked(True)
            if verb != "expect" or any(seen.instances.values()):
                *steps, last = test.path_of(len(test.steps))
                edit = changes.add_step(changes.StepPlace(file, tuple(steps), last), form.step(), snapshot)
                scenario = read_scenario(file, splice(text, edit.changes[file])[0])
                assert run_scenario(scenario, project)[test.number].failure is None
