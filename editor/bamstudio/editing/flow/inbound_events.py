"""This module plans inbound events that are correlated with a key, and the key itself if it is still a placeholder."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bamstudio.analysis.correlation import full_key, instance_search
from bamstudio.analysis.reads import FieldRead
from bamstudio.document.rewriting import NewNode
from bamstudio.document.text import difference, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.field_values import attribute_to_write, set_field
from bamstudio.editing.edits.metric_types import takes_any_type
from bamstudio.editing.edits.structure import add_children, remove_blank_rows
from bamstudio.editing.flow import keys
from bamstudio.editing.flow.comparisons import path_from
from bamstudio.editing.flow.lifecycles import Stage, stages
from bamstudio.editing.flow.naming import thing_named_by, words_of
from bamstudio.editing.flow.new_nodes import NewElement, holding
from bamstudio.editing.identifiers import free_name, id_from, taken_ids
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.events.event import Event
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Address, Element
from bamstudio.model.monitor import Model

_PLACEHOLDER = re.compile(r"(key|new (monitoring )?context)( \d+)?")


class KeyPart(NamedTuple):
    """This is one part of a context's full key, with the field that holds it in each event type that has one."""

    type: Type
    labels: dict[str, str]
    new_name: str = ""
    """This is given if the key is still a placeholder, and is the field after which it is named."""
    rivals: tuple[str, ...] = ()
    """These fields might just as well have been meant."""


def key_parts(
    snapshot: ProjectSnapshot,
    context: Element | None,
    definitions: Sequence[EventDefinition],
    samples: Sequence[Event],
    new_types: Sequence[str],
    known_key: str = "",
) -> list[KeyPart]:
    """Find the fields that hold each part of a context's key. The fields of `new_types` can still take any type."""
    candidates = keys.key_candidates(definitions, samples)

    def part(type_: Type, names: set[str], values: set[str], new_name: str = "") -> KeyPart:
        fitting = {
            name: [field for field in own if name in new_types or type_.accepts(field.type)]
            for name, own in candidates.items()
        }
        found = {name: keys.matching_field(own, names, values) for name, own in fitting.items()}
        return KeyPart(type_, {name: field.label for name, field in found.items() if field}, new_name)

    own_keys, all_keys = (context.keys, full_key(context)) if context else ([], [])
    is_open = not own_keys or (len(own_keys) == 1 and takes_any_type(own_keys[0]))
    parts, used = [], set()
    for key in all_keys[:-1] if is_open and own_keys else all_keys:
        names, values = _known_of(snapshot, key, samples)
        parts.append(part(key.value_type or Type.STRING, names | {loose_name(known_key)}, values))
        used |= names
    if is_open:
        wanted = {loose_name(known_key), *(loose_name(key.id) for key in own_keys)}
        named = (keys.matching_field(own, wanted, set()) for own in candidates.values())
        likely = [field for field in named if field][:1] or keys.likeliest_keys(candidates, used)
        best = next(iter(likely), None)
        # An id that is a number in the samples may have letters later, and text holds both.
        is_fixed = any(best in own for name, own in candidates.items() if name not in new_types)
        type_ = best.type if best and is_fixed else Type.STRING
        guess = part(type_, {best.name}, set(best.values), best.label) if best else KeyPart(type_, {})
        parts.append(guess._replace(rivals=tuple(rival.label for rival in likely[1:4])))
    return parts


def _known_of(snapshot: ProjectSnapshot, key: Element, samples: Sequence[Event]) -> tuple[set[str], set[str]]:
    """Return the names of a key and of the fields already correlated with it, and those fields' sample values."""
    assert snapshot.project
    analysis, names, values = snapshot.project.analysis, {key.id, key.name}, set()
    for event in analysis.correlated_events:
        probe = instance_search(event, analysis).probes.get(key) if event.is_within(key.context) else None
        if isinstance(probe, FieldRead):
            names.add(probe.field.label.replace("/", ""))
            own = (sample for sample in samples if sample.type == event.get(fields.EVENT_TYPE))
            values |= {keys.values_by_label(sample).get(probe.field.label, "") for sample in own}
    return set(map(loose_name, names)), values - {""}


