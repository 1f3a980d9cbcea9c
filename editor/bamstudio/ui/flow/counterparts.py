"""This module carries what the user chose on one drawing of the model over to a later state of that model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.quick_fix import EditPlanner, QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, quoted
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

Offer = TypeVar("Offer", Addition, QuickFix)


def counterparts(drawn: ProjectSnapshot, later: ProjectSnapshot, elements: Sequence[Element]) -> list[Element | None]:
    """Return what each element of the drawn snapshot has become in a later one, or None for one that is gone."""
    found = {element: later.element(Place.of(element)) for element in elements}
    if displaced := [element for element, there in found.items() if there is None or there.path != element.path]:
        old, new = _by_path(drawn), _by_path(later)
        for element in displaced:
            there = found[element]
            is_renamed = there is not None and (there.kind, there.path) not in old
            found[element] = new.get((element.kind, element.path)) or (there if is_renamed else None)
    return [found[element] for element in elements]


def planner(drawn: ProjectSnapshot, plan: Callable[..., Edit], *elements: Element) -> EditPlanner:
    """Return a planner that calls `plan` with the snapshot that it gets, and with the elements as they are there."""
    return lambda later: plan(later, *_required(drawn, later, elements))


def offers(drawn: ProjectSnapshot, listing: Callable[..., Sequence[Offer]], *elements: Element) -> list[Offer]:
    """Return what `listing` offers for these elements of the drawing. Each offer also plans on a later snapshot."""
    listed = listing(drawn, *elements)

    def plan(position: int, later: ProjectSnapshot) -> Edit:
        label = listed[position].label
        again = listed if later is drawn else listing(later, *_required(drawn, later, elements))
        same = [offer for offer in again if offer.label == label]
        if not same and len(again) == len(listed):  # A renaming changes the wording, and nothing else.
            same = [again[position]]
        if not same:
            raise InputError(f"{quoted(label)} is no longer possible, after the changes before it.")
        return same[0].plan(later)

    return [offer._replace(plan=partial(plan, position)) for position, offer in enumerate(listed)]


def _required(drawn: ProjectSnapshot, later: ProjectSnapshot, elements: Sequence[Element]) -> list[Element]:
    found = counterparts(drawn, later, elements)
    if None in found:
        raise InputError(f"{elements[found.index(None)].name} is no longer there.")
    return list(filter(None, found))


def _by_path(snapshot: ProjectSnapshot) -> dict[tuple[Kind, str], Element]:
    elements = snapshot.project.model.elements if snapshot.project else []
    return {(element.kind, element.path): element for element in reversed(elements)}
