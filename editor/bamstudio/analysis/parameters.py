"""This module gives each parameter its value: the model's own, or an override from a scenario or a command."""

from collections.abc import Mapping
from typing import Any

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.names import parameters_of
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert_in
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Value
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model


def parameter_values(model: Model, overrides: Mapping[str, Any]) -> tuple[dict[Element, Value], list[Finding]]:
    """Return each parameter's value, and findings for invalid ones. Raise `InputError` if an override does not fit."""
    parameters = parameters_of(model.root)
    if unknown := next((name for name in overrides if name not in parameters), None):
        raise InputError(f"The model has no parameter {quoted(unknown)}.{suggestion(unknown, parameters)}", model.path)
    values, findings = {}, []
    for name, parameter in parameters.items():
        if (type_ := parameter.value_type) is None:
            continue
        try:
            own = name not in overrides
            values[parameter] = (
                lexical.parse(type_, parameter.get(fields.PARAMETER_VALUE))
                if own
                else convert_in(model.event_zone, type_, overrides[name])
            )
        except EvaluationError as error:
            if name in overrides:
                raise InputError(f"For the parameter {name}, {error}.", model.path) from error
            findings.append(Finding(f"The value {error}.", parameter, fields.PARAMETER_VALUE))
    return values, findings
