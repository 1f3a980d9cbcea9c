"""This module lists a model's mutants, each of which has one planted mistake, and builds their projects."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bamstudio.document.text import splice
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.monitor import Model
from bamstudio.project.loading import Project
from bamstudio.scenarios.mutation.changes import Change, MutantKind, cited
from bamstudio.scenarios.mutation.equivalents import has_effect, is_equivalent, running_elements
from bamstudio.scenarios.mutation.in_expressions import ExpressionChanges
from bamstudio.scenarios.mutation.in_settings import element_changes, setting_changes
from bamstudio.sentences.timers import schedule_text
from bamstudio.validation.validator import validate


@dataclass(frozen=True, eq=False)
class Mutant:
    """A mutant is a model with one planted mistake. It exists only in memory."""

    id: str
    """This stays the same while the element does, wherever it stands and whatever else is edited."""
    element: Element
    """This is the element of the unchanged model that has the mistake, such as one map of a metric."""
    change: Change
    sentence: str
    line: int
    column: int

    @property
    def field(self) -> Field | None:
        return self.change.field

    @property
    def kind(self) -> MutantKind:
        return self.change.kind

    @property
    def is_limit(self) -> bool:
        """Return whether the mistake is a limit that is off by one."""
        return self.kind is MutantKind.LIMIT

    def planted_in(self, project: Project) -> Project | None:
        """Return the project with this mistake, or None if validation would find it, so that no test needs to."""
        model = Model(splice(project.model.text, self.change.replacements)[0], project.model.path)
        try:
            changed = Project(model, project.catalog, project.overrides, project.read, project.trusts_code)
        except InputError:
            return None
        return None if validate(changed, only_errors=True) else changed


def mutants_of(project: Project) -> list[Mutant]:
    """Return the mutants of a project that has no errors, in document order. This builds and validates none."""
    found = []
    seen: Counter[str] = Counter()
    for element in running_elements(project):
        for change in _changes(element, project):
            if not is_equivalent(element, change, project):
                sentence = _sentence(element, change, project)
                identity = f"{element.path} {element.id} {element.kind.tag} {change.clause} {_reference(element)}"
                seen[identity] += 1
                digest = hashlib.sha256(f"{identity} {seen[identity]}".encode()).hexdigest()[:6]
                start = max(change.replacements[0].start, element.span(change.field).start)
                line, column = project.model.lines.position(start)
                found.append(Mutant(f"{_subject(element).id}-{digest}", element, change, sentence, line, column))
    return found


def runnable_mutants(project: Project) -> Iterator[tuple[Mutant, Project]]:
    """Yield each mutant that validation would let pass, with its project."""
    for mutant in mutants_of(project):
        if changed := mutant.planted_in(project):
            yield mutant, changed


def _changes(element: Element, project: Project) -> Iterator[Change]:
    yield from element_changes(element)
    for field in filter(has_effect, element.kind.fields):
        if element.get(field).strip() and project.analysis.term(element, field):
            yield from ExpressionChanges(element, field)
        yield from setting_changes(element, field)


def _subject(element: Element) -> Element:
    return element if element.kind is kinds.PARAMETER else element.owner


def _reference(element: Element) -> str:
    return element.get(element.kind.reference or fields.ASSIGNED_FIELD)


def _sentence(element: Element, change: Change, project: Project) -> str:
    subject = _subject(element)
    place = f"In {'the parameter ' * (subject.kind is kinds.PARAMETER)}{cited(subject.name)}"
    part = "" if element is subject else _part(element, project)
    if change.field is None:
        return f"{place}, {part} {change.clause}" if change.kind is MutantKind.DROPPED else f"{place}, {change.clause}"
    is_plain = element.kind in (kinds.AGGREGATION, kinds.CALCULATION, *kinds.TIMERS) or not part
    return f"{place}, {change.clause}" if is_plain else f"{place}, in {part}, {change.clause}"


def _part(element: Element, project: Project) -> str:
    """Return what to call a row of an element's form, such as one of its controls."""
    kind, target = element.kind, project.analysis.target(element)
    if kind in (kinds.MAP, kinds.EMISSION):
        causes = " or ".join(cited(cause.name) for cause in project.causes.causes[element][:2])
        return f"the map for {causes}" if causes else "a map"
    if kind is kinds.ASSIGNMENT:
        return f"the value of {cited(element.get(fields.ASSIGNED_FIELD).strip().rpartition('/')[2])}"
    if kind in kinds.TIMERS:
        return f"the test {schedule_text(element)}"
    if kind in (kinds.METRIC_FILTER, kinds.TIME_FILTER) and target:
        return f"the filter on {cited(target.name)}"
    if element.parent and kind in (kinds.OPERAND, *kinds.KPI_PERIODS):
        return _part(element.parent, project)
    if target:
        return cited(f"{kind.label} {target.name}")
    about = (fields.NAME, fields.HOLIDAY, fields.SPECIAL_DAY, fields.OPEN_DAYS, fields.COUNTRY)
    return f"the {kind.noun} {next((cited(element.get(field)) for field in about if element.get(field)), '')}".strip()
