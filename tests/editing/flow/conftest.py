import json
from datetime import UTC

import pytest

import bamstudio
from bamstudio.editing.edit import Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.flow.addition import matching
from bamstudio.editing.flow.additions import additions_after, additions_in
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.flow.ports import additions_from_field, field_uses, ports_of
from bamstudio.editing.flow.subscriptions import subscribe_to_samples
from bamstudio.editing.templates.elements import new_model
from tests.editing.conftest import Desk
from tests.support import models


class Drawing(Desk):
    """An open model that is changed only by the edits that gestures make."""

    edit = None

    @property
    def root(self):
        return self.snapshot.project.model.root

    @property
    def problems(self):
        return [problem.message for problem in self.snapshot.problems]

    @property
    def led_to(self):
        return self.snapshot.require(self.edit.leads_to)

    def do(self, plan, *arguments):
        """Make an edit, and return the id of the node that it leads to."""
        self.edit = self.model.perform(lambda snapshot: plan(snapshot, *arguments), Place(self.model.path))
        return self.led_to.owner.id if self.edit.leads_to else None

    def paste(self, *events):
        """Paste texts, or events that are given as a type and its data."""
        lines = (json.dumps({"type": e[0], "data": e[1]}) if isinstance(e, tuple) else e for e in events)
        return self.do(subscribe_to_samples, self.root, "\n".join(lines))

    def add(self, query):
        return self.do(matching(additions_in(self.snapshot, self.root), query)[0].plan)

    def append(self, node, query):
        return self.do(matching(additions_after(self.snapshot, self[node]), query)[0].plan)

    def drag_out(self, event, field, query=""):
        return self.do(matching(additions_from_field(self.snapshot, self[event], field), query)[0].plan)

    def link(self, source, target, label=""):
        return self.choose(link_choices(self.snapshot, self[source], self[target]), label)

    def choose(self, choices, label=""):
        fitting = [choice for choice in choices if choice.label.startswith(label)]
        assert fitting, [choice.label for choice in choices]
        return self.do(fitting[0].plan)

    def fill(self, text):
        """Type into the blank that the last edit led to."""
        self.do(change_field, self.led_to, self.edit.leads_to.field, text)

    def run(self, *events):
        """Return the state after these events, which come a minute apart."""
        self.save()
        monitor = bamstudio.load(self.model.path)
        for minute, (type_, data) in enumerate(events):
            monitor.send(type_, data, f"2026-06-01T06:{minute:02}:00Z")
        return monitor.state()

    def values(self, *events):
        """Return the values of each instance after these events, by its key. None of the events may fail."""
        state = self.run(*events)
        assert state["failed"] == []
        return {instance["key"][0]: instance["values"] for instance in state["instances"]}

    def fields(self, event):
        return {port.label: (str(port.type), port.sample) for port in ports_of(self.snapshot, self[event])}

    def drop(self, event, field, target, label=""):
        return self.choose(field_uses(self.snapshot, self[event], field, self[target]), label)


@pytest.fixture
def new(tmp_path):
    """Return a model as File > New Model makes it."""
    (tmp_path / "New.mm").write_text(new_model("New", UTC))
    return Drawing(tmp_path / "New.mm")


@pytest.fixture
def drawn(tmp_path):
    """Return a function that opens the context Thing with these members."""
    return lambda *members, **options: Drawing(models.write_model(tmp_path, models.thing(*members), **options))
