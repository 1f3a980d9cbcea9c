"""This module holds which element of one model is which of another, and rewrites names to suit."""

from collections.abc import Callable, Iterator

from bamstudio.analysis.mentions import mentions_in
from bamstudio.document.text import Replacement, Span, splice
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field, Kind


class Pairs:
    """These are the pairs of an old model's element and the same element in a new model."""

    def __init__(self) -> None:
        self.new_by_old: dict[Element, Element] = {}
        self._old_by_new: dict[Element, Element] = {}
        self._former_names: set[str] = set()

    def __contains__(self, element: Element) -> bool:
        return element in self.new_by_old or element in self._old_by_new

    def add(self, old: Element, new: Element) -> None:
        self.new_by_old[old], self._old_by_new[new] = new, old
        if old.id != new.id:
            self._former_names.add(old.id)

    def new(self, old: Element) -> Element | None:
        """Return what an element of the old model is in the new one, or None if it has been removed."""
        if isinstance(old, RuleValue):
            rule = self.new_by_old.get(old.rule)
            return rule and rule.by_id.get(old.short_name)
        return self.new_by_old.get(old)

    def old(self, new: Element) -> Element | None:
        """Return what an element of the new model was in the old one, or None if it has been added."""
        if isinstance(new, RuleValue):
            rule = self._old_by_new.get(new.rule)
            return rule and rule.by_id.get(new.short_name)
        return self._old_by_new.get(new)

    def old_id(self, id_: str, *of_kinds: Kind) -> str:
        """Return the id that the new model's element with this id and one of these kinds had, if it had one."""
        return next((old.id for new, old in self._old_by_new.items() if new.id == id_ and new.kind in of_kinds), "")

    def renames_in(self, old: Element, field: Field) -> list[tuple[Span, str]]:
        """Return where an old element's field names something that has another id now, each with that id."""
        text = old.get(field)
        if not any(name in text for name in self._former_names):
            return []
        return [
            (part, new.id) for named, part in named_in(old, field) if (new := self.new(named)) and new.id != named.id
        ]

    def translated(self, old: Element, field: Field) -> str:
        """Return the text of an old element's field as it would read if it had followed the renames."""
        renames = self.renames_in(old, field)
        return (
            splice(old.get(field), (Replacement(*part, name) for part, name in renames))[0]
            if renames
            else old.get(field)
        )


def named_in(element: Element, field: Field) -> Iterator[tuple[Element, Span]]:
    """Yield the elements that a field names, each with the range of its name, and each range once."""
    found = {mention.part: mention.subject for mention in mentions_in(element, field)}
    return ((subject, part) for part, subject in found.items() if isinstance(subject, Element))


def with_names(element: Element, field: Field, name_for: Callable[[Element], str]) -> str:
    """Return a field's text with another name for each element that it names."""
    return splice(
        element.get(field), (Replacement(*part, name_for(named)) for named, part in named_in(element, field))
    )[0]
