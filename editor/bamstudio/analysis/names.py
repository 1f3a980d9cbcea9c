"""Follows id paths, such as `Item/priced` or `/ATM/MDM/ATM_MC/ATM_ready`, and writes them."""

from collections.abc import Iterator, Sequence

from bamstudio.errors import quoted, suggestion
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_CONTAINERS = (kinds.MONITOR, kinds.DETAILS, kinds.CONTEXT)


class DeadEndError(Exception):
    def __init__(self, message: str, step: int) -> None:
        super().__init__(message)
        self.step = step


def follow(context: Element, names: Sequence[str], is_absolute: bool) -> tuple[Element, int]:
    """The element reached, and how many names that took. Any further names lie inside the element."""
    passed = list(trail(context, names, is_absolute))
    return passed[-1], len(passed)


def trail(context: Element, names: Sequence[str], is_absolute: bool) -> Iterator[Element]:
    """The element that each name leads to, until one has no elements to name inside it."""
    current = context
    for position, name in enumerate(names):
        if is_absolute and position == 0:
            current = context.root
            if name != current.id:
                raise DeadEndError(f"An absolute path starts with the model's id, {quoted(current.id)}.", 0)
        elif position == 0 and name not in context.by_id and name in parameters_of(context):
            current = context.root.by_id[name]
        elif current.kind in _CONTAINERS:
            current = _step(current, name, position)
        else:
            return
        yield current


def parameters_of(element: Element) -> dict[str, Element]:
    return {name: each for name, each in element.root.by_id.items() if each.kind is kinds.PARAMETER}


def _step(current: Element, name: str, position: int) -> Element:
    if name == ".":
        return current
    if name == "..":
        if current.parent is None:
            raise DeadEndError("'..' leads out of the model.", position)
        return current.parent
    if name not in current.by_id:
        raise DeadEndError(f"There is no {quoted(name)} in {current.id}.{_advice(current, name)}", position)
    return current.by_id[name]


def _advice(context: Element, name: str) -> str:
    if context.parent and context.parent.kind is kinds.CONTEXT and name in context.parent.by_id:
        return f" Did you mean {quoted(f'../{name}')}?"
    if child := next((each for each in context.of_kind(kinds.CONTEXT) if name in each.by_id), None):
        return f" Did you mean {quoted(f'{child.id}/{name}')}?"
    return suggestion(name, [*context.by_id, *parameters_of(context)])


def path_to(target: Element, context: Element) -> str:
    """From a context to an element in it or below it."""
    return target.path.removeprefix(f"{context.path}/")


def legal_targets(element: Element, field: Field) -> dict[str, Element]:
    """What a reference may name, by the path to write for it."""
    context = element.context
    if context is None:
        return {}
    return {
        path_to(target, context): target
        for target in context.walk()
        if target.kind.tag in field.targets and target.id and target is not element.owner
    }
