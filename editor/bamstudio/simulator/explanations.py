"""This module answers "why?" about a value, a rule, a step, an alert or a trigger, and evaluates the scratch pad."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bamstudio.analysis.reads import ValueRead, source_of, values_read
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue, document_order
from bamstudio.model.metamodel import FieldKind
from bamstudio.runtime.deadlines import Deadline
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.sentences.elements import summary
from bamstudio.sentences.timers import schedule_text
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import Question, Scratch, TraceLine, WhyAlert, WhyNotFired, WhyRule, WhyStep, WhyValue
from bamstudio.simulator.stories.event_story import EventStory
from bamstudio.simulator.stories.timed_story import TimedStory
from bamstudio.simulator.trace_text import moment_line, operands_of, read_name, shown, step_line

_MOMENTS_SEARCHED_FOR_A_TEST = 4


class Explainer:
    """An explainer answers a question about a run with lines of text, for which it traces past moments again."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._timeline = run.timeline
        self._zone = run.project.model.zone
        self._working_times = run.project.analysis.working_times

    def answer(self, question: Question) -> list[TraceLine]:
        timeline = self._timeline
        if isinstance(question, WhyStep):
            return list(self._step(*question)) if question.moment < len(timeline.moments) else []
        if isinstance(question, WhyAlert):
            return list(self._alert(question.number)) if question.number < len(timeline.alerts) else []
        instance = self._run.engine.population.numbered(question.instance)
        if instance is None:
            return [TraceLine("That instance does not exist at this point of the timeline.")]
        if isinstance(question, Scratch):
            return list(self._scratch(instance, question.expression))
        _, id_, *_ = question
        element = instance.context.element.by_id.get(id_)
        if element is None:
            return []
        if isinstance(question, WhyValue) and isinstance(element, RuleValue):
            question = WhyRule(instance.number, element.rule.id, moment=question.before and question.before[0])
        if isinstance(question, WhyRule):
            is_rule = element.owner.kind in rule_kinds.RULES  # An edit may have given its id to something else.
            return list(self._story(instance, element.owner, question)) if is_rule else []
        return list(
            self._trigger(instance, element)
            if isinstance(question, WhyNotFired)
            else self._value(instance, element, question)
        )

    def instance_of(self, question: Question) -> Instance | None:
        """Return the instance that a question is about, if it exists at this point of the timeline."""
        if isinstance(question, WhyAlert):
            emission = self._emission(question.number) if question.number < len(self._timeline.alerts) else None
            step = self._timeline.trace(emission.moment)[emission.step] if emission else None
            number = step.instance.number if step and step.instance and step.instance.key else None
        else:
            number = None if isinstance(question, WhyStep) else question.instance
        return None if number is None else self._run.engine.population.numbered(number)

    def _value(self, instance: Instance, member: Element, question: WhyValue) -> Iterator[TraceLine]:
        timeline, slots = self._timeline, instance.context.slots_of(member)
        moment, step = question.before or (timeline.position, 0)
        if step and (found := self._last_write(moment, instance, member, step)) is not None:
            yield from self._step(moment, found)
            return
        for earlier, before in timeline.history.changes(instance, moment):
            after = timeline.history.after(instance, earlier, timeline.position)
            has_changed = before is None or before[slots] != after[slots]
            if has_changed and (found := self._last_write(earlier, instance, member)) is not None:
                yield from self._step(earlier, found)
                return
        yield TraceLine(f"Nothing has changed {member.name} of {instance.label} yet", "", member.address)
        yield TraceLine(summary(member, self._run.project.causes), "", member.address)

    def _last_write(self, moment: int, instance: Instance, member: Element, before: int | None = None) -> int | None:
        def writes_member(step: TraceStep) -> bool:
            holder = (
                step.holder_of(member)
                if step.site.kind is StepKind.WRITE and step.site.element.owner is member
                else None
            )
            return holder is not None and holder.number == instance.number and not (step.is_undone and before is None)

        steps = self._timeline.trace(moment)[:before]
        return next((at for at in reversed(range(len(steps))) if writes_member(steps[at])), None)

    def _story(self, instance: Instance, rule: Element, question: WhyRule) -> Iterator[TraceLine]:
        story = TimedStory if rule.kind in rule_kinds.TIMED_RULES else EventStory
        return story(self._run, instance, rule).lines(question)

    def _alert(self, number: int) -> Iterator[TraceLine]:
        if (emission := self._emission(number)) is None:
            return
        element = self._timeline.trace(emission.moment)[emission.step].site.element
        if element.kind in rule_kinds.RULES and (instance := self.instance_of(WhyAlert(number))):
            yield from self._story(instance, element, WhyRule(instance.number, element.id, moment=emission.moment))
        else:
            yield from self._step(*emission)

    def _emission(self, number: int) -> WhyStep | None:
        """Return the step that emitted the alert with this number."""
        alerts = self._timeline.alerts
        moment, first = alerts[number][0], number
        while first and alerts[first - 1][0] == moment:
            first -= 1
        steps = enumerate(self._timeline.trace(moment))
        emissions = (
            at for at, step in steps if step.site.kind is StepKind.EMISSION and step.new and not step.is_undone
        )
        return next((WhyStep(moment, at) for at in islice(emissions, number - first, None)), None)

    def _step(self, moment: int, position: int) -> Iterator[TraceLine]:
        """Yield the lines of a step with its operands, then of what led to it, and so on back to the event."""
        steps = self._timeline.trace(moment)
        step = steps[position] if position < len(steps) else None
        while step:
            _, element, field, _ = step.site
            holder = element.owner if field is fields.FILTER else element
            expression = holder.value(field) if field and field.kind is FieldKind.EXPRESSION else None
            yield TraceLine(
                step_line(step, self._working_times).text, expression.unwrapped if expression else "", element.address
            )
            for read, value in operands_of(step, self._working_times):
                member = read.element if isinstance(read, ValueRead) else None
                owner = step.holder_of(member) if member else None
                question = WhyValue(owner.number, member.id, (moment, steps.index(step))) if member and owner else None
                yield TraceLine(
                    f"{read_name(read)} = {shown(value, self._zone)}", "", source_of(read).address, 1, question=question
                )
            if step.site.kind is StepKind.TEST and step.cause is None and step.instance:
                for deadline in self._run.engine.deadlines.of(element):
                    yield TraceLine(f"It is tested {schedule_text(deadline.element)}", "", deadline.element.address, 1)
                    yield from _questions_about(step.instance, deadline, moment)
            if step.site.kind is StepKind.RULE and step.instance:
                story = WhyRule(step.instance.number, element.id, moment=moment)
                yield TraceLine(f"The story of {element.name}", "", element.address, 1, question=story)
            step = step.cause
        yield moment_line(self._timeline.moments[moment], moment, self._zone)

    def _trigger(self, instance: Instance, trigger: Element) -> Iterator[TraceLine]:
        timeline, slot = self._timeline, instance.context.slots.get(trigger)
        if not instance.is_active:
            yield TraceLine(f"{instance.label} has ended, so its triggers are no longer tested")
        if slot is not None and instance.values[slot]:
            until = "until its condition has been false" if trigger.get(fields.CONDITION) else "for this instance"
            yield TraceLine(
                f"{trigger.name} has fired, and is not repeatable", f"It cannot fire again {until}.", trigger.address
            )
        if condition := trigger.get(fields.CONDITION):
            with suppress(ExpressionError):
                inspection = self._inspection(instance, condition)
                verdict = "true" if inspection.value(instance, self._run.clock) else "false"
                yield TraceLine(f"Its condition is {verdict} now", " ".join(condition.split()), trigger.address)
                yield from self._operands(instance, values_read(inspection.term))
        if due := self._run.engine.next_test(instance, trigger):
            yield TraceLine(f"Its timer next tests it at {shown(due, self._zone)}", "", trigger.address)
        for deadline in self._run.engine.deadlines.of(trigger) if instance.is_active else ():
            yield from self._deadline(instance, deadline)
        for moment, _ in islice(timeline.history.changes(instance, timeline.position), _MOMENTS_SEARCHED_FOR_A_TEST):
            for at, step in reversed(list(enumerate(timeline.trace(moment)))):
                if (
                    step.site[:2] == (StepKind.TEST, trigger)
                    and step.instance
                    and step.instance.number == instance.number
                ):
                    when = shown(timeline.moments[moment].clock, self._zone)
                    line = step_line(step, self._working_times)
                    yield line._replace(text=f"At {when}, {line.text}", depth=0, question=WhyStep(moment, at))
                    return
        yield TraceLine(
            "The latest events of this instance did not test it",
            summary(trigger, self._run.project.causes),
            trigger.address,
        )

    def _deadline(self, instance: Instance, deadline: Deadline) -> Iterator[TraceLine]:
        element, due = deadline.element, instance.values[deadline.due]
        tense = "is" if deadline.pending_time(instance) else "was"
        text = f"Its deadline {tense} {shown(due, self._zone)}" if due else "It has no deadline now"
        rule = (
            schedule_text(element)
            if element.kind is kinds.AFTER_DURATION
            else " ".join(element.get(deadline.field).split())
        )
        yield TraceLine(text, rule, element.address)
        yield from self._operands(instance, sorted(deadline.inputs, key=document_order))

    def _scratch(self, instance: Instance, expression: str) -> Iterator[TraceLine]:
        try:
            inspection = self._inspection(instance, expression)
            value = self._working_times.marked(inspection.term, inspection.value(instance, self._run.clock))
        except ExpressionError as error:
            yield TraceLine(error.message)
            return
        yield TraceLine(f"= {shown(value, self._zone)}", f"{inspection.term.type} {lexical.to_output(value)}")
        yield from self._operands(instance, values_read(inspection.term))

    def _operands(self, instance: Instance, members: list[Element]) -> Iterator[TraceLine]:
        for member in members:
            if member.kind is kinds.KPI:
                value = self._run.engine.kpis.read_all(self._run.clock, [member])[member.id]
                text = f"{member.name} = {shown(self._working_times.marked(member, value), self._zone)}"
                yield TraceLine(text, "", member.address, 1)
            elif holder := instance.holder_of(member):
                text = f"{member.name} = {shown(holder.shown(member, self._run.clock), self._zone)}"
                yield TraceLine(text, "", member.address, 1, question=WhyValue(holder.number, member.id))

    def _inspection(self, instance: Instance, expression: str) -> Inspection:
        return Inspection(self._run.engine, instance.context.element, expression)


def _questions_about(instance: Instance, deadline: Deadline, moment: int) -> Iterator[TraceLine]:
    for member in sorted(deadline.inputs, key=document_order):
        if holder := instance.holder_of(member):
            yield TraceLine(
                f"What set {member.name}",
                "",
                member.address,
                1,
                question=WhyValue(holder.number, member.id, (moment, 0)),
            )
