"""This module resolves and writes id paths, such as `Item/priced` or `/ATM/MDM/ATM_MC/ATM_ready`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from bamstudio.errors import nearest_name, quoted
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.suggestion_budget import within_budget

_CONTAINERS = (kinds.MONITOR, kinds.DETAILS, kinds.KPI_MODEL, kinds.VISUALIZATION, *kinds.CONTEXTS, *rule_kinds.RULES)


class UnresolvedPathError(Exception):
    """This error says that an id path cannot be resolved. `step` is the index of the name that fails."""

    def __init__(self, message: str, step: int, nearest: str | None = None) -> None:
        super().__init__(message)
        self.message, self.step, self.nearest = message, step, nearest


def follow(context: Element, names: Sequence[str], is_absolute: bool) -> tuple[Element, int]:
    """Resolve an id path, and return the element reached and the number of names used. Further names lie inside it."""
    passed = list(elements_along(context, names, is_absolute))
    return passed[-1], len(passed)


def elements_along(context: Element, names: Sequence[str], is_absolute: bool) -> Iterator[Element]:
    """Yield the element that each name of an id path leads to, until one has no elements to name inside it."""
    current = context
    for position, name in enumerate(names):
        if is_absolute and position == 0:
            current = context.root
            if name != current.id:
                raise UnresolvedPathError(f"An absolute path starts with the model's id, {quoted(current.id)}.", 0)
        elif position == 0 and name not in context.by_id and _is_parameter(name, context):
            current = context.root.by_id[name]
        elif current.kind in _CONTAINERS:
            current = _step(current, name, position)
        else:
            return
        yield current


def base_of(element: Element, field: Field) -> Element | None:
    """Return the element from which a field's relative paths start, or None if that depends on a broken reference."""
    if field in fields.CONTEXT_REFERENCES:
        first = element.get(field).strip().partition("/")[0]
        parts = element.root.of_kind(kinds.DETAILS, kinds.KPI_MODEL)
        return next((part for part in parts if first in part.by_id), parts[0] if parts else element.root)
    if field is fields.SHAPE_SET:
        return element.owner
    if field.is_from_root:
        return element.root
    if element.context and not element.is_in_kpi_context:
        return element.context
    holder = next((ancestor for ancestor in element.lineage() if ancestor.kind.subject), None)
    return subject_of(holder) if holder else element.context


def subject_of(element: Element) -> Element | None:
    """Return the context that an aggregate, a cube or a diagram is about."""
    field = element.kind.subject
    return named_by(element, field) if field else None


def named_by(element: Element, field: Field) -> Element | None:
    """Return the element that a reference field names, or None if there is none or it is of the wrong kind."""
    path = element.get(field).strip()
    with suppress(UnresolvedPathError):
        target, _ = follow(
            base_of(element, field) or element.root, path.removeprefix("/").split("/"), path.startswith("/")
        )
        return target if target.kind.tag in field.targets else None
    return None


def parameters_of(element: Element) -> dict[str, Element]:
    """Return the parameters of the model that the element is in, by id."""
    return {name: child for name, child in element.root.by_id.items() if child.kind is kinds.PARAMETER}


def _is_parameter(name: str, element: Element) -> bool:
    named = element.root.by_id.get(name)
    return named is not None and named.kind is kinds.PARAMETER


def _step(current: Element, name: str, position: int) -> Element:
    if name == ".":
        return current
    if name == "..":
        if current.parent is None:
            raise UnresolvedPathError("'..' leads out of the model.", position)
        return current.parent
    if name not in current.by_id:
        raise UnresolvedPathError(
            f"There is no {quoted(name)} in {current.id}.", position, _probably_meant(current, name)
        )
    return current.by_id[name]


def _probably_meant(context: Element, name: str) -> str | None:
    if context.parent and context.parent.kind is kinds.CONTEXT and name in context.parent.by_id:
        return f"../{name}"
    if child := next((nested for nested in context.of_kind(kinds.CONTEXT) if name in nested.by_id), None):
        return f"{child.id}/{name}"
    parameters = (id_ for id_ in context.root.by_id if _is_parameter(id_, context))
    return nearest_name(name, within_budget(chain(context.by_id, parameters)))


def path_to(target: Element, context: Element) -> str:
    """Return the relative id path from a context to an element in it or below it."""
    return target.path.removeprefix(f"{context.path}/")


def legal_targets(element: Element, field: Field) -> dict[str, Element]:
    """Return the elements that a reference field may name, by the path to write for each."""
    base = base_of(element, field)
    if base is None:
        return {}
    is_direct = not element.is_within(base) or field in fields.OWN_REFERENCES
    is_far = not element.is_within(base) or field in fields.CONTEXT_REFERENCES
    candidates = element.root.walk() if field in fields.CONTEXT_REFERENCES else _with_rule_values(base.walk())
    return {
        target.path if is_far else target.id if target.kind is kinds.SHAPE_SET else path_to(target, base): target
        for target in candidates
        if target.kind.tag in field.targets and target.id and target is not element.owner
        if not (field in (fields.WRITTEN_METRIC, fields.SCORE_METRIC) and target.flag(fields.IS_KEY))
        if target.parent is base or not is_direct or field in fields.CONTEXT_REFERENCES
    }


def _with_rule_values(elements: Iterator[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        if element.kind in rule_kinds.RULES:
            yield from element.by_id.values()
