"""These helpers list every edit that the canvas offers on a model, and judge what one leaves behind."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import NamedTuple

from bamstudio.editing.flow import edges, selections
from bamstudio.editing.flow.additions import additions_after
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.flow.ports import additions_from_field, field_uses, fields_of
from bamstudio.model import kinds
from bamstudio.validation.validator import rule_name

LACKS = {
    "missing_field",
    "rule_without_role",
    "stopwatch_without_start",
    "outbound_without_map",
    "key_gets_no_value",
    "key_without_map",
}
"""These errors say that an element lacks a link or a text."""


class Offer(NamedTuple):
    gesture: str
    label: str
    plan: Callable
    sort: tuple
    """Offers of one sort are the same gesture on the same kinds of node, and begin with the same word."""
    loosened: tuple = ()
    """These nodes lose a link, and so may lack something afterwards."""


def offers(snapshot):
    graph = snapshot.project.flow.graph
    nodes = list(graph)

    def each(gesture, about, choices, *loosened):
        for choice in choices:
            sort = gesture, *(node.kind for node in about), choice.label.split()[0]
            yield Offer(gesture, f"{gesture} {about}: {choice.label}", choice.plan, sort, loosened)

    def one(gesture, about, plan, *loosened):
        return Offer(gesture, f"{gesture} {about}", plan, (gesture, *about), loosened)

    for node in nodes:
        yield from each("append", [node], additions_after(snapshot, node))
        yield one("delete", [node], partial(selections.delete_nodes, nodes=[node]), node)
        if node.kind not in (kinds.CUBE, kinds.VISUALIZATION):
            yield one("duplicate", [node], partial(selections.duplicate_nodes, nodes=[node]))
        for field in fields_of(snapshot, node):
            yield from each("field", [node], additions_from_field(snapshot, node, field.name))
            for target in nodes:
                yield from each("use", (node, target), field_uses(snapshot, node, field.name, target))
    for ends in permutations(nodes, 2):
        yield from each("link", ends, link_choices(snapshot, *ends))
    for source, target in graph.edges:
        ends = source, target
        yield one("unlink", ends, partial(edges.delete_edge, source=source, target=target), *ends)
        yield from each("meaning", ends, edges.meaning_choices(snapshot, *ends), target)
        for node in nodes:
            for moved in ((node, target), (source, node)):
                yield from each("move", (*ends, *moved), edges.move_choices(snapshot, *ends, *moved), *ends)


def _identity(problem):
    return problem.finding and problem.finding.element.owner.address, problem.code


def unexcused_errors(offer, edit, before, after):
    """Return the errors that an edit has added, but for those at its blank and those that say a link is lacking."""
    blank = after.element(edit.leads_to) if edit.leads_to and edit.leads_to.field else None
    loosened = {node.owner.address for node in offer.loosened}
    if offer.gesture == "delete":  # Whatever named the node, or relied on it for its key, is marked.
        [node] = offer.loosened
        users = {mention.element.owner.path for mention in before.project.mentions.from_outside(node)}
        users |= {other.path for other in before.project.flow.graph.succ[node]}
        users |= {other.path for other in node.parent.walk() if other.kind is kinds.INBOUND or other is node.parent}
    old = Counter(map(_identity, before.errors))
    found = []
    for problem in after.errors:
        element = problem.finding.element if problem.finding else None
        old[_identity(problem)] -= 1
        if old[_identity(problem)] >= 0:
            continue
        if element and offer.gesture == "delete":
            is_excused = element.owner.path in users
        elif element and offer.gesture == "duplicate":  # Only the user can say what is to tell these from the original.
            is_copy = element.owner.address == edit.leads_to.address
            is_excused = is_copy and (element.context is None or element.owner.kind is kinds.OUTBOUND)
        elif element:
            is_lack = rule_name(problem.code) in LACKS and element.owner.address in loosened
            is_excused = is_lack or (blank is not None and blank.is_within(element))
        if not (element and is_excused):
            found.append(f"{rule_name(problem.code)}: {problem.message}")
    return found
