"""The function of a KPI or a measure does not suit the type of its value, or the KPI's own type cannot hold the result.
Sums, averages and similar functions need numbers or durations, and a variance needs numbers. The average of integers is
a decimal. Choose another function or value, or change the KPI's type.
"""

from collections.abc import Iterator

from bamstudio.analysis.aggregates import result_type
from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5042E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(*kinds.AGGREGATING):
        function_field, value_field = kinds.AGGREGATING[element.kind]
        function, value = element.get(function_field), project.analysis.target(element, value_field)
        if not (value and value.value_type and function in function_field.choices):
            continue
        result, declared = result_type(function, value.value_type), element.owner.value_type
        wording = function_field.choices[function].lower()
        if result is None:
            yield Finding(
                f"{value.name} is {value.value_type.with_article}, which has no {wording}.", element, function_field
            )
        elif declared and not declared.accepts(result):
            message = f"The {wording} of {value.name} is {result.with_article}. Give the KPI that type."
            yield Finding(message, element.owner, fields.VALUE_TYPE)
