"""This module records which values the remains of instances lack, so that no figure is silently too small."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

from sqlalchemy import Connection, delete

from bamstudio.analysis.reads import values_read
from bamstudio.errors import ErrorCode, InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.record import read_record
from bamstudio.service.changes.workable_values import is_derived
from bamstudio.service.options import ServiceOptions
from bamstudio.service.retention.uses import Use, Uses, all_uses, uses_by_figure, uses_of_gadget
from bamstudio.service.store.schema import NOTES, read_note, write_note

_SERVED = "values of remains"
"""This note pairs the number of a value's entry in the store's record with the most that figures can ask of it."""
_ACCEPTED = "incomplete values"
"""This note has the numbers of the values that figures are known to read although some remains lack them."""


class Losses:
    """The losses say, for each value that some remains lack, how much a figure can still ask of it."""

    def __init__(self, connection: Connection, options: ServiceOptions) -> None:
        """Read the losses of a store that has the record of this model."""
        self._connection, self._options = connection, options
        self._numbers = _numbers(connection, options)
        self._read()

    @cached_property
    def uses(self) -> Uses:
        return all_uses(self._options.project, self._options.gadgets)

    def add(self, served: Uses, removed: Collection[int] = ()) -> None:
        """Note what some remains lack. `removed` has the numbers of members that the model no longer has."""
        connection, numbers = self._connection, self._numbers
        _lower(connection, {numbers[value]: use for value, use in served.items()} | dict.fromkeys(removed, Use.NONE))
        _accept(connection, {numbers[value] for value, use in served.items() if self.uses.get(value, Use.NONE) > use})
        self._read()

    def affect(self, gadget: Gadget) -> bool:
        """Tell whether a gadget reads a value that some remains lack."""
        return bool(self._served and _unmet({"": uses_of_gadget(gadget, self._options.project)}, self._served))

    def _read(self) -> None:
        stored, options = _read(self._connection), self._options
        self._served = {value: stored[number] for value, number in self._numbers.items() if number in stored}
        unmet = _unmet(uses_by_figure(options.project, options.gadgets), self._served) if stored else []
        self.incomplete_figures = list(dict.fromkeys(figure for figure, _ in unmet))


def require_whole_figures(change: ModelChange) -> None:
    """Raise `InputError` if a figure is new in reading a value that dropped or erased instances lack.

    The gadgets of cubes pass, since nothing acts on them and they say so themselves.
    """
    accepted, entry_of = read_note(change.connection, _ACCEPTED, []), change.matching.entry_of
    lacking = {
        value: use
        for value, use in _served_after(change).items()
        if value not in entry_of or entry_of[value].number not in accepted
    }
    gadgets = [gadget if gadget.query else replace(gadget, cube="") for gadget in change.options.gadgets]
    if unmet := lacking and _unmet(uses_by_figure(change.project, gadgets), lacking):
        needs = "; ".join(f"the {figure} reads {value.id}" for figure, value in unmet)
        raise InputError(
            f"Dropped or erased instances no longer have all that the figures need: {needs}. Nothing was changed.",
            code=ErrorCode.VALUES_DROPPED,
        )


def carry_over(change: ModelChange) -> None:
    """Bring the notes up to date with a start. Call this once the store has the new model's record."""
    if change.options.rebuilds:
        change.connection.execute(delete(NOTES).where(NOTES.c.name.in_((_SERVED, _ACCEPTED))))
    elif served := _served_after(change):
        Losses(change.connection, change.options).add(served)


def _unmet(figures: Mapping[str, Uses], served: Uses) -> list[tuple[str, Element]]:
    reads = ((figure, value, use) for figure, uses in figures.items() for value, use in uses.items())
    return [(figure, value) for figure, value, use in reads if use > served.get(value, Use.CONTENT)]


def _served_after(change: ModelChange) -> Uses:
    """Return what the remains serve under the new model, whose new derived metrics lack what their inputs lack."""
    stored, entry_of, project = _read(change.connection), change.matching.entry_of, change.project
    served = {value: stored[entry.number] for value, entry in entry_of.items() if entry.number in stored}
    inputs = {
        metric: values_read(project.analysis.term(metric.of_kind(kinds.MAP)[0], fields.MAP_VALUE))
        for metric in (project.model.of_kind(kinds.METRIC) if served else ())
        if (metric not in entry_of or entry_of[metric].removed) and is_derived(metric, project.causes)
    }
    while spoilt := [metric for metric, read in inputs.items() if not served.keys().isdisjoint(read)]:
        for metric in spoilt:
            served[metric] = Use.NONE
            del inputs[metric]
    return served


def _numbers(connection: Connection, options: ServiceOptions) -> dict[Element, int]:
    record = read_record(connection)
    assert record
    numbers = {
        (context.id, member.id): member.number
        for context in record.model.members
        for member in context.members
        if not (context.removed or member.removed)
    }
    return {
        value: numbers[context.id, value.id]
        for context in options.project.model.of_kind(kinds.CONTEXT)
        for value in context.of_kind(*kinds.VALUES)
    }


def _read(connection: Connection) -> dict[int, Use]:
    return {number: Use(use) for number, use in read_note(connection, _SERVED, [])}


def _lower(connection: Connection, served: Mapping[int, Use]) -> None:
    old = _read(connection)
    if (new := old | {number: min(use, old.get(number, use)) for number, use in served.items()}) != old:
        write_note(connection, _SERVED, [[number, int(use)] for number, use in new.items()])


def _accept(connection: Connection, numbers: set[int]) -> None:
    if numbers:
        write_note(connection, _ACCEPTED, sorted({*numbers, *read_note(connection, _ACCEPTED, [])}))
