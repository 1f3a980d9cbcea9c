"""This module writes the report of a replay."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bamstudio.dashboard.figures import MOST_ROWS, Figure
from bamstudio.dashboard.html_report import Report
from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.queries import CaseLogs
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.folder import INSTANCES

_WITHOUT_STEPS = "Spark keeps no steps and no history, so there is no process map, and no KPI is drawn over time."
_WITHOUT_INSTANCES = (
    "Spark has written the instances to the folder of results, so this report has only totals: "
    "no chart, no process map and no list of violations."
)


def export_report(
    result: ReplayResult, sources: Sequence[str], gadgets: Sequence[Gadget], path: Path, ran_on_spark: bool
) -> None:
    """Write a report with these gadgets. Unless it ran on Spark, the replay must have recorded steps."""
    engine, latest = result.engine, list(deque(result.outbound, MOST_ROWS))[::-1]
    figures = partial(result.figure_builder.figures, alerts=latest, alert_count=len(result.outbound))
    report = partial(Report, engine, result.account, sources)
    if not ran_on_spark:
        log = CaseLogs(engine).log(CaseFilter()) if engine.population.contexts else None
        report(gadgets, figures, log).write(path)
    elif engine.population.instances or not (result.counts and result.counts[INSTANCES]):
        report(gadgets, figures, missing=_WITHOUT_STEPS).write(path)
    else:

        def totals(wanted: Sequence[Gadget]) -> list[Figure]:
            # The engine cannot count the cases that they cover.
            return [figure._replace(covers="") for figure in figures(wanted)]

        shown = [*(Gadget("tile", rule=id_) for id_ in engine.verdicts.rules), Gadget("kpis")]
        report(shown, totals, has_instances=False, missing=_WITHOUT_INSTANCES).write(path)
