"""This module declares the elements of a .cbe file like a model's, so that the same forms and edits serve them."""

from pathlib import Path

from bamstudio.document.nodes import scan
from bamstudio.model.elements import Outline
from bamstudio.model.metamodel import Field, FieldKind, Group, Kind

_TYPES = {
    "string": "string",
    "int": "int",
    "long": "long (a large integer)",
    "double": "double (a decimal)",
    "boolean": "boolean",
    "dateTime": "dateTime",
    "noValue": "group of fields",
    **{name: name for name in ("date", "time", "duration", "short", "byte", "float", "hexBinary")},
}

NAME = Field(
    "Name", FieldKind.IDENTIFIER, "As events spell it. Models and scenarios follow a change.", "name", is_required=True
)
PARENT = Field(
    "Inherits from",
    FieldKind.EVENT_TYPE,
    "It has all of that type's fields too.",
    "parent",
    choices={"event": "event (no fields)", "WBI.MonitoringEvent": "WBI.MonitoringEvent (no fields)"},
)
TYPE = Field("Type", FieldKind.CHOICE, "", "type", choices=_TYPES)
OCCURS = Field("Occurs", FieldKind.CHOICE, "", "maxOccurs", choices={"1": "once", "unbounded": "as a list"})
DEFAULT = Field("Default", FieldKind.TEXT, "For an event that lacks it.", "defaultValue")

FIELD = Kind("extendedDataElement", "Field", "", [NAME, TYPE, OCCURS, DEFAULT])
_FIELDS = Group("Fields", (FIELD,), "Expressions find them under extendedData.", is_table=True)
FIELD.members.append(_FIELDS)
PROPERTY = Kind("property", "Property", "", [NAME, DEFAULT])
DEFINITION = Kind(
    "eventDefinition",
    "Event type",
    "Names a type of event, and the fields that such events have.",
    [NAME, PARENT, Group("Properties", (PROPERTY,), "Found under propertyData.", is_rare=True, is_table=True), _FIELDS],
    is_listed=True,
)
DEFINITIONS = Kind(
    "eventDefinitionList",
    "Event definitions",
    "The types of event that the models in this folder can take and emit.",
    [Group("Event types", (DEFINITION,))],
    is_listed=True,
)


def definitions_outline(text: str, path: Path) -> Outline:
    """Parse the text of a .cbe file into an outline of its event definitions."""
    root = scan(text, path)
    if ":" in root.tag:
        root = scan(text, path, {root.namespace: ""})
    return Outline(root, DEFINITION if root.tag == DEFINITION.tag else DEFINITIONS, path)
