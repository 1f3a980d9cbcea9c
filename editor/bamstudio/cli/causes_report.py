"""This module chooses the outcome that `bamstudio explore` is to look into, and presents what goes with it."""

from collections.abc import Iterator
from typing import Any

from bamstudio.analysis.cubes import named
from bamstudio.cli.report import table_lines
from bamstudio.cli.terminal import printable
from bamstudio.errors import InputError, quoted
from bamstudio.events.definitions import loose_name
from bamstudio.explore.causes.factors import Factor
from bamstudio.explore.causes.query import CauseList
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model


def wanted_rule(model: Model, id_: str, context: str) -> Element:
    """Return the rule with this id or, for "", the only one. It must be in the context, if one is named."""
    rules = {
        rule.id: rule for rule in model.of_kind(*rule_kinds.RULES) if rule.context and context in ("", rule.context.id)
    }
    holder = f"the context {quoted(context)}" if context else "the model"
    if not rules:
        raise InputError(f"--causes: {holder} has no rules. --slow lists what goes with slow cases.")
    if not id_ and len(rules) > 1:
        raise InputError(f"--causes: {holder} has several rules. Name one of them: {', '.join(rules)}.")
    return named(rules, id_ or next(iter(rules)), f"--causes: {holder} has no rule")


def causes_document(causes: CauseList, rule: Element | None) -> dict[str, Any]:
    """Return the keys that `--causes` and `--slow` add to the JSON document."""
    outcome = {"rule": rule.id} if rule else {"slower_than": causes.slow_limit if causes.cases else None}
    return {
        "outcome": outcome | {"cases": causes.cases, "violated": causes.violated, "tried": causes.tried},
        "causes": (
            _record(cause.factor)
            | {
                "cases": cause.cases,
                "violated": cause.violated,
                "beyond_usual": round(cause.excess),
                "alike": list(map(_record, cause.alike)),
            }
            for cause in causes.rows
        ),
    }


def causes_lines(causes: CauseList, rule: Element | None) -> Iterator[str]:
    """Yield the ranked list as a table, or the reason why it is empty."""
    yield printable(f"What goes with violations of {rule.name}" if rule else "What goes with slow cases")
    sentences = (causes.summary(), "" if causes.rows else causes.reason_for_no_rows())
    yield from (f"  {sentence}" for sentence in sentences if sentence)
    if causes.rows:
        header = ["value or step", "violated" if rule else "slow", "beyond the usual", "much the same cases"]
        rows = (
            [cause.factor.in_words(), cause.counts_in_words(), f"{cause.excess:,.0f}", cause.alike_in_words()]
            for cause in causes.rows
        )
        yield from table_lines([header, *rows])


def _record(factor: Factor) -> dict[str, Any]:
    field = factor.column if loose_name(factor.column) == loose_name(factor.field) else factor.field
    return {"field": field, "value": factor.value, "kind": factor.kind.value}
