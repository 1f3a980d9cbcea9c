"""This route has the form that adds a condition to the filter, or changes one."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from flask import Response, request

from bamstudio.analysis.cubes import named
from bamstudio.errors import InputError
from bamstudio.explore.columns import START, Column
from bamstudio.explore.filter_choices import (
    FoundConditions,
    PathChoices,
    Subject,
    ValueChoices,
    choice_text,
    chosen_in,
    conditions_for,
    subject_title,
    subjects_of,
)
from bamstudio.explore.filter_ranges import EXAMPLES, RangeText
from bamstudio.explore.filters import CaseFilter, Condition, HasValue
from bamstudio.service.cases import answers
from bamstudio.service.cases.address import filter_of, parameters_of
from bamstudio.service.roles import Role
from bamstudio.service.web.pages.addresses import number_in_address
from bamstudio.service.web.pages.filter_bar import FilterBar, subject_name
from bamstudio.service.web.pages.frame import HTML, render
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

_FILTERED_PAGES = re.compile(r"cases|gadgets/[0-9]{1,9}")
_SPANS = {"1h": "hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days", "365d": "365 days"}


class _Option(NamedTuple):
    """An option is a value that can be ticked, with its text in an address and its number of cases."""

    words: str
    text: str
    cases: int | None
    is_ticked: bool


@route("GET /filter", gives=HTML, role=Role.VIEW)
def filter_page(writer: Writer) -> Response:
    back = request.args.get("back", "")
    bar = FilterBar(writer.options.project, back if _FILTERED_PAGES.fullmatch(back) else "")
    if "subject" not in request.args:
        return _found(writer, bar)
    subjects = {subject_name(subject): subject for subject in subjects_of(bar.context)}
    form, problem = _Form(bar, named(subjects, request.args["subject"], "The cases have no value")), ""
    if "apply" in request.args:
        try:
            return Response(status=303, headers={"Location": bar.link_with(form.applied())})
        except InputError as error:
            problem = str(error)
    values = form.range() if form.is_range else form.options(writer)
    title = subject_title(form.subject)
    return _render(writer, bar, 400 if problem else 200, title=title, form=form, problem=problem, **values)


def _found(writer: Writer, bar: FilterBar) -> Response:
    """Offer a condition for each value, of any column, that has the typed text in it."""
    answer = answers.ask(writer, bar.filter, FoundConditions(request.args.get("find", "").strip(), None))
    found = [
        (condition.in_words(bar.context), count, bar.link_with(bar.filter.with_conditions(condition)))
        for condition, count in (answer.value.counts if answer.value else ())
    ]
    return _render(writer, bar, 200, title="Add a filter", form=None, found=found, options=(), answer=answer)


def _render(writer: Writer, bar: FilterBar, status: int, **values: Any) -> Response:
    tab, find = "cases" if bar.path == "cases" else "", request.args.get("find", "")
    return render(writer, "filter.html", status, tab=tab, bar=bar, kept=bar.parameters, find=find, **values)


class _Form:
    """This is the form for the conditions on one subject."""

    def __init__(self, bar: FilterBar, subject: Subject) -> None:
        self._bar, self.subject, given = bar, subject, request.args
        position, conditions = number_in_address("edit"), bar.filter.conditions
        self._edited = conditions[position] if "edit" in given and position < len(conditions) else None
        self.fields = [*bar.state, *((name, given[name]) for name in ("subject", "edit") if name in given)]
        self.has_ranges = isinstance(subject, Column) and subject.type in EXAMPLES
        self.is_start = isinstance(subject, Column) and subject.name == START
        usual = "values" if isinstance(self._edited, HasValue) else "range"
        self.is_range = self.has_ranges and given.get("as", usual) == "range"
        self.fields.append(("as", "range" if self.is_range else "values"))

    def applied(self) -> CaseFilter:
        """Return the filter with what the form has chosen in place of the edited condition."""
        given, subject = request.args, self.subject
        if self.is_range:
            assert isinstance(subject, Column)
            ends = given.get("low", ""), given.get("high", "")
            found = RangeText(subject, self._bar.project.analysis).condition(*ends, self._includes_high(ends[1]))
            return self._with([found] if found else [])
        any_choice = None if isinstance(subject, Column) else ("any",)
        name = self._parameter(conditions_for(subject, [any_choice], given.get("negated") == "yes")[0])[0]
        return self._with(self._read([(name, text) for text in given.getlist("chosen")]))

    def range(self) -> dict[str, Any]:
        assert isinstance(self.subject, Column)
        low, high = RangeText(self.subject, self._bar.project.analysis).texts(self._edited)
        spans = ((words, self._read([("last", text)])) for text, words in _SPANS.items() if self.is_start)
        return {
            "low": request.args.get("low", low),
            "high": request.args.get("high", high),
            "example": EXAMPLES[self.subject.type],
            "spans": [(words, self._bar.link_with(self._with(conditions))) for words, conditions in spans],
        }

    def options(self, writer: Writer) -> dict[str, Any]:
        subject, given, find = self.subject, request.args, request.args.get("find", "").strip()
        is_column = isinstance(subject, Column)
        query = (
            ValueChoices(find, self._edited, subject.name)
            if isinstance(subject, Column)
            else PathChoices(find, self._edited, subject)
        )
        answer = answers.ask(writer, self._bar.filter, query)
        chosen, is_negated = chosen_in(self._edited)
        ticked = {self._text(choice): choice_text(choice) for choice in chosen}
        if "negated" in given:  # The form has been sent, to search.
            ticked = {text: ticked.get(text, text or choice_text(None)) for text in given.getlist("chosen")}
            is_negated = given["negated"] == "yes"
        listed = [
            _Option(choice_text(choice), text := self._text(choice), count, ticked.pop(text, None) is not None)
            for choice, count in (answer.value.counts if answer.value else ())
        ]
        return {
            "options": [*(_Option(words, text, None, True) for text, words in ticked.items()), *listed],
            "verbs": ("is any of", "is none of") if is_column else ("has all of", "has none of"),
            "is_negated": is_negated,
            "found": (),
            "answer": answer,
        }

    def _includes_high(self, high: str) -> bool:
        """Tell whether a range includes its end. One that a click made does not, as long as that end is unchanged."""
        assert isinstance(self.subject, Column)
        before = RangeText(self.subject, self._bar.project.analysis).texts(self._edited)[1]
        return high != before or getattr(self._edited, "includes_high", True)

    def _with(self, conditions: list[Condition]) -> CaseFilter:
        present = list(self._bar.filter.conditions)
        position = present.index(self._edited) if self._edited else len(present)
        present[position : position + 1] = conditions
        return replace(self._bar.filter, conditions=()).with_conditions(*present)

    def _text(self, choice: Any) -> str:
        return self._parameter(conditions_for(self.subject, [choice], False)[0])[1]

    def _parameter(self, condition: Condition) -> tuple[str, str]:
        return parameters_of(replace(self._bar.filter, conditions=(condition,)), self._bar.project)[-1]

    def _read(self, parameters: list[tuple[str, str]]) -> list[Condition]:
        return list(filter_of([("context", self._bar.context.id), *parameters], self._bar.project).conditions)
