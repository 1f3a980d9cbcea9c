"""This module decides which alerts an outbound binding sends."""

from collections.abc import Callable
from typing import Any

from bamstudio.analysis.alert_fields import AlertFieldRead
from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.notices import as_type
from bamstudio.events.catalog import Catalog
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import temporal
from bamstudio.expressions.codegen import CLOCK_VARIABLE, Code, Generator, Namespace
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.terms import Read, Term
from bamstudio.expressions.types import MOMENTS
from bamstudio.model.rule_kinds import ALERT_TYPES


class Selection:
    """A selection holds a binding's filters: its event types, its rules and its condition."""

    def __init__(self, binding: OutboundBinding, catalog: Catalog) -> None:
        self._types = {*binding.types, *(member for name in binding.types for member in catalog.family(name))}
        self._rules = set(binding.rules)
        self._condition = binding.condition and _compiled(binding.condition)
        self.reads_fields = bool(self._rules or self._condition)
        """If this is false, the type alone decides."""

    def has_type(self, type_name: str | None) -> bool:
        return not self._types or type_name in self._types

    def has_fields(self, alert: Event) -> bool:
        """Tell whether an alert is of one of the rules, if it is a rule's, and meets the condition."""
        if self._rules and alert.type in ALERT_TYPES and alert.data.get("rule") not in self._rules:
            return False
        if not self._condition:
            return True
        try:
            with exact_arithmetic():
                return bool(self._condition(dict(flat_fields(alert.data)), alert.time))
        except (*EVALUATION_ERRORS, TypeError):  # A needless message does less harm than a missing one.
            return True


def _compiled(condition: Term) -> Callable[..., Any]:
    namespace = Namespace()

    def read(term: Read) -> Code:
        return generator.maybe_empty(f"{namespace.bind(_value)}(fields, {namespace.bind(term)})")

    generator = Generator(namespace, read)
    test: Callable[..., Any] = namespace.evaluate(f"lambda fields, {CLOCK_VARIABLE}: {generator.test(condition)}")
    return test


def _value(fields: dict[str, Any], read: AlertFieldRead) -> Any:
    value = as_type(fields.get(read.name), read.type)
    return temporal.zoned(value) if read.type in MOMENTS and value is not None and not isinstance(value, str) else value
