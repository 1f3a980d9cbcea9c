"""Turns initializations and subscriptions into inbound events."""

from collections.abc import Iterator

from bamstudio.document.rewriting import NewNode
from bamstudio.errors import shortened
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, BusinessTypes, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext, inbound_event
from bamstudio.importing.insights.descriptors import PRIORITIES
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.phrases import Phrase, length_text, read_length
from bamstudio.importing.insights.report import ImportReport, NotCarriedError, SourceLocation
from bamstudio.importing.insights.solution import AgentDescriptor, EventRoute, Initialization, Solution
from bamstudio.importing.insights.terms import Follow, TypedExpression, event_term, refuse_to_follow
from bamstudio.importing.insights.tokens import Cursor, Name, Token, wording
from bamstudio.importing.nodes import description, node
from bamstudio.model import fields

_WORDS_PER_PART = 20


class Routing:
    """The engine matches an event's type exactly, so each kind of a subscribed event gets its own inbound event."""

    def __init__(
        self, shapes: BusinessTypes, contexts: dict[BusinessType, EntityContext], ledger: ImportReport
    ) -> None:
        self.unbound: list[NewNode] = []
        self._unbound_ids = Identifiers(ledger)
        self._shapes = shapes
        self._contexts = contexts
        self._ledger = ledger
        self._initialized: set[tuple[BusinessType, BusinessType]] = set()

    def add(self, solution: Solution) -> None:
        before_agents = max((agent.priority for agent in solution.agents), default=0) + 1
        for initialization in solution.initializations:
            with self._ledger.attempt("The initialization is left out."):
                self._initialize(initialization, before_agents)
        created = {ancestor for entity, _ in self._initialized for ancestor in entity.lineage}
        names: dict[str, AgentDescriptor] = {}
        for agent in solution.agents:
            if (first := names.setdefault(agent.name.key, agent)) is not agent:
                reason = f"An agent {agent.name} is also in {first.name.place.file}. Both are imported."
                self._ledger.note(agent.name.place, reason)
            with self._ledger.attempt(f"The subscriptions of {agent.name} are left out."):
                self._add_agent(agent, created)
        self._note_mixed_priorities(solution.agents)

    def _initialize(self, initialization: Initialization, priority: int) -> None:
        route, entity = initialization.route, self._shapes.find(initialization.entity, TypeCategory.ENTITY)
        context, subscribed = self._contexts[entity], self._shapes.find(route.event, TypeCategory.EVENT)
        for event in subscribed.family:
            if (entity, event) in self._initialized:
                self._ledger.note(
                    route.event.place, f"An earlier statement initializes {entity.name} from {event.name}."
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
                with self._ledger.attempt("The action is left out."):
                    self._act(action, context, _subjects(event, id_, self._look_up), id_)

    def _act(
        self, action: list[Token], context: EntityContext, event: dict[str, TypedExpression], inbound: str
    ) -> None:
        cursor, place = self._cursor(action, action[0].place), action[0].place
        cursor.expect("set")
        own = dict.fromkeys((each.name.key for each in context.entity.lineage), context.term())
        target = Phrase(cursor, own, self._shapes.attribute_names).value()
        cursor.expect("to")
        value = Phrase(cursor, event, self._shapes.attribute_names).whole(target)
        for metric, text in list(assignments(target, value, context, place)):
            context.set(metric, text, inbound)

    def _look_up(self, entity: BusinessType, key: TypedExpression, name: Name) -> TypedExpression | None:
        if len(entity.family) > 1 and name.key in entity.slots:
            raise NotCarriedError(name.place, f"{entity.name} has several kinds, and a look-up reads one context.")
        related = self._contexts[entity].term(
            lambda metric: f"bs:lookup('{entity.id}', {key.text}, '{metric}')", self._look_up
        )
        return related.attribute(name)

    def _add_agent(self, agent: AgentDescriptor, created: set[BusinessType]) -> None:
        entity = self._shapes.find(agent.entity, TypeCategory.ENTITY) if agent.entity else None
        creates = entity is not None and entity not in created
        if entity and creates:
            reason = f"Nothing initializes {entity.name}, so each event of this agent creates one if there is none."
            self._ledger.note(agent.name.place, reason)
        for route in agent.routes:
            with self._ledger.attempt("The subscription is left out."):
                events = self._shapes.find(route.event, TypeCategory.EVENT).family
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
            self._ledger.note(route.entity.place, f"{agent.name} is related to no entity, so 'where' is left out.")
        for event in events:
            self.unbound.append(self._subscription(agent, route, event, self._unbound_ids.make(event.name.text)))

    def _subscription(self, agent: AgentDescriptor, route: EventRoute, event: BusinessType, id_: str) -> NewNode:
        self._ledger.count(route.event.place)
        sentences, condition = [f"For the agent {agent.name.text}."], None
        if route.condition is not None:
            sentences.append(f"When {shortened(wording(route.condition), 2000)}.")
            condition = "false()"
            with self._ledger.attempt("The filter is false(), and lets nothing pass until you write it."):
                condition = self._phrase(route.condition, route, event, id_).condition().text
        if route.horizon:
            sentences.append(self._horizon(route.horizon, id_))
        gate = node("filter", expression=condition) if condition else None
        return inbound_event(id_, event.name.text, event, description(*sentences), gate, **_priority(agent.priority))

    def _horizon(self, words: list[Token], inbound: str) -> str:
        cursor, written = self._cursor(words, words[0].place), shortened(wording(words), 100)
        try:
            length = read_length(cursor)
            cursor.finish()
        except NotCarriedError:
            length = None
        if length is None or length:
            reason = f"The horizon of {written} is only in the description. Past events are read with bs:recent-*."
            self._ledger.note(words[0].place, reason)
        example = f"bs:recent-count({inbound}, {length_text(length) if length else 'length'})"
        return f"Its horizon was {written}. To count past events, use {example}."

    def _key(self, route: EventRoute, entity: BusinessType, event: BusinessType, inbound: str) -> str:
        if route.entity is None:
            raise NotCarriedError(route.event.place, f"No 'where' says which {entity.name.text} gets {route.event}.")
        if route.entity.key not in (each.name.key for each in entity.lineage):
            raise NotCarriedError(route.entity.place, f"'where' names {route.entity} instead of {entity.name}.")
        key = self._phrase(route.key, route, event, inbound).whole()
        if key.type is Type.INTEGER:
            return f"(if (exists({key.text})) then string({key.text}) else ())"
        if key.type is not Type.STRING:
            raise NotCarriedError(route.entity.place, f"An identifier is text, not {key.type.with_article}.")
        return key.operand

    def _phrase(self, words: list[Token], route: EventRoute, event: BusinessType, inbound: str) -> Phrase:
        subjects = _subjects(event, inbound, refuse_to_follow)
        return Phrase(self._cursor(words, route.event.place), subjects, self._shapes.attribute_names)

    def _cursor(self, words: list[Token], place: SourceLocation) -> Cursor:
        self._ledger.count(place, 1 + len(words) // _WORDS_PER_PART)
        return Cursor(words, place)

    def _note_mixed_priorities(self, agents: list[AgentDescriptor]) -> None:
        places = [agent.numbered_at for agent in agents if agent.numbered_at]
        scale = ", ".join(f"{word} {number}" for word, number in PRIORITIES.items())
        for place in places if len(places) < len(agents) else ():
            self._ledger.note(place, f"Check this priority against the other agents', which count as {scale}.")


def assignments(
    target: TypedExpression, value: TypedExpression, context: EntityContext, place: SourceLocation
) -> Iterator[tuple[str, str]]:
    """Each metric with its expression. A concept is copied attribute by attribute."""
    if target.slot is None or target.text == context.key:
        raise NotCarriedError(place, "Only an attribute of the entity can be set, and not its identifier.")
    if not target.type.accepts(value.type):
        raise NotCarriedError(
            place, f"{target.slot.name} is {target.type.with_article}, not {value.type.with_article}."
        )
    if target.type is not Type.GROUP:
        yield target.text, value.text
    for child in target.slot.children.values():
        if not child.repeats:
            name = Name(child.name.text, place)
            inner_target, inner_value = target.attribute(name), value.attribute(name)
            if not (inner_target and inner_value):
                raise NotCarriedError(place, f"The value has no attribute {name}.")
            yield from assignments(inner_target, inner_value, context, place)


def _subjects(event: BusinessType, inbound: str, follow: Follow) -> dict[str, TypedExpression]:
    names = [*(each.name.key for each in event.lineage), "event"]
    return dict.fromkeys(names, event_term(event, inbound, follow))


def _priority(number: int) -> dict[str, str]:
    assert fields.PRIORITY.attribute
    return {fields.PRIORITY.attribute: str(number)}
