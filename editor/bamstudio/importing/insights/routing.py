"""This module turns initializations and agents' subscriptions into inbound events."""

from collections.abc import Iterator

from bamstudio.document.rewriting import NewNode
from bamstudio.errors import shortened
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, BusinessTypes, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext, inbound_event
from bamstudio.importing.insights.descriptors import PRIORITIES
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.phrases import PhraseTranslator, duration_text, read_duration
from bamstudio.importing.insights.report import ImportReport, NotImportedError, SourceLocation
from bamstudio.importing.insights.solution import AgentDescriptor, EventRoute, Initialization, Solution
from bamstudio.importing.insights.tokens import Cursor, Name, Token, wording
from bamstudio.importing.insights.typed_expressions import Follow, TypedExpression, event_expression, refuse_to_follow
from bamstudio.importing.nodes import description, node
from bamstudio.model import fields

_WORDS_PER_PART = 20


class Routing:
    """This class adds the inbound events that route each business event to its entity's context.

    The engine matches an event's type exactly, so each subtype of a subscribed event gets its own inbound event.
    """

    def __init__(
        self, business_types: BusinessTypes, contexts: dict[BusinessType, EntityContext], report: ImportReport
    ) -> None:
        self.unbound: list[NewNode] = []
        """These are the inbound events of the agents that are related to no entity."""
        self._unbound_ids = Identifiers(report)
        self._business_types = business_types
        self._contexts = contexts
        self._report = report
        self._initialized: set[tuple[BusinessType, BusinessType]] = set()

    def add(self, solution: Solution) -> None:
        before_agents = max((agent.priority for agent in solution.agents), default=0) + 1
        for initialization in solution.initializations:
            with self._report.attempt("The initialization is left out."):
                self._initialize(initialization, before_agents)
        created = {ancestor for entity, _ in self._initialized for ancestor in entity.lineage}
        names: dict[str, AgentDescriptor] = {}
        for agent in solution.agents:
            if (first := names.setdefault(agent.name.key, agent)) is not agent:
                reason = f"An agent {agent.name} is also in {first.name.location.file}. Both are imported."
                self._report.note(agent.name.location, reason)
            with self._report.attempt(f"The subscriptions of {agent.name} are left out."):
                self._add_agent(agent, created)
        self._note_mixed_priorities(solution.agents)

    def _initialize(self, initialization: Initialization, priority: int) -> None:
        route, entity = initialization.route, self._business_types.find(initialization.entity, TypeCategory.ENTITY)
        context, subscribed = self._contexts[entity], self._business_types.find(route.event, TypeCategory.EVENT)
        for event in subscribed.family:
            if (entity, event) in self._initialized:
                self._report.note(
                    route.event.location, f"An earlier statement initializes {entity.name} from {event.name}."
                )
                continue
            name = f"{event.name.text} initializes"
            id_ = context.ids.make(name)
            key = self._key(route, entity, event, id_)
            about = description(
                f"Creates the {entity.name.text} if there is none yet, before any agent gets the event."
            )
            inbound = inbound_event(id_, name, event, about, **_priority(priority))
            context.receive(inbound, key, creates=True, is_delivered=False)
            self._initialized.add((entity, event))
            for action in initialization.actions:
                with self._report.attempt("The action is left out."):
                    self._add_action(action, context, _subjects(event, id_, self._look_up), id_)

    def _add_action(
        self, action: list[Token], context: EntityContext, event: dict[str, TypedExpression], inbound: str
    ) -> None:
        cursor, location = self._cursor(action, action[0].location), action[0].location
        cursor.expect("set")
        own = dict.fromkeys((ancestor.name.key for ancestor in context.entity.lineage), context.expression())
        target = PhraseTranslator(cursor, own, self._business_types.attribute_names).value()
        cursor.expect("to")
        value = PhraseTranslator(cursor, event, self._business_types.attribute_names).whole(target)
        for metric, text in list(assignments(target, value, context, location)):
            context.set(metric, text, inbound)

    def _look_up(self, entity: BusinessType, key: TypedExpression, name: Name) -> TypedExpression | None:
        if len(entity.family) > 1 and name.key in entity.attributes:
            raise NotImportedError(name.location, f"{entity.name} has several kinds, and a look-up reads one context.")
        related = self._contexts[entity].expression(
            lambda metric: f"bs:lookup('{entity.id}', {key.text}, '{metric}')", self._look_up
        )
        return related.attribute(name)

    def _add_agent(self, agent: AgentDescriptor, created: set[BusinessType]) -> None:
        entity = self._business_types.find(agent.entity, TypeCategory.ENTITY) if agent.entity else None
        creates = entity is not None and entity not in created
        if entity and creates:
            reason = f"Nothing initializes {entity.name}, so each event of this agent creates one if there is none."
            self._report.note(agent.name.location, reason)
        for route in agent.routes:
            with self._report.attempt("The subscription is left out."):
                events = self._business_types.find(route.event, TypeCategory.EVENT).family
                if entity is None:
                    self._subscribe_unbound(agent, route, events)
                for kind in entity.family if entity else ():
                    self._subscribe(agent, route, events, self._contexts[kind], creates and kind is entity)

    def _subscribe(
        self,
        agent: AgentDescriptor,
        route: EventRoute,
        events: list[BusinessType],
        context: EntityContext,
        creates: bool,
    ) -> None:
        ids = []
        for event in events:
            id_ = context.ids.make(event.name.text)
            key = self._key(route, context.entity, event, id_)
            context.receive(self._subscription(agent, route, event, id_), key, creates)
            ids.append(id_)
        context.count(f"{events[0].name.text} count", ids)

    def _subscribe_unbound(self, agent: AgentDescriptor, route: EventRoute, events: list[BusinessType]) -> None:
        if route.entity:
            self._report.note(route.entity.location, f"{agent.name} is related to no entity, so 'where' is left out.")
        for event in events:
            self.unbound.append(self._subscription(agent, route, event, self._unbound_ids.make(event.name.text)))

    def _subscription(self, agent: AgentDescriptor, route: EventRoute, event: BusinessType, id_: str) -> NewNode:
        self._report.count(route.event.location)
        sentences, condition = [f"For the agent {agent.name.text}."], None
        if route.condition is not None:
            sentences.append(f"When {shortened(wording(route.condition), 2000)}.")
            condition = "false()"
            with self._report.attempt("The filter is false(), and lets nothing pass until you write it."):
                condition = self._phrase(route.condition, route, event, id_).condition().text
        if route.horizon:
            sentences.append(self._horizon(route.horizon, id_))
        gate = node("filter", expression=condition) if condition else None
        return inbound_event(id_, event.name.text, event, description(*sentences), gate, **_priority(agent.priority))

    def _horizon(self, words: list[Token], inbound: str) -> str:
        cursor, written = self._cursor(words, words[0].location), shortened(wording(words), 100)
        try:
            duration = read_duration(cursor)
            cursor.finish()
        except NotImportedError:
            duration = None
        if duration is None or duration:
            reason = f"The horizon of {written} is only in the description. Past events are read with bs:recent-*."
            self._report.note(words[0].location, reason)
        example = f"bs:recent-count({inbound}, {duration_text(duration) if duration else 'duration'})"
        return f"Its horizon was {written}. To count past events, use {example}."

    def _key(self, route: EventRoute, entity: BusinessType, event: BusinessType, inbound: str) -> str:
        if route.entity is None:
            raise NotImportedError(
                route.event.location, f"No 'where' says which {entity.name.text} gets {route.event}."
            )
        if route.entity.key not in (ancestor.name.key for ancestor in entity.lineage):
            raise NotImportedError(route.entity.location, f"'where' names {route.entity} instead of {entity.name}.")
        key = self._phrase(route.key, route, event, inbound).whole()
        if key.type is Type.INTEGER:
            return f"(if (exists({key.text})) then string({key.text}) else ())"
        if key.type is not Type.STRING:
            raise NotImportedError(route.entity.location, f"An identifier is text, not {key.type.with_article}.")
        return key.operand

    def _phrase(self, words: list[Token], route: EventRoute, event: BusinessType, inbound: str) -> PhraseTranslator:
        subjects = _subjects(event, inbound, refuse_to_follow)
        return PhraseTranslator(
            self._cursor(words, route.event.location), subjects, self._business_types.attribute_names
        )

    def _cursor(self, words: list[Token], location: SourceLocation) -> Cursor:
        self._report.count(location, 1 + len(words) // _WORDS_PER_PART)
        return Cursor(words, location)

    def _note_mixed_priorities(self, agents: list[AgentDescriptor]) -> None:
        locations = [agent.numbered_at for agent in agents if agent.numbered_at]
        scale = ", ".join(f"{word} {number}" for word, number in PRIORITIES.items())
        for location in locations if len(locations) < len(agents) else ():
            self._report.note(location, f"Check this priority against the other agents', which count as {scale}.")


def assignments(
    target: TypedExpression, value: TypedExpression, context: EntityContext, location: SourceLocation
) -> Iterator[tuple[str, str]]:
    """Yield each metric that an assignment sets, with its expression. A concept is copied attribute by attribute."""
    if target.resolved_attribute is None or target.text == context.key:
        raise NotImportedError(location, "Only an attribute of the entity can be set, and not its identifier.")
    if not target.type.accepts(value.type):
        raise NotImportedError(
            location, f"{target.resolved_attribute.name} is {target.type.with_article}, not {value.type.with_article}."
        )
    if target.type is not Type.GROUP:
        yield target.text, value.text
    for child in target.resolved_attribute.children.values():
        if not child.repeats:
            name = Name(child.name.text, location)
            inner_target, inner_value = target.attribute(name), value.attribute(name)
            if not (inner_target and inner_value):
                raise NotImportedError(location, f"The value has no attribute {name}.")
            yield from assignments(inner_target, inner_value, context, location)


def _subjects(event: BusinessType, inbound: str, follow: Follow) -> dict[str, TypedExpression]:
    names = [*(ancestor.name.key for ancestor in event.lineage), "event"]
    return dict.fromkeys(names, event_expression(event, inbound, follow))


def _priority(number: int) -> dict[str, str]:
    assert fields.PRIORITY.attribute
    return {fields.PRIORITY.attribute: str(number)}
