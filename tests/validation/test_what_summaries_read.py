import pytest

from tests.support.models import context, every, inbound, key, mapping, metric, tag, trigger
from tests.support.rule_fixtures import problems_in
from tests.support.summaries import (
    THING,
    action,
    aggregate,
    cube,
    cubes,
    diagram,
    diagrams,
    dimension,
    formula,
    kpi,
    kpis,
    measure,
    summarised,
    where,
    with_kpi,
)

OTHER = context("Other", inbound("add", creates=True), key("add/extendedData/id"))
TOTAL = kpi("total", aggregate("sum", "n"))


@pytest.mark.parametrize(
    ("words", "model"),
    [
        ("only KPIs and parameters", with_kpi(formula(f"{THING}/n"))),
        ("only parameters", with_kpi(aggregate("sum", "n", where("n", "equals", "x")))),
        (
            "only the instance's values",
            with_kpi(aggregate("bs:share", "n", tag("bs:condition", expression="open/extendedData/n = 1"))),
        ),
        ("Fill in 'Condition'", with_kpi(aggregate("bs:share", "n"))),
        ("a decimal is needed", with_kpi(aggregate("sum", "n", where("n", "equals", "'one'")))),
        ("not a value of Thing", summarised(kpis(kpi("k", aggregate("count", "Other/key"))), members=[OTHER])),
        ("not the KPI total", summarised(kpis(TOTAL, trigger("t", onValueChange="total")))),
        ("Read a KPI that aggregates it", summarised(kpis(trigger("t", every(hours=1), when=f"{THING}/n > 1")))),
        (
            "Only KPI contexts and diagrams",
            summarised(kpis(TOTAL), members=[metric("m", "decimal", mapping("/M/KM/All/total", "step"))]),
        ),
        (
            "no 'Thingy'",
            summarised(cubes(cube(measure("m", "sum", "n"), dimension("d", "n")))).replace(f'"{THING}"', '"Thingy"'),
        ),
        ("no 'bx'", summarised(diagrams(diagram(action("hideShapes", "bx"))))),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_one_wrong_name_gives_one_error(tmp_path, words, model):
    [problem] = problems_in(tmp_path, model)
    assert words in problem.message
