"""This module describes what KPIs, cubes and the figures of rules aggregate, and gives the types of the results."""

from dataclasses import dataclass
from decimal import Decimal

from bamstudio.analysis.analysis import Analysis
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

SHARE, PERCENTILE = "bs:share", "bs:percentile"
SHARE_KEPT, SHARE_OF_ROUNDS = "share_kept", "share_of_rounds"
"""These functions give the share of a rule's decided instances, or of a promise's decided rounds, that were kept."""
SHARES = (SHARE, SHARE_KEPT, SHARE_OF_ROUNDS)
LATEST_VIOLATIONS = "latest_violations"


@dataclass(frozen=True, eq=False)
class Measure:
    """A measure is a function of one value of many instances."""

    id: str
    name: str
    function: str
    source: Element | None
    """This is the value that is aggregated. None stands for the instance itself."""
    percentile: Decimal = Decimal(50)
    condition: Term | None = None
    """This is what an instance must meet to be part of a share."""
    only_started: bool = False
    """If true, the source is a stopwatch, and it is taken as empty until it has started."""
    verdict: str = ""
    """If given, only the instances with this verdict are counted."""
    is_part_of_share: bool = False
    """If true, this is one of the counts that a rule's share is shown with."""
    is_working_time: bool = False
    only_stopped: bool = False
    """If true, `only_started` is true too, and the stopwatch is also taken as empty unless a control has stopped it."""

    @property
    def is_of_rule(self) -> bool:
        """Return whether this is one of the measures that a rule gives to every cube of its context."""
        return self.is_part_of_share or self.function in (SHARE_KEPT, SHARE_OF_ROUNDS)

    @property
    def only_counts(self) -> bool:
        """Return whether the result depends only on how many instances have a value, or meet a condition."""
        return self.function in ("count", *SHARES)

    @property
    def is_quantity(self) -> bool:
        """Return whether the measure gives a number or a duration."""
        type_ = result_type(self.function, (self.source and self.source.value_type) or Type.INTEGER)
        return type_ in (*NUMBERS, Type.DURATION)


def measure_of(element: Element, analysis: Analysis) -> Measure:
    """Return what a cube's measure, or the aggregate of a KPI, says in a valid model."""
    function_field, value_field = kinds.AGGREGATING[element.kind]
    function, source = element.get(function_field), analysis.targets[element, value_field]
    only_stopped = source.kind is kinds.STOPWATCH and element.flag(fields.ONLY_STOPPED)
    return Measure(
        element.id,
        element.name,
        function,
        source,
        written_values.typed(element, fields.PERCENTILE, Type.DECIMAL) if function == PERCENTILE else Decimal(50),
        analysis.term(element, fields.SHARE_CONDITION),
        only_stopped or (source.kind is kinds.STOPWATCH and element.flag(fields.ONLY_STARTED)),
        is_working_time=source in analysis.working_times,
        only_stopped=only_stopped,
    )


def verdict_counts(rule: Element) -> list[Measure]:
    """Return a measure for each verdict that a rule can have, which counts the instances that have it."""
    verdicts = rule_kinds.VERDICTS if rule.kind is rule_kinds.PROMISE else (rule_kinds.MET, rule_kinds.VIOLATED)
    source = rule.by_id["verdict"]
    return [
        Measure(f"{rule.id}/{word}", f"{rule.name}: {word}", "count", source, verdict=word, is_part_of_share=True)
        for word in verdicts
    ]


def measures_of_rule(rule: Element) -> list[Measure]:
    """Return a rule's share kept and its counts. A repeating promise has them by rounds as well."""
    values = rule.by_id
    share = Measure(f"{rule.id}/{SHARE_KEPT}", f"{rule.name}: share kept", SHARE_KEPT, values["verdict"])
    if not rule.flag(rule_kinds.REPEATS):
        return [share, *verdict_counts(rule)]
    rounds = (
        Measure(f"{rule.id}/rounds_{word}", f"{rule.name}: rounds {word}", "sum", values[name], is_part_of_share=True)
        for word, name in (("kept", "kept"), ("violated", "violations"))
    )
    return [share, *verdict_counts(rule), share_of_rounds(rule), *rounds]


def share_of_rounds(promise: Element) -> Measure:
    name = f"{promise.name}: share of rounds kept"
    return Measure(f"{promise.id}/{SHARE_OF_ROUNDS}", name, SHARE_OF_ROUNDS, promise.by_id["rounds"])


def stopwatches_measured_with(analysis: Analysis, *flags: Field) -> set[Element]:
    """Return the stopwatches of the KPIs and measures that have one of these flags."""
    sources = (
        analysis.target(element, kinds.AGGREGATING[element.kind][1])
        for element in analysis.model.of_kind(*kinds.AGGREGATING)
        if any(map(element.flag, flags))
    )
    return {source for source in sources if source and source.kind is kinds.STOPWATCH}


def result_type(function: str, source: Type) -> Type | None:
    """Return the type of an aggregate of `source` values, or None if the function does not work on that type."""
    if function in ("count", "countdistinct"):
        return Type.INTEGER
    if function in SHARES:
        return Type.DECIMAL
    if function in ("min", "max"):
        return source
    if source in NUMBERS:
        return source if function == "sum" else Type.DECIMAL
    return source if source is Type.DURATION and function != "variance" else None
