"""This module compares a model with the record of a store, and makes the record that follows the change."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.digest import digest_of
from bamstudio.service.changes.definitions import Definitions
from bamstudio.service.changes.matching import Matching, members_of
from bamstudio.service.changes.record import ROLES, Entry, Record, Role, read_progress, read_record, type_of
from bamstudio.service.changes.workable_values import is_derived, runs_on_a_timer
from bamstudio.service.options import ServiceOptions
from bamstudio.service.store.reporting_tables import Renames
from bamstudio.service.store.schema import INSTANCES

_VERSIONS_REMEMBERED = 20


@dataclass(frozen=True)
class Size:
    """This is the number of a context's stored instances."""

    all: int = 0
    active: int = 0


class ModelChange:
    """A model change is the difference between a service's model and the one that its store last ran, if any."""

    def __init__(self, connection: Connection, options: ServiceOptions, is_for_later: bool = False) -> None:
        """Compare the two. If the change `is_for_later`, any context that stays may have instances by then."""
        self._is_for_later = is_for_later
        self.connection, self.options, self.project = connection, options, options.project
        self.stored = stored = read_record(connection)
        self.progress = read_progress(connection)
        self.digest = digest_of(self.project)
        model, root = self.project.model, stored.model if stored else Entry(0, Role.MODEL, "")
        root = replace(root, id=root.id or model.root.id)
        self.matching = Matching(root, model, options.renames if stored else (), options.removals)
        self.contexts = [entry for entry in root.members if entry.role in (Role.CONTEXT, Role.KPI_CONTEXT)]
        self._numbers = count(max(entry.number for entry in root.walk()) + 1)

    @cached_property
    def is_same_model(self) -> bool:
        """Return whether the store last ran this very model, with these parameters and no further renames."""
        pairs = self.matching.entry_of.items()
        is_in_step = all(entry.id == element.id and not entry.removed for element, entry in pairs)
        return self.stored is None or (self.stored.digest == self.digest and is_in_step)

    @property
    def is_from_version_2(self) -> bool:
        """Return whether the record is that of a store of version 2, which has no parameters and no kept values."""
        return self.stored is not None and not self.stored.model.id

    def size_of(self, context: Entry) -> Size:
        """Return how many instances the context has. A KPI context has one as soon as the clock has started."""
        if context.role is Role.KPI_CONTEXT:
            return Size(1, 1) if self.progress.clock else Size()
        return Size() if context.removed else self._sizes.get(context.id, Size())

    def filled_contexts(self) -> Iterator[tuple[Entry, Element]]:
        """Yield the entry and the element of each context that stays and has instances."""
        for entry in self.contexts:
            if (element := self.matching.element_of.get(entry)) and (self._is_for_later or self.size_of(entry).all):
                yield entry, element

    def column_renames(self) -> Renames:
        """Return the renames of each context's values, and of the keys that it has from its ancestors."""
        renames: dict[str, dict[str, str]] = {}
        for context in self.project.model.of_kind(kinds.CONTEXT):
            inherited = [key for outer in context.lineage() for key in outer.keys if outer is not context]
            for column in (*inherited, *context.of_kind(*kinds.VALUES)):
                entry = self.matching.entry_of.get(column)
                if entry and entry.id != column.id and not entry.removed:
                    renames.setdefault(context.id, {})[entry.id] = column.id
            for rule in context.of_kind(*rule_kinds.RULES):
                entry = self.matching.entry_of.get(rule)
                if entry and entry.id != rule.id and not entry.removed:
                    of_values = {f"{entry.id}_{name}": value.column_name for name, value in rule.by_id.items()}
                    renames.setdefault(context.id, {}).update(of_values)
        return renames

    def has_missed_updates(self, member: Element) -> bool:
        """Return whether this member returns to the model, and anything that could update it happened meanwhile."""
        entry = self.matching.entry_of.get(member)
        if entry is None or entry.removed is None:
            return False
        has_time_passed = entry.removed.clock != self.progress.clock
        return entry.removed.events != self.progress.events or (
            has_time_passed and runs_on_a_timer(member, self.project.causes)
        )

    def is_stale(self, member: Element) -> bool:
        """Return whether the stored instances may have wrong values for this member after the change."""
        entry = self.matching.entry_of.get(member)
        if entry is None or entry.role not in (Role.VALUE, Role.RULE):
            return False
        if self.is_redefined(member) and member.context in dict(self.filled_contexts()).values():
            return True
        return entry.is_stale or (self.has_missed_updates(member) and not is_derived(member, self.project.causes))

    def is_redefined(self, member: Element) -> bool:
        """Return whether a rule watches other things than before, or a metric keeps others of its results."""
        entry = self.matching.entry_of.get(member)
        if entry is None:
            return False
        if entry.role is Role.RULE:
            return entry.definition != self.definition_of(member)
        return entry.keeps != member.choice(fields.KEEP) != "latest"

    def definition_of(self, element: Element) -> str:
        """Return what an entry has as the `definition` of this element. No rename changes it."""
        return self._definitions.of(element)

    def new_record(self) -> Record:
        """Return the record of the store once the model has taken it over."""
        return Record(self._entry_for(self.project.model.root), self.digest, self.options.follows_wall)

    @cached_property
    def _sizes(self) -> dict[str, Size]:
        query = select(INSTANCES.c.context, func.count(), func.count(INSTANCES.c.ended)).group_by(INSTANCES.c.context)
        return {context: Size(total, total - ended) for context, total, ended in self.connection.execute(query)}

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self.project.analysis, self._number_of)

    @cached_property
    def _number_of(self) -> dict[Element, int]:
        entry_of = self.matching.entry_of
        return {
            element: entry_of[element].number if element in entry_of else next(self._numbers)
            for element in self.project.model.of_kind(*ROLES)
        }

    def _entry_for(self, element: Element) -> Entry:
        role, version = ROLES[element.kind], self.matching.version
        old = self.matching.entry_of.get(element) or Entry(self._number_of[element], role, element.id)
        recorded = element.former_ids
        learnt = dict.fromkeys([*old.former_ids, *([old.id] if old.id != element.id else [])])
        versions = [item for item in old.ids_by_version.items() if item[0] != version] + [(version, element.id)]
        return Entry(
            old.number,
            role,
            element.id,
            type_of(element),
            self.definition_of(element),
            [former for former in learnt if former not in recorded] + recorded,
            dict(versions[-_VERSIONS_REMEMBERED:]),
            is_stale=self.is_stale(element) and not self.options.rebuilds,
            is_overridden=role is Role.PARAMETER and element.id in self.project.overrides,
            parent=element.parent.id if role is Role.CONTEXT and element.parent and element.parent.context else "",
            keys=[key.id for key in element.keys],
            keeps=element.choice(fields.KEEP),
            members=[*map(self._entry_for, members_of(element)), *self._removed_members(old)],
        )

    def _removed_members(self, holder: Entry) -> Iterator[Entry]:
        """Yield the entries of the members that the model lacks, as far as anything is kept for them."""
        for member in () if self.options.rebuilds else holder.members:
            is_kept = member.role is Role.KPI_CONTEXT or (member.type and (member.removed or self.size_of(holder).all))
            if is_kept and member not in self.matching.element_of:
                versions = {text: id_ for text, id_ in member.ids_by_version.items() if text != self.matching.version}
                members = list(self._removed_members(member))
                yield replace(member, removed=member.removed or self.progress, ids_by_version=versions, members=members)
