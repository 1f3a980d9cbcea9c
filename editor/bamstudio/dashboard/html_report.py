"""This module writes the report of a run: its data and filter, its dashboard, its rules, its map and its violations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from bamstudio.analysis.causes import Causes
from bamstudio.dashboard.account import Account
from bamstudio.dashboard.figures import Figure, Grid, Tile
from bamstudio.dashboard.html_cards import range_mark
from bamstudio.dashboard.html_page import page, subtitle_of
from bamstudio.dashboard.html_tags import Node, table, tag
from bamstudio.dashboard.selection import EVERYTHING, selection_of
from bamstudio.dashboard.shares import SEPARATOR
from bamstudio.dashboard.violations import violations_of
from bamstudio.document.files import replacing
from bamstudio.errors import counted
from bamstudio.explore.process_map.svg import map_svg
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.runtime.engine import Engine
from bamstudio.sentences.elements import summary

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

_MAX_SOURCES = 20


@dataclass(frozen=True)
class Report:
    """A report is what is known of a run, for one page that needs no other file, no network and no script."""

    engine: Engine
    account: Account
    sources: Sequence[str]
    """These name where the events came from."""
    gadgets: Sequence[Gadget]
    figures_of: Callable[[Sequence[Gadget]], list[Figure]]
    """This gives the figures of any gadgets, under the filter."""
    log: "CaseLog | None" = None
    """This has the cases that the filter leaves. Without it, there is no filter and no map."""
    has_instances: bool = True
    missing: str = ""
    """This says what the report lacks, and why."""

    def write(self, path: Path) -> None:
        engine, selection = self.engine, selection_of(self.log) if self.log else EVERYTHING
        rules = list(engine.verdicts.rules.values())
        figures = self.figures_of([*self.gadgets, *(Gadget("tile", rule=rule.id) for rule in rules)])
        violations = {rule: violations_of(rule, engine, selection) for rule in rules if self.has_instances}
        after = (
            *_rules(dict(zip(rules, figures[len(self.gadgets) :], strict=True)), violations, engine),
            *self._map(),
            *(_violations(rule, grid) for rule, grid in violations.items() if grid.rows),
        )
        html = page(engine.project, subtitle_of(engine), self.gadgets, figures, before=[self._about()], after=after)
        with replacing(path) as file:
            file.write(html)

    def _about(self) -> Node:
        account, more = self.account, len(self.sources) - _MAX_SOURCES
        sources = ", ".join(self.sources[:_MAX_SOURCES]) + f" and {more:,} more" * (more > 0)
        reasons = [tag("ul", *(tag("li", str(notice)) for notice in account.notices))] if account.notices else []
        facts = {
            "Data": tag("dd", sources or "None."),
            "Rows": tag("dd", tag("p", account.summary), *reasons, css_class="account"),
            "Filter": tag("dd", _filter_in_words(self.log)),
        } | ({"Missing": tag("dd", self.missing, css_class="caution")} if self.missing else {})
        return tag("dl", *(part for name, fact in facts.items() for part in (tag("dt", name), fact)))

    def _map(self) -> Iterator[Node]:
        if self.log and self.log.steps.height:
            drawing = etree.fromstring(map_svg(self.log))
            yield _chapter(f"Process map of {self.log.context.element.name}", tag("div", drawing, css_class="map"))


def _filter_in_words(log: "CaseLog | None") -> str:
    if not (log and log.conditions):
        return "None. The figures are of all cases."
    context = log.context.element
    conditions = "; ".join(condition.in_words(context) for condition in log.conditions)
    return f"{context.name}: {conditions}. That leaves {log.cases.height:,} of {counted(len(log.instances), 'case')}."


def _rules(results: dict[Element, Figure], violations: dict[Element, Grid], engine: Engine) -> Iterator[Node]:
    causes, entries = Causes(engine.project.analysis), []
    for rule, figure in results.items():
        tile = figure.content
        assert isinstance(tile, Tile)
        share = "No case is decided" if tile.value is None else f"Kept in {tile.scale.text(tile.value)}"
        result = SEPARATOR.join(filter(None, (f"{share} ({tile.fraction})", tile.target, figure.note, tile.change)))
        has_list = rule in violations and bool(violations[rule].rows)
        link = [tag("a", "See the violations", href=f"#{_anchor(rule)}")] if has_list else []
        description = [tag("p", text, css_class="muted") for text in [rule.get(fields.DESCRIPTION).strip()] if text]
        outcome = tag("p", *range_mark(tile), tag("span", f"{result} "), *link)
        entries.append(tag("div", tag("h3", rule.name), tag("p", summary(rule, causes)), *description, outcome))
    if entries:
        yield _chapter("Rules in words", tag("div", *entries, css_class="rules"))


def _violations(rule: Element, grid: Grid) -> Node:
    note = tag("p", f"{counted(len(grid.rows), 'case')} in all, with the oldest first.", css_class="muted")
    return _chapter(f"Violations of {rule.name}", note, table(grid), id=_anchor(rule))


def _anchor(rule: Element) -> str:
    return f"violations-{rule.id}"


def _chapter(title: str, *parts: Node, **attributes: str) -> Node:
    return tag("section", tag("h2", title), *parts, css_class="chapter", **attributes)
