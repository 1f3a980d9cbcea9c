"""This module tests instances against the condition of a share."""

from datetime import datetime

from bamstudio.analysis.reads import values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.terms import Clock, Term
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.running_stopwatches import tests_in
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population


class ShareCondition:
    """A share condition is compiled for one context, and knows what its result depends on."""

    def __init__(self, term: Term, population: Population, context: Element) -> None:
        self._evaluate = compiled(term, population, context)
        self.tests = list(tests_in(term))
        self.values_of_others = [
            read for read in values_read(term) if read.context is not context and not read.flag(fields.IS_KEY)
        ]
        """These are the values of other instances that the condition reads, and that can change."""
        self.reads_clock = any(isinstance(part, Clock) for part in term.walk())
        self.is_volatile = self.reads_clock or bool(self.values_of_others)

    def holds(self, instance: Instance, now: datetime) -> bool | None:
        """Return whether the instance meets the condition, or None if that cannot be worked out."""
        try:
            return bool(self._evaluate(instance, instance.values, now, now))
        except EVALUATION_ERRORS:
            return None
