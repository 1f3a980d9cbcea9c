"""This module plans giving a parameter a value that the user has typed."""

from bamstudio.analysis.working_time import calendar_of_parameter
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.sentences.parameters import parameter_name


def type_parameter(snapshot: ProjectSnapshot, parameter_id: str, text: str) -> Edit:
    """Plan the change, or raise `InputError` if the text is no value of the parameter's type."""
    parameters = snapshot.project.model.root.of_kind(kinds.PARAMETER) if snapshot.project else []
    parameter = next((own for own in parameters if own.id == parameter_id), None)
    if not (snapshot.project and parameter and parameter.value_type):
        raise InputError("The model has errors. Put them right first.")
    if not text.strip() and parameter.value_type is not Type.STRING:
        raise InputError(f"Type {parameter.value_type.with_article}.")
    if parameter.value_type is Type.DURATION:
        calendar = calendar_of_parameter(parameter, snapshot.project.analysis)
        text = lexical.to_output(parse_typed_duration(text, calendar))
    try:
        lexical.parse(parameter.value_type, text)
    except EvaluationError as error:
        raise InputError(f"{error}.") from error
    edit = set_field(parameter, fields.PARAMETER_VALUE, text)
    edit.label, edit.leads_to = f"Change {parameter_name(parameter)}", None
    return edit
