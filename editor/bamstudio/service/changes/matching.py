"""This module finds the entry that a store has for each element of a model. It goes by records and never guesses."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.expressions.types import NUMBERS
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.service.changes.record import ROLES, Entry, Role, type_of

NUMBER_TYPES = {type_.with_article for type_ in NUMBERS}
Rename = tuple[str, str]


class Matching:
    """A matching pairs the elements of a model with the entries of the version that a store last ran."""

    def __init__(self, stored: Entry, model: Model, renames: Sequence[Rename], removals: Sequence[str]) -> None:
        """Match the two, following the user's renames and removals. Raises `InputError` if a rename fits nothing."""
        self.stored, self.model = stored, model
        self.version = sha256(ascii(model.text).encode()).hexdigest()[:12]
        self.entry_of: dict[Element, Entry] = {}
        self.element_of: dict[Entry, Element] = {}
        self._renames, self._removals = renames, removals
        self._understood: set[Rename] = set()
        self._match(None, [stored], [model.root])
        self._match(None, stored.members, members_of(model.root))
        for context in model.of_kind(*kinds.CONTEXTS):
            if entry := self.entry_of.get(context):
                self._match(entry, entry.members, members_of(context))
        for old, new in renames:
            if (old, new) not in self._understood:
                raise InputError(f"Cannot rename {quoted(old)} to {quoted(new)}: {self._fault_of(old, new)}")

    def gone(self, holder: Entry) -> list[Entry]:
        """Return the holder's members that the store's last model had and this one lacks."""
        return [member for member in holder.members if not (member.removed or member in self.element_of)]

    def added(self, holder: Element) -> list[Element]:
        """Return the holder's members of which the store knows nothing."""
        return [member for member in members_of(holder) if member not in self.entry_of]

    def renamed(self, holder: Entry, *roles: Role) -> dict[str, str]:
        """Return the new id of each member of these roles that the store's last model had under another."""
        pairs = ((member, self.element_of.get(member)) for member in holder.members if member.role in roles)
        return {entry.id: new.id for entry, new in pairs if new and new.id != entry.id and not entry.removed}

    def is_declared_removed(self, holder: Entry | None, entry: Entry) -> bool:
        return not self._spellings(holder, entry.id).isdisjoint(self._removals)

    def _match(self, holder: Entry | None, entries: list[Entry], elements: list[Element]) -> None:
        entries = sorted(entries, key=lambda entry: bool(entry.removed))
        for rename in self._renames:
            self._follow(rename, holder, entries, elements)
        ids = {element.id for element in elements}
        entries = [entry for entry in entries if entry.id in ids or not self.is_declared_removed(holder, entry)]
        rules: list[Callable[[Entry, Element], bool]] = [
            lambda entry, element: entry.ids_by_version.get(self.version) == element.id,
            _has_had_the_same_renames,
            lambda entry, element: entry.id in element.former_ids and not entry.removed,
            lambda entry, element: entry.id == element.id and not entry.removed,
            lambda entry, element: element.id in entry.former_ids and not entry.removed,
            lambda entry, element: not {entry.id, *entry.former_ids}.isdisjoint([element.id, *element.former_ids]),
        ]
        for rule in rules:
            for element in (element for element in elements if element not in self.entry_of):
                free = (entry for entry in entries if entry not in self.element_of)
                if found := next((entry for entry in free if rule(entry, element) and _fits(entry, element)), None):
                    self.entry_of[element], self.element_of[found] = found, element

    def _follow(self, rename: Rename, holder: Entry | None, entries: list[Entry], elements: list[Element]) -> None:
        """Pair what one of the user's renames names here, unless an earlier start has carried it out."""
        old, new = rename

        def is_named(name: str, *ids: str) -> bool:
            return any(name in self._spellings(holder, id_) for id_ in ids)

        known = [entry for entry in entries if is_named(old, entry.id, *entry.former_ids)]
        known = [entry for entry in known if is_named(new, entry.id, *entry.former_ids)]
        if known:
            self._understood.add(rename)
        if any(is_named(new, entry.id) and not entry.removed for entry in known):
            return
        element = next((element for element in elements if is_named(new, element.id)), None)
        sources = (entry for entry in entries if is_named(old, entry.id) and entry not in self.element_of)
        entry = next((entry for entry in sources if element and entry.role is ROLES[element.kind]), None)
        if element is None or entry is None or element in self.entry_of:
            return
        # Another context may happen to have both ids, before and after. That is a rename only as part of a swap.
        has_both = any(other.id == entry.id for other in elements) and any(other.id == element.id for other in entries)
        if not has_both or any(is_named(other, element.id) for other, _ in self._renames):
            self.entry_of[element], self.element_of[entry] = entry, element
            self._understood.add(rename)

    def _spellings(self, holder: Entry | None, id_: str) -> set[str]:
        """Return the ways in which a user can name a member: alone, or after the old or new id of its context."""
        contexts = (holder.id, self.element_of[holder].id) if holder else ()
        return {id_, *(f"{context}{mark}{id_}" for context in contexts for mark in "/.")}

    def _fault_of(self, old: str, new: str) -> str:
        stored_ids = {entry.id for entry in self.stored.walk()}
        new_ids = {element.id for element in self.model.of_kind(*ROLES)}
        old, new = old.rpartition("/")[2], new.rpartition("/")[2]
        if old not in stored_ids:
            return f"the store has nothing under the id {quoted(old)}.{suggestion(old, stored_ids)}"
        if new not in new_ids:
            return f"the model has nothing with the id {quoted(new)}.{suggestion(new, new_ids)}"
        return "the new id must take the place of the old one, for the same sort of element in the same context."


def members_of(holder: Element) -> list[Element]:
    """Return the elements whose entries are the members of the entry of this model or context."""
    if holder.kind in kinds.CONTEXTS:
        return holder.of_kind(*kinds.VALUES, kinds.TRIGGER, *rule_kinds.RULES, kinds.INBOUND)
    wanted = (*kinds.CONTEXTS, kinds.KPI, kinds.PARAMETER) if holder.kind is kinds.MONITOR else ()
    return [element for element in holder.walk() if element.kind in wanted]


def can_hold(entry: Entry, element: Element) -> bool:
    """Return whether the element's type can read values of the entry's. Decimals must also be whole for an integer."""
    types = {entry.type, type_of(element)}
    return entry.role not in (Role.VALUE, Role.RULE) or len(types) == 1 or types == NUMBER_TYPES


def _fits(entry: Entry, element: Element) -> bool:
    """Return whether the two can be a pair. An id that comes back with another type is a new member.

    So is a rule of another kind, whose predecessor counts as removed.
    """
    if entry.role is not ROLES[element.kind]:
        return False
    return can_hold(entry, element) or not (entry.removed or entry.role is Role.RULE)


def _has_had_the_same_renames(entry: Entry, element: Element) -> bool:
    recorded = element.former_ids
    return bool(recorded) and entry.id == element.id and entry.former_ids[-len(recorded) :] == recorded
