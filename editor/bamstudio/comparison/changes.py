"""This module lists the differences between two models."""

from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from bamstudio.analysis.names import named_by
from bamstudio.comparison.matching import has_name, matched
from bamstudio.comparison.meanings import foreign_xml, meaning, name_of
from bamstudio.comparison.pairs import named_in
from bamstudio.comparison.wording import part_title, shown, summary, title, where
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind, Group
from bamstudio.sentences.rule_settings import written_role

ADDED, REMOVED, CHANGED, RENAMED = "added", "removed", "changed", "renamed"


class Aspect(Enum):
    """These are the things about an element that can change."""

    FIELDS = auto()
    ORDER = auto()
    FOREIGN_XML = auto()


class Change(NamedTuple):
    """A change is one difference between two models: something that was added, removed, changed or renamed."""

    what: str
    """This names what differs, as in "condition of out_of_cash"."""
    how: str
    old: str
    new: str
    element: Element
    """This is the element of the new model that was added, changed or renamed, or that lost something."""
    before: Element | None = None
    """This is the element of the old model that was removed, changed or renamed."""
    field: Field | None = None
    aspect: Aspect = Aspect.FIELDS
    group: Group | None = None
    """This is the group whose order has changed."""

    def __str__(self) -> str:
        return f"{self.what} {self.how}"


class Comparison:
    """A comparison has the changes between the roots of two models, and knows which element became which."""

    def __init__(self, old: Element, new: Element) -> None:
        self.old, self.new = old, new
        self.pairs = matched(old, new)
        self.changes = list(self._compare(old, new))

    def differs(self, old: Element, new: Element, field: Field) -> bool:
        """Tell whether a field has changed in more than its spelling and the ids of what it names."""
        text = self.pairs.translated(old, field)
        if text == new.get(field) and field.kind is not FieldKind.VALUE_TYPE:
            return False
        if meaning(old, field, text) == meaning(new, field) or self._meant(old, field) == self._meant(new, field):
            return False
        if meaning(old, field) != meaning(new, field):
            return True
        # The text has not followed a rename. That is a change only if it now names something else.
        formerly = {self.pairs.new(named) for named, _ in named_in(old, field)}
        return any(named not in formerly for named, _ in named_in(new, field))

    def _compare(self, old: Element, new: Element) -> Iterator[Change]:
        # Former ids only say which element is which, and remain after a rename has been taken back.
        compared = (field for field in new.kind.fields if field is not fields.FORMER_IDS)
        differing = [field for field in compared if self.differs(old, new, field)]
        if old.id != new.id:
            yield _rename(old, new)
            differing = [field for field in differing if field not in (new.kind.identifier, fields.NAME)]
        if differing and new.kind in rule_kinds.ROLES:
            yield Change(title(new), CHANGED, written_role(old), written_role(new), new, old)
        for field in () if new.kind in rule_kinds.ROLES else differing:
            yield Change(part_title(new, field), CHANGED, shown(old, field), shown(new, field), new, old, field)
        for group in new.kind.groups:
            yield from self._compare_group(old, new, group)
        if (old_xml := foreign_xml(old)) != (new_xml := foreign_xml(new)):
            was, now = (
                " ".join(dict.fromkeys(entry[0] for entry in one if entry not in other))
                for one, other in ((old_xml, new_xml), (new_xml, old_xml))
            )
            yield Change(f"other XML of {where(new)}", CHANGED, was, now, new, old, aspect=Aspect.FOREIGN_XML)

    def _compare_group(self, old: Element, new: Element, group: Group) -> Iterator[Change]:
        olds, news = old.of_kind(*group.kinds), new.of_kind(*group.kinds)
        if not (olds or news):
            return
        if has_name(group.kinds[0]):
            aligned = self._as_paired(olds, news)
        else:
            aligned = self._by_field(olds, news) if kinds.ASSIGNMENT in group.kinds else self._by_content(olds, news)
        for before, after in aligned:
            if before and after:
                self.pairs.add(before, after)
                yield from self._compare(before, after)
            elif after:
                yield from (Change(title(added), ADDED, "", summary(added), added) for added in reported(after))
            elif before:
                yield from (Change(title(gone), REMOVED, summary(gone), "", new, gone) for gone in reported(before))
        if group.kinds[0].is_listed and not group.is_fixed:  # Document order decides when each element runs.
            was = list(filter(None, map(self.pairs.new, olds)))
            if was != (now := [element for element in news if element in self.pairs]):
                what = f"order of the {group.label.lower()} of {new.id}"
                old_order, new_order = (", ".join(map(name_of, side)) for side in (was, now))
                yield Change(what, CHANGED, old_order, new_order, new, old, aspect=Aspect.ORDER, group=group)

    def _as_paired(self, olds: list[Element], news: list[Element]) -> Iterator[tuple[Element | None, Element | None]]:
        yield from ((self.pairs.old(element), element) for element in news)
        yield from ((element, None) for element in olds if element not in self.pairs)

    def _by_field(self, olds: list[Element], news: list[Element]) -> Iterator[tuple[Element | None, Element | None]]:
        unmatched: dict[str, list[Element]] = {}
        for element in olds:
            name = self.pairs.translated(element, fields.ASSIGNED_FIELD).strip().partition("/")[2]
            unmatched.setdefault(name, []).append(element)
        for element in news:
            namesakes = unmatched.get(name_of(element))
            yield namesakes.pop(0) if namesakes else None, element
        yield from ((element, None) for namesakes in unmatched.values() for element in namesakes)

    def _by_content(self, olds: list[Element], news: list[Element]) -> Iterator[tuple[Element | None, Element | None]]:
        for kind in dict.fromkeys(element.kind for element in (*olds, *news)):
            before, after = ([element for element in side if element.kind is kind] for side in (olds, news))
            if len(before) == len(after) == 1:
                yield before[0], after[0]
                continue
            matcher = SequenceMatcher(None, list(map(self._content, before)), list(map(self._content, after)), False)
            for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
                yield from zip_longest(before[old_start:old_end], after[new_start:new_end])

    def _content(self, element: Element) -> Hashable:
        return tuple(self._meant(part, field) for part in element.walk() for field in part.kind.fields)

    def _meant(self, element: Element, field: Field) -> Hashable:
        """Return the meaning of a field of either model, in terms of the new one."""
        is_old = element.root is self.old
        target = named_by(element, field) if field.kind is FieldKind.REFERENCE and element.get(field).strip() else None
        if target := (self.pairs.new(target) if target and is_old else target):
            return target
        return meaning(element, field, self.pairs.translated(element, field) if is_old else None)


def reported(element: Element) -> Iterator[Element]:
    """Yield the elements to report when this one is added or removed.

    The editor creates a KPI model, a KPI context and the like by itself, so it is their content that matters.
    """
    is_part = element.kind in kinds.FIXED_IDS
    if not (is_part and element.children):
        yield element
    if is_part or element.kind is kinds.KPI_CONTEXT:
        for child in element.children:
            yield from reported(child)


def _rename(old: Element, new: Element) -> Change:
    """Return the change for a new id. A new display name is part of it."""
    names = [element.get(fields.NAME).strip() for element in (old, new)]
    was, now = (
        f'{element.id}, named "{name}"' if names[0] != names[1] and name not in ("", element.id) else element.id
        for element, name in zip((old, new), names, strict=True)
    )
    return Change(title(old), RENAMED, was, now, new, old, new.kind.identifier)
