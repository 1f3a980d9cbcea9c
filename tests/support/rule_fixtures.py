"""This module validates the fixtures of the rules, for their tests and for the examples in the manual.

Each rule has a module of the same name in `tests/validation/fixtures`. There, `BAD` maps a part of the expected message
to a fixture that has the problem, and `GOOD` lists fixtures that have none. The first fixture in `BAD` is the manual's
example. A fixture is either a whole model, or elements to add to a valid context. `FILES` are put beside the model.
`EXCERPT` stands in for an example that is too long to print.
"""

import importlib

import bamstudio
from bamstudio.validation.validator import rule_name
from tests.support.models import definitions, model_text, thing

AGENTS = """
class Idle(Agent): ...
class Setter(Agent):
    def process(self, event):
        self.instance["a"] = self.instance["key"]
class Teller(Agent):
    def process(self, event):
        self.emit("alert")
class Aliased(Agent):
    def process(self, event):
        thing, n = self.instance, event.data["n"]
        thing["a"] = self.lookup("Thing", n)
class Seeker(Agent):
    def process(self, event):
        self.lookup("Things", "a")
class Reader(Agent):
    def process(self, event):
        event.data["txet"]
def twice(x): ...
"""


def fixtures_of(code, folder):
    """Return the module with a rule's fixtures, after writing the files that they need into the folder."""
    fixtures = importlib.import_module(f"tests.validation.fixtures.{rule_name(code)}")
    for name, text in getattr(fixtures, "FILES", {}).items():
        (folder / name).write_text(text)
    return fixtures


def problems_in(folder, fixture):
    (folder / "events.cbe").write_text(definitions())
    (folder / "rates.csv").write_text("code,rate\na,1\n")
    (folder / "model.onnx").touch()
    (folder / "agents.py").write_text(AGENTS)
    (folder / "broken.py").write_text("def twice(:")
    (folder / "M.mm").write_text(
        fixture if fixture.startswith("<mm:") else model_text(thing(fixture)), encoding="utf-8"
    )
    return bamstudio.validate(folder / "M.mm")
