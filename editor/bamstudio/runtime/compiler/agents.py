"""This module generates the code that runs an agent."""

from bamstudio.analysis.agents import events_emitted_by, inputs_of
from bamstudio.analysis.plans import plan_for
from bamstudio.analysis.reads import ValueRead
from bamstudio.expressions.terms import Junction
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.agents.invocation import EventLayout, PythonAgent
from bamstudio.runtime.compiler.cascades import CascadeWriter, firing_name
from bamstudio.runtime.compiler.frames import Frame, cause_number
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.trace import StepKind


class AgentWriter:
    """This class writes the function that runs one agent and applies its effects.

    Unlike after a trigger's firing, what follows depends on which metrics the agent has set.
    """

    def __init__(self, linkage: Linkage, frame: Frame, agent: Element) -> None:
        self._linkage, self._frame, self._source, self._agent = linkage, frame, frame.source, agent
        self._cascade = CascadeWriter(linkage, frame)
        self._plan = plan_for(agent, linkage.causes)

    def write(self) -> None:
        source, cascade, plan = self._source, self._cascade, self._plan
        with source.block(f"def {firing_name(self._agent)}(instance, origin, cause, fields, at, now, occurrence)"):
            source.add("values = instance.values")
            if self._agent.kind is kinds.SCORING_AGENT:
                self._write_scoring()
            else:
                self._write_python()
            for metric in plan.set_directly:
                slot, new = self._frame.slot_of(metric), f"written[{source.bind(metric)}]"
                cascade.guards.note(metric, is_set := f"{source.bind(metric)} in written")
                cascade.passages.add(self._agent, metric, is_set)
                cascade.passages.add(None, metric, is_set)
                with source.block(f"if {is_set}"):
                    source.add(f"{slot} = {self._frame.observed(new, StepKind.WRITE, metric, old=slot)}")
            cascade.passages.add(None, self._agent)
            cascade.write_effects(plan)
            self._write_emissions()
            cascade.write_followers(plan)

    def _write_scoring(self) -> None:
        bind, [metric] = self._source.bind, self._plan.set_directly
        inputs = tuple(ValueRead(value.value_type, value) for value in inputs_of(self._agent) if value.value_type)
        scorer = self._linkage.population.resources.scorers[self._agent]
        score = f"{bind(scorer.score)}({', '.join(map(self._frame.generator.value, inputs))})"
        all_inputs = Junction(Type.BOOLEAN, "and", inputs)
        self._frame.write_occurrence_step(self._agent, f"written = {{{bind(metric)}: {score}}}", all_inputs)

    def _write_python(self) -> None:
        linkage = self._linkage
        layouts = {cause_number(event): self._layout(event) for event in linkage.analysis.inbound_events}
        agent = PythonAgent(self._agent, linkage.analysis, linkage.population, linkage.read_kpi, layouts)
        run = f"{self._source.bind(agent.run)}(instance, cause, fields, at, now)"
        self._frame.write_occurrence_step(self._agent, f"written, emitted = {run}")

    def _layout(self, event: Element) -> EventLayout:
        declared = self._linkage.analysis.shapes[event].declared_fields()
        positions = {field.label: self._frame.tuples[event].position(field) for field in declared}
        return EventLayout(event.get(fields.EVENT_TYPE) or event.id, positions)

    def _write_emissions(self) -> None:
        if outbound := events_emitted_by(self._agent):
            with self._source.block("for event in emitted"):
                for outbound_event in outbound:
                    with self._source.block(f"if event.file == {self._source.bind(outbound_event.path)}"):
                        self._cascade.passages.add(self._agent, outbound_event)
                        self._cascade.write_emitting(outbound_event)
