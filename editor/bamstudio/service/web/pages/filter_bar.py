"""This module reads the filter in a page's address, and makes the chips and the menu that change it."""

from typing import Any, NamedTuple

from flask import request

from bamstudio.dashboard.selection import DATES
from bamstudio.explore.columns import context_named
from bamstudio.explore.filter_choices import Path, Subject, subject_of, subject_title, subjects_of
from bamstudio.explore.filters import CaseFilter
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.service.cases.address import filter_of, is_of_filter, parameters_of
from bamstudio.service.web.pages.addresses import link

_OF_THE_VIEW = ("q", "sort", "order", "by", "table")
"""These parameters say how a page shows its cases, and stay when the filter changes."""


class Chip(NamedTuple):
    """A chip is a condition in words, with the addresses that change and remove it."""

    words: str
    change: str
    remove: str


class FilterBar:
    """A filter bar has the filter of the present request, for the page at a path."""

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        given = list(request.args.items(multi=True))
        self.filter = filter_of([pair for pair in given if is_of_filter(pair[0])], project)
        self.parameters = parameters_of(self.filter, project)
        self.view = [pair for pair in given if pair[0] in _OF_THE_VIEW]
        self.contexts = project.model.of_kind(kinds.CONTEXT)

    @property
    def context(self) -> Element:
        return context_named(self.project.model, self.filter.context)

    @property
    def state(self) -> list[tuple[str, str]]:
        """Return the parameters with which the page that edits the filter finds its way back."""
        return [*self.parameters, *self.view, *[("back", self.path)] * bool(self.path)]

    def link_with(self, case_filter: CaseFilter) -> str:
        """Return the address of the same page under another filter."""
        is_same_context = context_named(self.project.model, case_filter.context) is self.context
        view = [pair for pair in self.view if is_same_context or pair[0] not in ("sort", "order")]
        return link(self.path, [*parameters_of(case_filter, self.project), *view])

    def chips(self) -> list[Chip]:
        chips = []
        for position, condition in enumerate(self.filter.conditions):
            subject = subject_of(condition, self.context)
            change = self._editor(subject, edit=position) if subject else ""
            chips.append(Chip(condition.in_words(self.context), change, self.link_with(self.filter.without(condition))))
        return chips

    def cleared(self) -> str:
        return self.link_with(CaseFilter(self.filter.context))

    def subjects(self) -> list[tuple[str, str]]:
        return [(subject_title(subject), self._editor(subject)) for subject in subjects_of(self.context)]

    def other_contexts(self) -> list[tuple[str, str]]:
        """Return the names and addresses of the other contexts. Of the filter, only the dates go along."""
        dates = tuple(condition for condition in self.filter.conditions if isinstance(condition, DATES))
        others = (context for context in self.contexts if context is not self.context)
        return [(context.name, self.link_with(CaseFilter(context.id, dates))) for context in others]

    def _editor(self, subject: Subject, **more: Any) -> str:
        return link("filter", [*self.state, ("subject", subject_name(subject)), *more.items()])


def subject_name(subject: Subject) -> str:
    return f"@path-{subject.name.lower()}" if isinstance(subject, Path) else subject.name
