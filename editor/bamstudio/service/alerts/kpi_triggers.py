"""This module finds the alerts that say that a KPI is beyond a limit, and the triggers that know when it is back."""

from collections import defaultdict
from typing import NamedTuple

from bamstudio.analysis.reads import inbound_events_read, values_read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance


class KpiTrigger(NamedTuple):
    """This is a trigger on KPIs that is not repeatable, and so remembers whether its last test was true."""

    instance: Instance
    slot: int

    @property
    def holds(self) -> bool:
        return bool(self.instance.values[self.slot])


def kpi_triggers(engine: Engine) -> dict[tuple[str | None, str | None], KpiTrigger]:
    """Return the triggers by their context's id and their alert's type. A type with several causes is left out."""
    analysis, found = engine.project.analysis, dict[tuple[str | None, str | None], KpiTrigger]()
    for instance in engine.population.implicit.values():
        context, causes = instance.context, defaultdict[str, set[Element | None]](set)
        for outbound in context.element.of_kind(kinds.OUTBOUND):
            emissions = outbound.of_kind(kinds.EMISSION)
            causes[emitted_type(outbound)].update(analysis.target(own, fields.EMIT_TRIGGER) for own in emissions)
        for trigger in context.element.of_kind(kinds.TRIGGER):
            condition = analysis.term(trigger, fields.CONDITION)
            reads_kpi = any(value.kind is kinds.KPI for value in values_read(condition))
            if reads_kpi and not (trigger.flag(fields.IS_REPEATABLE) or inbound_events_read(condition)):
                types = (type_name for type_name, own in causes.items() if own == {trigger})
                found |= {(context.id, name): KpiTrigger(instance, context.slots[trigger]) for name in types}
    return found
