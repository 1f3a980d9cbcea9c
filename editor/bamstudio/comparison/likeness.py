"""This module judges whether an element that went and one that came are the same under another id.

It looks at what the two are and how they are used. When in doubt it says no, since a removal and an addition are never
wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from bamstudio.analysis.names import named_by
from bamstudio.comparison.meanings import meaning
from bamstudio.comparison.pairs import Pairs, named_in, with_names
from bamstudio.model import fields
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field, FieldKind

_LABELS = (fields.NAME, fields.DESCRIPTION)
_TELLING_KINDS = (FieldKind.REFERENCE, FieldKind.EVENT_TYPE, FieldKind.FILE, FieldKind.PYTHON_NAME)
_ENOUGH = 0.5


class _Profile(NamedTuple):
    """A profile is what is known of an element apart from its id."""

    labels: set[Hashable]
    """These are its display name and its description."""
    substance: Counter[Hashable]
    """These are the things that it reads, reacts to or holds."""
    settings: Counter[Hashable]
    """These are its type, its flags and its constants, which unrelated elements often share."""
    uses: Counter[Hashable]


class Likeness:
    """This class scores pairs of elements. If it is hopeful, it takes all unpaired elements of a kind for the same."""

    def __init__(self, old: Element, new: Element, pairs: Pairs, is_hopeful: bool) -> None:
        self._roots = old, new
        self._pairs = pairs
        self._is_hopeful = is_hopeful
        self._profiles: dict[Element, _Profile] = {}

    def candidates(self, olds: list[Element], news: list[Element]) -> Iterator[tuple[Element, Element]]:
        """Yield the pairs that have anything telling in common, which saves scoring each against each."""
        by_trait = defaultdict(list)
        for old in olds if news else ():
            for trait in self._traits(old):
                by_trait[trait].append(old)
        for new in news if by_trait else ():
            yield from ((old, new) for old in {old for trait in self._traits(new) for old in by_trait.get(trait, ())})

    def score(self, old: Element, new: Element) -> float:
        """Return how alike two elements are, or 0 if that is too little to call them the same."""
        one, other = self._profile(old), self._profile(new)
        substance, use = _overlap(one.substance, other.substance), _overlap(one.uses, other.uses)
        is_equal = (one.substance, one.settings) == (other.substance, other.settings)
        witnesses = bool(one.labels & other.labels) + (use >= _ENOUGH)
        if witnesses:
            is_same = witnesses == 2 or is_equal or substance >= _ENOUGH
        else:
            is_same = is_equal and bool(one.substance) and not (one.uses and other.uses)
        return is_same * (witnesses + is_equal + substance + use)

    def _traits(self, element: Element) -> list[Hashable]:
        profile = self._profile(element)
        whole = [frozenset(profile.substance)] if profile.substance else []
        return [*profile.labels, *profile.uses, *whole] if element.id else []

    def _profile(self, element: Element) -> _Profile:
        if element not in self._profiles:
            labels: set[Hashable] = {(field, text) for field in _LABELS if (text := meaning(element, field))}
            profile = self._profiles[element] = _Profile(labels, Counter(), Counter(), Counter(self._uses(element)))
            self._describe(element, profile)
        return self._profiles[element]

    def _describe(self, part: Element, profile: _Profile) -> None:
        for field in part.kind.fields:
            if field not in (*_LABELS, fields.FORMER_IDS, part.kind.identifier) and (said := self._said(part, field)):
                # The left side of an assignment names only the event that holds it.
                is_telling = field.kind in _TELLING_KINDS or (
                    field is not fields.ASSIGNED_FIELD and any(named_in(part, field))
                )
                (profile.substance if is_telling else profile.settings)[part.kind, field, said] += 1
        for child in part.children:
            if child.id:
                profile.substance[child.kind, (self._pairs.new(child) or child).id] += 1
            else:
                self._describe(child, profile)

    def _uses(self, element: Element) -> Iterator[Hashable]:
        """Yield each field of another element that names this one. Naming it counts double, the wording once."""
        for holder, field in self._naming[element.root]:
            is_from_outside = element.id in holder.get(field) and not holder.is_within(element)
            if is_from_outside and any(named is element for named, _ in named_in(holder, field)):
                use = self._name(holder.owner), holder.kind, field
                yield from (use, use, (*use, self._said(holder, field)))

    @cached_property
    def _naming(self) -> dict[Element, list[tuple[Element, Field]]]:
        naming = (FieldKind.REFERENCE, FieldKind.EXPRESSION)
        return {
            root: [(holder, field) for holder in root.walk() for field in holder.texts if field.kind in naming]
            for root in self._roots
        }

    def _said(self, element: Element, field: Field) -> Hashable:
        if field.kind is FieldKind.REFERENCE and (target := named_by(element, field)):
            return self._name(target)
        return meaning(element, field, with_names(element, field, self._name))

    def _name(self, element: Element) -> str:
        """Return a name that an element shares with its counterpart, and with no other unless this is hopeful."""
        if new := self._pairs.new(element) or self._if_paired(element):
            return new.id
        return "_" if self._is_hopeful else f"{element.id}_{self._roots.index(element.root)}"

    def _if_paired(self, element: Element) -> Element | None:
        return element if (element.rule if isinstance(element, RuleValue) else element) in self._pairs else None


def _overlap(one: Counter[Hashable], other: Counter[Hashable]) -> float:
    return (one & other).total() / ((one | other).total() or 1)
