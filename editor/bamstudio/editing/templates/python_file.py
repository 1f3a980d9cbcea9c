"""This module supplies the starting text of a new Python file."""

import keyword

from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element

_AGENT = """\
import bamstudio


class {name}(bamstudio.Agent):
    def process(self, event):
        # Read with event.data["field"] and self.instance["metric"].
        # Act with self.instance["metric"] = value and self.emit("outbound_event", {{"field": value}}).
        pass
"""
_FUNCTION = """\
def {name}({arguments}):
    return None
"""


def python_starter(element: Element) -> str:
    """Return starting Python code for an agent or a function."""
    if element.kind is kinds.PYTHON_FUNCTION:
        arguments = (_identifier(argument.id, "value") for argument in element.of_kind(kinds.ARGUMENT))
        return _FUNCTION.format(name=_identifier(element.id, "function"), arguments=", ".join(arguments))
    from_id = "".join(word.capitalize() for word in element.id.replace("-", "_").split("_"))
    return _AGENT.format(name=_identifier(element.get(fields.AGENT_CLASS).strip() or from_id, "NewAgent"))


def _identifier(wanted: str, otherwise: str) -> str:
    return wanted if wanted.isidentifier() and not keyword.iskeyword(wanted) else otherwise
