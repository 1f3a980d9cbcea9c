"""This module keeps the results from before a series of edits, and compares the dashboard's tiles with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from weakref import WeakKeyDictionary

from bamstudio.comparison import changes
from bamstudio.comparison.pairs import Pairs
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.figures import Figure, Tile
from bamstudio.dashboard.selection import EVERYTHING, Selection
from bamstudio.errors import InputError
from bamstudio.explore.queries import CaseLogs
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.sentences.parameters import parameter_name, parameter_text
from bamstudio.simulator.differences import counterparts, flipped_verdicts, has_changed_results
from bamstudio.simulator.earlier_cases import earlier_selection
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import BeforeAndAfter, Flip, SnapshotRequest, TileBefore
from bamstudio.simulator.snapshot_builder import selection_for

_ARROW = "\N{RIGHTWARDS ARROW}"
_NO_VERDICT = "no verdict"


class WhatIf:
    """A what-if has the final instances of the model before some edits, and compares each later run with those.

    It knows a later run's instances only by number, so that it does not keep them in memory.
    """

    def __init__(self, earlier: Run) -> None:
        """Take over the engine of a run that is being dropped."""
        self._engine = earlier.bare_engine()
        self._builder = FigureBuilder(self._engine)
        self._logs = CaseLogs(self._engine)
        self._edits: list[str] = []
        self._elements = Pairs()
        self._counterparts: dict[int, Instance] = {}
        self._flips: list[tuple[int, str, str, str]] = []
        self._selections: WeakKeyDictionary[Selection, Selection] = WeakKeyDictionary()

    def compare(self, engine: Engine) -> bool:
        """Compare with a later model's engine, and tell whether anything that both models have is different.

        If nothing is, as when a rule was only added, the later model is the better one to compare further edits with.
        """
        comparison = changes.Comparison(self._engine.project.model.root, engine.project.model.root)
        self._elements = comparison.pairs
        self._edits = [*self._changed_parameters(comparison, engine), *_changed_rules(comparison)]
        pairs = counterparts(self._engine, engine, self._elements)
        self._counterparts = {later.number: earlier for earlier, later in pairs}
        self._flips = [
            (instance.number, rule.name, before or _NO_VERDICT, after or _NO_VERDICT)
            for instance, rule, before, after in flipped_verdicts(pairs, self._elements)
        ]
        self._selections.clear()
        return bool(self._edits or self._flips or has_changed_results(self._engine, engine, self._elements))

    def view(self, run: Run, request: SnapshotRequest, figures: Sequence[Figure]) -> BeforeAndAfter | None:
        """Return what the edits have done to the requested figures and cases, or None if the run is rewound."""
        if run.timeline.is_rewound:
            return None
        try:
            selection = selection_for(run, request)
            selection_before = self._selection_before(run, request, selection)
        except InputError:  # The filter does not fit one of the two models.
            return None
        contents = zip(request.gadgets, (figure.content for figure in figures), strict=True)
        tiles = {gadget: content for gadget, content in contents if isinstance(content, Tile)}
        earlier = self._builder.figures(list(map(self._as_before, tiles)), [], 0, selection_before)
        flips = [
            (instance, rule, before, after)
            for number, rule, before, after in self._flips
            if (instance := run.engine.population.numbered(number))
            and (_is_in(selection, instance) or _is_in(selection_before, self._counterparts[number]))
        ]
        return BeforeAndAfter(
            self._edits,
            {gadget: _before(old, new) for (gadget, new), old in zip(tiles.items(), earlier, strict=True)},
            len({flip[0] for flip in flips}),
            Counter((before, after) for _, _, before, after in flips).most_common(),
            [Flip(reference_to(flip[0]), *flip[1:]) for flip in flips[: request.most_flips]],
        )

    def _as_before(self, gadget: Gadget) -> Gadget:
        old_id = self._elements.old_id
        return replace(
            gadget,
            kpi=old_id(gadget.kpi, kinds.KPI) or gadget.kpi,
            rule=old_id(gadget.rule, *rule_kinds.RULES) or gadget.rule,
            cube=old_id(gadget.cube, kinds.CUBE) or old_id(gadget.cube, kinds.CONTEXT) or gadget.cube,
        )

    def _selection_before(self, run: Run, request: SnapshotRequest, later: Selection) -> Selection:
        if later.conditions and later not in self._selections:
            log = run.case_logs.log(request.filter)
            self._selections[later] = earlier_selection(self._logs, log, self._elements, self._counterparts)
        return self._selections.get(later, EVERYTHING)

    def _changed_parameters(self, comparison: changes.Comparison, engine: Engine) -> Iterator[str]:
        before, after = self._engine.project.analysis, engine.project.analysis
        for new, value in after.parameters.items():
            if (old := comparison.pairs.old(new)) and before.parameters.get(old) != value:
                yield f"{parameter_name(new)}: {parameter_text(old, before)} {_ARROW} {parameter_text(new, after)}"


def _is_in(selection: Selection, instance: Instance) -> bool:
    selected = selection.of(instance.context)
    return selected is None or instance in selected


def _changed_rules(comparison: changes.Comparison) -> Iterator[str]:
    """Describe the changes to what the rules that both models have demand."""
    for change in comparison.changes:
        rule = change.element.owner
        is_wording = change.how == changes.RENAMED or change.field in (fields.NAME, fields.DESCRIPTION)
        if rule.kind in rule_kinds.RULES and comparison.pairs.old(rule) and not is_wording:
            yield f"{change.what}: {change.old or 'none'} {_ARROW} {change.new or 'none'}"


def _before(figure: Figure, after: Tile) -> TileBefore:
    if not isinstance(before := figure.content, Tile):
        return TileBefore("not there before", is_changed=False)
    if (before.value, before.fraction) == (after.value, after.fraction):
        return TileBefore("as before", is_changed=False)
    text = f"before: {before.scale.text(before.value) or 'no value'}{f' ({before.fraction})' * bool(before.fraction)}"
    types = {type(before.value), type(after.value)}
    if before.value != after.value and (types <= {int, Decimal} or types == {timedelta}):
        text = f"{after.scale.change(before.value, after.value)}\n{text}"
    return TileBefore(text, is_changed=True)
