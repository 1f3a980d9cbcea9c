"""This module writes a filter as the parameters of an address, and reads it back.

A parameter's name is a verb, such as `is`, and for some verbs a dot and a column. Parameters that share a name or a
range make one condition. A number after the verb, as in `is2.team`, starts another condition of the same kind.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode

from bamstudio.analysis.cubes import CREATION, named
from bamstudio.dashboard.case_conditions import CountsIn, InGroup, RelatedTo, group_condition
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert_in, in_stored_form
from bamstudio.explore.columns import START, Column, columns_of, context_named
from bamstudio.explore.filter_ranges import EXAMPLES, RangeText
from bamstudio.explore.filters import (
    CaseFilter,
    Condition,
    FollowsVariant,
    HasValue,
    InRange,
    PassesThrough,
    StartedBetween,
    StartedWithin,
)
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.sentences.durations import exact_duration, parse_typed_duration

MOST_CONDITIONS, MOST_CHARACTERS = 20, 8_000
Parameters = list[tuple[str, str]]
_MOST_NESTED = 4
_NAME = re.compile(r"([a-z-]+)([0-9]{0,2})(?:\.(.+))?", re.DOTALL)
_NOT = "not-"
_OF_COLUMNS = {"is": "is", "not": "not", "min": "min", "max": "min", "below": "min"}
_OF_CASES = {"to": "from"} | {
    verb: verb for verb in ("from", "last", "through", "not-through", "variant", "not-variant", "kpi", "group", "of")
}
"""These two map each verb to the first of the verbs with which it makes one condition."""


def query_of(case_filter: CaseFilter, project: Project) -> str:
    """Return a filter as the part of an address that follows the question mark."""
    return urlencode(parameters_of(case_filter, project), safe="@/:,")


def parameters_of(case_filter: CaseFilter, project: Project) -> Parameters:
    """Return a filter as names and values, for an address or the hidden fields of a form."""
    if not (case_filter.context or case_filter.conditions):
        return []
    context, used = context_named(project.model, case_filter.context), Counter[tuple[str, str]]()
    parameters = [("context", context.id)] * (context is not context_named(project.model, ""))
    for condition in case_filter.conditions:
        column, parts = _written(condition, context, project)
        kind = (_OF_COLUMNS | _OF_CASES)[parts[0][0]], column
        used[kind] += 1
        suffix = f"{used[kind] if used[kind] > 1 else ''}{column and '.'}{column}"
        parameters += ((verb + suffix, text) for verb, text in parts)
    return parameters


def is_of_filter(name: str) -> bool:
    """Tell whether a parameter is meant for the filter. Any other is a page's own, or was added on a link's way."""
    return "." in name or name.rstrip("0123456789") in (*_OF_CASES, "context")


def filter_of(parameters: Iterable[tuple[str, str]], project: Project) -> CaseFilter:
    """Return the filter that some parameters stand for. Raises `InputError`."""
    own = list(parameters)
    if sum(len(name) + len(text) for name, text in own) > MOST_CHARACTERS:
        raise InputError(f"This filter is over the limit of {MOST_CHARACTERS:,} characters.")
    return _filter(own, project, 0)


def _filter(parameters: Parameters, project: Project, depth: int) -> CaseFilter:
    if not parameters:
        return CaseFilter()
    context = context_named(project.model, _only([text for name, text in parameters if name == "context"]))
    groups: dict[tuple[str, str, str], dict[str, list[str]]] = {}
    for name, text in parameters:
        if name != "context":
            verb, number, column = match.groups("") if (match := _NAME.fullmatch(name)) else ("", "", "")
            if verb not in (verbs := _OF_COLUMNS if column else _OF_CASES):
                known = [*_OF_CASES, "context", *(f"{own}.{column or 'COLUMN'}" for own in _OF_COLUMNS)]
                raise InputError(f"A filter has no parameter {quoted(name)}.{suggestion(name, known)}")
            groups.setdefault((verbs[verb], number, column), {}).setdefault(verb, []).append(text)
    conditions: list[Condition] = []
    for (verb, _, column), texts in groups.items():
        try:
            if column:
                conditions += _of_column(named(columns_of(context), column, "The cases have no value"), texts, project)
            else:
                conditions += _of_case(verb, texts, context, project, depth)
        except InputError as error:
            raise InputError(f"In the filter on {quoted(column or verb)}: {error.message}") from error
    if len(conditions) > MOST_CONDITIONS:
        raise InputError(f"This filter is over the limit of {MOST_CONDITIONS} conditions.")
    return CaseFilter("" if context is context_named(project.model, "") else context.id).with_conditions(*conditions)


def _of_column(column: Column, texts: dict[str, list[str]], project: Project) -> list[Condition]:
    for verb in texts.keys() & {"is", "not"}:
        values = dict.fromkeys(_value(column, text, project) for text in texts[verb])
        return [HasValue(column.name, tuple(values), verb == "not")]
    if column.type not in EXAMPLES:
        raise InputError(f"It is {column.type.with_article}, which has no ranges.")
    low, most, below = (_only(texts.get(verb, [])) for verb in ("min", "max", "below"))
    if most and below:
        raise InputError("Give either max or below.")
    condition = RangeText(column, project.analysis).condition(low, most or below, not below)
    return [condition] if condition else []


def _of_case(verb: str, texts: dict[str, list[str]], context: Element, project: Project, depth: int) -> list[Condition]:
    if verb == "from":
        ends = {"min": texts.get("from", []), "max": texts.get("to", [])}
        return _of_column(columns_of(context)[START], ends, project)
    is_negated, verb, given = verb.startswith(_NOT), verb.removeprefix(_NOT), texts[verb]
    if verb == "variant":
        return [FollowsVariant(_path(text), is_negated) for text in given]
    conditions: list[Condition] = []
    for text in filter(None, given):  # A form sends its blank fields too.
        if verb == "last":
            conditions.append(StartedWithin(parse_typed_duration(text)))
        elif verb == "through":
            first, *then = _path(text)
            if len(then) > 1:
                raise InputError("Name one activity, or two with > between them.")
            conditions.append(PassesThrough(first, then[0] if then else None, is_negated))
        elif verb == "kpi":
            named({kpi.id: kpi for kpi in project.model.of_kind(kinds.KPI)}, text, "The model has no KPI")
            conditions.append(CountsIn(text))
        elif verb == "group":
            conditions.append(_group(text, context, project))
        elif depth < _MOST_NESTED:
            other = _filter(parse_qsl(text, keep_blank_values=True), project, depth + 1)
            conditions.append(RelatedTo(CaseFilter(context_named(project.model, other.context).id, other.conditions)))
        else:
            raise InputError(f"This is over the limit of {_MOST_NESTED} filters within one another.")
    return conditions


def _written(condition: Condition, context: Element, project: Project) -> tuple[str, Parameters]:
    """Return the column that a condition names, if any, and its verbs with their values."""
    match condition:
        case HasValue(column, values, is_negated):
            return column, [("not" if is_negated else "is", lexical.to_output(value)) for value in values]
        case StartedBetween():
            return "", _range(condition, columns_of(context)[START], ("from", "to"), project)
        case InRange(column, _, high, includes_high):
            verbs = "min", "max" if includes_high or high is None or type(high) is datetime else "below"
            return column, _range(condition, columns_of(context)[column], verbs, project)
        case StartedWithin(span):
            return "", [("last", exact_duration(span).replace(" ", ""))]
        case PassesThrough(activity, then, is_negated):
            return "", [(f"{_NOT * is_negated}through", _path_text([activity, *filter(None, [then])]))]
        case FollowsVariant(activities, is_negated):
            return "", [(f"{_NOT * is_negated}variant", _path_text(activities))]
        case CountsIn(kpi):
            return "", [("kpi", kpi)]
        case InGroup(cube, axis, member):
            return "", [("group", _path_text([cube, axis, member.isoformat() if member else ""]))]
    assert isinstance(condition, RelatedTo)
    return "", [("of", query_of(condition.other, project) or f"context={condition.other.context}")]


def _range(condition: Condition, column: Column, verbs: tuple[str, str], project: Project) -> Parameters:
    ends = list(zip(verbs, RangeText(column, project.analysis).texts(condition), strict=True))
    return [end for end in ends if end[1]] or ends[:1]


def _value(column: Column, text: str, project: Project) -> Any:
    try:
        return in_stored_form(convert_in(project.model.zone, column.type, text)) if text else None
    except (EvaluationError, OverflowError) as error:
        if column.type is Type.DURATION:
            return parse_typed_duration(text)
        raise InputError(f"{quoted(text)} is not {column.type.with_article}.") from error


def _group(text: str, context: Element, project: Project) -> Condition:
    with suppress(ValueError, OverflowError):
        cube_id, axis_text, start = _path(text)
        cubes = {id_: cube for id_, cube in project.cubes.items() if cube.context is context}
        cube = named(cubes, cube_id, "These cases have no cube")
        axis = cube.axis(axis_text)
        is_instant = axis.step in ("hour", "minute")
        member = (datetime.fromisoformat if is_instant else date.fromisoformat)(start) if start else None
        if axis.dimension.is_time and (member or axis.dimension.id != CREATION):
            return group_condition(cube, axis, in_stored_form(member))
    raise InputError("Name a cube, a dimension of time and a period, as in Sales>CreationTime:day>2026-03-31.")


def _only(texts: Sequence[str]) -> str:
    if len(set(texts) - {""}) > 1:
        raise InputError(f"Give one value, and not both {' and '.join(map(quoted, sorted(set(texts) - {''})[:2]))}.")
    return max(texts, default="")


def _path_text(names: Iterable[str]) -> str:
    return ">".join(re.sub(r"[>\\]", r"\\\g<0>", name) for name in names)


def _path(text: str) -> tuple[str, ...]:
    """Return the names between the signs >. A backslash makes the next character a part of its name."""
    names = [""]
    for escaped, plain in re.findall(r"\\(.)|(.)", text, re.DOTALL):
        if plain == ">":
            names.append("")
        else:
            names[-1] += escaped or plain
    return tuple(names) if text else ()
