"""This module writes the service's status, KPIs and rules in Prometheus's text format."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import msgspec
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bamstudio.service.api import StatusReport, plain
from bamstudio.service.status import share_kept

SCRAPED_KPIS = "BAMSTUDIO_SCRAPED_KPIS"
"""The application's configuration keeps its `ScrapedKpis` under this key."""
_COUNTERS = {
    "accepted": ("accepted_events", "Events stored since this process started."),
    "duplicates": ("duplicate_events", "Events that had been accepted before."),
    "refused": ("refused_events", "Events turned away from a full queue."),
    "late_events": ("late_events", "Events that came after the grace, and were processed on arrival."),
    "alerts": ("alerts", "Outbound events in the store."),
    "failures": ("failures", "Failed events and timers in the store."),
}
_GAUGES = {
    "events_per_second": ("events_per_second", "Accepted over the last minute."),
    "queued": ("queued_events", "Events that wait to be stored."),
    "lag_seconds": ("lag_seconds", "From queueing to commit, for the last batch."),
    "waiting_events": ("waiting_events", "Events that are held for reordering or wait for a retry."),
    "held_events": ("held_events", "Stored events that wait for the grace to pass, or for a source."),
    "unpublished": ("unpublished_events", "Events that the plain tables and summaries lack."),
    "active_instances": ("active_instances", "Instances that have not ended."),
}
_OF_THE_STORE = {field.name for field in msgspec.structs.fields(StatusReport) if field.default == 0}
_BINDING_METRICS = {
    "accepted": (CounterMetricFamily, "accepted_events", "Events stored from an inbound binding."),
    "discarded": (CounterMetricFamily, "discarded_messages", "Inbound messages that matched no classifier."),
    "sent": (CounterMetricFamily, "sent_messages", "Messages that reached their endpoint."),
    "backlog": (GaugeMetricFamily, "backlog", "Messages that wait to be sent."),
    "refused": (GaugeMetricFamily, "refused_messages", "Messages that are set aside."),
}


class _StatusCollector(Collector):
    """This Prometheus collector yields the metrics of one status document, and the values of KPIs."""

    def __init__(self, status: dict[str, Any], kpis: dict[str, Any]) -> None:
        self._status, self._kpis = status, kpis

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield GaugeMetricFamily("bamstudio_ready", "1 when events are accepted.", status["state"] == "ready")
        is_wrong = bool(status["clock_problem"])
        yield GaugeMetricFamily(
            "bamstudio_clock_problem", "1 while the machine's or the model's clock is off.", is_wrong
        )
        for family, members in ((CounterMetricFamily, _COUNTERS), (GaugeMetricFamily, _GAUGES)):
            yield from (
                family(f"bamstudio_{name}", text, status[key]) for key, (name, text) in members.items() if key in status
            )
        fates = CounterMetricFamily("bamstudio_events", "Processed events, by fate.", labels=["fate"])
        for fate, count in status.get("events", {}).items():
            fates.add_metric([fate], count)
        lag = GaugeMetricFamily(
            "bamstudio_source_lag_seconds", "Since a source was read to its end.", labels=["source"]
        )
        collected = CounterMetricFamily("bamstudio_collected_events", "Events read from a source.", labels=["source"])
        gaps = GaugeMetricFamily("bamstudio_source_gaps", "Places where a source has lost events.", labels=["source"])
        for name, source in status["sources"].items():
            gaps.add_metric([name], len(source["gaps"]))
            lag.add_metric([name], source["lag_seconds"])
            collected.add_metric([name], source["collected"])
        yield from (fates, lag, collected, gaps)
        yield from _binding_metrics(status["bindings"])
        yield from _rule_metrics(status["rules"])
        kpis = GaugeMetricFamily("bamstudio_kpi", "The value of a KPI, with durations in seconds.", labels=["kpi"])
        for kpi, value in self._kpis.items():
            if (number := _number_of(value)) is not None:
                kpis.add_metric([kpi], number)
        yield kpis


def _number_of(value: object) -> float | None:
    """Return a KPI's value as Prometheus takes it, or None if it is empty or has no such form."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        return value.timestamp() if value.tzinfo else None
    return float(Decimal(value)) if isinstance(value, int | float | Decimal) else None


def _rule_metrics(rules: dict[str, dict[str, int]]) -> Iterator[Metric]:
    verdicts = GaugeMetricFamily("bamstudio_rule_instances", "Instances, by verdict.", labels=["rule", "verdict"])
    shares = GaugeMetricFamily("bamstudio_rule_share_kept", "Met, as a share of met and violated.", labels=["rule"])
    for rule, counts in rules.items():
        for verdict, count in counts.items():
            verdicts.add_metric([rule, verdict], count)
        if (share := share_kept(counts)) is not None:
            shares.add_metric([rule], share)
    yield from (verdicts, shares)


def _binding_metrics(bindings: dict[str, dict[str, Any]]) -> Iterator[Metric]:
    ready = GaugeMetricFamily("bamstudio_binding_ready", "1 unless it is held up.", labels=["binding"])
    for binding, report in bindings.items():
        ready.add_metric([binding], report["state"] == "ready")
    yield ready
    for key, (family, name, text) in _BINDING_METRICS.items():
        metric = family(f"bamstudio_binding_{name}", text, labels=["binding"])
        for binding, report in bindings.items():
            if key in report:
                metric.add_metric([binding], report[key])
        yield metric


def metrics_text(report: StatusReport, kpis: dict[str, Any]) -> bytes:
    status = plain(report)
    # Before the store is open, a count of zero would look like a reset of the counter.
    known = status if report.events else {key: value for key, value in status.items() if key not in _OF_THE_STORE}
    return generate_latest(_StatusCollector(known, kpis))