def add_inbound_events(
    snapshot: ProjectSnapshot,
    context: Element | None,
    definitions: Sequence[EventDefinition],
    parts: list[KeyPart],
    samples: Sequence[Event],
    edit: Edit,
) -> Edit:
    """Add the inbound events to `edit`, in a model that is parsed again after each step that the next one builds on."""
    assert snapshot.project
    original = text = snapshot.texts[snapshot.path]

    def applied(step: Edit, address: Address) -> Element:
        nonlocal text
        changes = step.changes.pop(snapshot.path, [])
        edit.merge(step)
        text = splice(text, changes)[0]
        return Model(text, snapshot.path).nearest(address)

    if context is None or not context.keys or parts[-1].new_name:
        step = _real_context(snapshot, context, parts[-1])
        assert step.leads_to
        context = applied(step, step.leads_to.address)
    complete = [own.name for own in definitions if all(own.name in part.labels for part in parts)]
    own_labels = {name: parts[-1].labels[name] for name in complete}
    creating = [event.get(fields.EVENT_TYPE) for event in context.creating_events]
    creators, maps = keys.creating_types(samples, own_labels, creating), defaultdict(list)
    step, taken, nodes = Edit(""), taken_ids(context, kinds.INBOUND), []
    for position, stage in enumerate(stages(definitions, samples), len(context.of_kind(kinds.INBOUND))):
        name = stage.name
        name = free_name(f"{name} event" if id_from(name).casefold() in taken else name, taken)
        taken.add(id_from(name).casefold())
        is_complete = stage.type in complete
        paths = [f"{id_from(name)}/{EXTENDED_DATA}/{part.labels.get(stage.type)}" for part in parts]
        pairs = list(zip(full_key(context), paths, strict=True)) if is_complete else []
        nodes.append(_inbound(context, name, stage, pairs, stage.type in creators))
        for key, path in pairs if stage.type in creators else ():
            maps[key].append(new_map(path))
        edit.added.append(Place(snapshot.path, (*context.address, (kinds.INBOUND.tag, position))))
        if not is_complete and edit.leads_to is None:
            edit.leads_to = edit.added[-1]._replace(field=fields.CORRELATION)
            doubt = f"It is not clear which field of {name} holds the key. Drop that field on the key."
            edit.remark = f"{doubt} {edit.remark}".strip()
    for key in context.keys if maps else ():
        add_children(key, maps[key], step).merge(remove_blank_rows(key))
    if rivals := " or ".join(parts[-1].rivals):
        guess = f"{parts[-1].new_name} is taken as the key. If it is {rivals}, drop that field on the key."
        edit.remark = f"{guess} {edit.remark}".strip()
    edit.leads_to = edit.leads_to or edit.added[0]
    changes = add_children(context, nodes, step).changes[snapshot.path]
    return edit.add(snapshot.path, [difference(original, splice(text, changes)[0])])


def _inbound(context: Element, name: str, stage: Stage, pairs: list[tuple[Element, str]], creates: bool) -> NewNode:
    node = NewNode(kinds.INBOUND.tag, {"id": id_from(name), "displayName": name})
    node.attributes[attribute_to_write(fields.EVENT_TYPE, context.node)] = stage.type
    node.attributes[str(fields.NO_MATCH.attribute)] = "createNewContext" if creates else "ignore"
    if pairs:  # With no correlation, it would be delivered to whichever instance there is.
        node.attributes[str(fields.ONE_MATCH.attribute)] = "deliverEvent"
        terms = (f"{path} = {path_from(context, key)}" for key, path in pairs)
        node.children.append(holding(fields.CORRELATION, " and ".join(terms)))
    if condition := stage.filter_for(id_from(name)):
        node.children.append(holding(fields.FILTER, condition))
    return node


def _real_context(snapshot: ProjectSnapshot, context: Element | None, part: KeyPart) -> Edit:
    """Plan a context and a key that are named after the key field, from placeholders or from nothing."""
    assert snapshot.project
    key_name, thing = words_of(part.new_name or "key"), thing_named_by(part.new_name or "id") or "Case"
    key = NewElement(kinds.METRIC, key_name, values={fields.IS_KEY: "true"}, type=part.type)
    if context is None:
        root, edit = snapshot.project.model.root, Edit("")
        return NewElement(kinds.CONTEXT, thing, [key.node(root, edit)]).add(root, edit)
    edit = Edit("") if context.keys else key.add(context)
    for old in context.keys:
        edit.merge(set_field(old, fields.VALUE_TYPE, part.type))
    for element, name in ((context, thing), *((old, key_name) for old in context.keys)):
        if _PLACEHOLDER.fullmatch(element.name):
            edit.merge(change_field(snapshot, element, fields.NAME, name))
    edit.leads_to = Place.of(context)
    return edit
