"""KPIs and rules are in the metrics, and their history is kept at a fixed interval."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from prometheus_client.parser import text_string_to_metric_families

from bamstudio.service.kpi_history import Series
from tests.support import models as m
from tests.support.changes import amount, event, total, version
from tests.support.commands import refusal
from tests.support.serving import eventually
from tests.support.summaries import aggregate, kpi

EVENTS = [event("Open", 0, key, n=2) for key in "abcd"] + [event("Step", 1), event("Step", 30, "b")]
SECOND = timedelta(seconds=1)


def write(folder, *figures, rule="reply", former=None, settings="history_interval: PT1S"):
    (folder / "service.yaml").write_text(settings)
    reply = m.rule("promise", rule, m.role("until", "step"), within=m.minutes(10), **{"bs:formerIds": former})
    members = amount(), amount("unset", "decimal", "x"), m.stopwatch("age", startedWhen="open"), m.inbound("step")
    return version(folder, *members, reply, figures=figures)


def age(name="mean_age", **attributes):
    return kpi(name, aggregate("avg", "age"), type="duration", **attributes)


def scraped(service, name):
    families = text_string_to_metric_families(service.get("/metrics"))
    return {next(iter(each.labels.values())): each.value for f in families for each in f.samples if each.name == name}


def samples(service, query=""):
    return service.get(f"/history?limit=1000{query}")["items"]


def next_samples(service):
    """Return all samples, once one has been taken after this call."""
    now = datetime.now(UTC)
    return eventually(lambda: (found := samples(service)) and time_of(found[-1]) > now and found)


def time_of(sample):
    return datetime.fromisoformat(sample["time"])


def test_a_scrape_has_kpis_and_shares_and_never_waits_for_the_store(serve, tmp_path):
    model = write(tmp_path, total(), age(), kpi("empty", aggregate("avg", "unset")), settings="history_interval: PT0S")
    service = serve(model, "--clock", "event")
    assert scraped(service, "bamstudio_rule_share_kept") == {}
    service.post("/events", EVENTS)
    assert eventually(lambda: scraped(service, "bamstudio_kpi") == {"total": 8, "mean_age": 1800})
    assert scraped(service, "bamstudio_rule_share_kept") == {"reply": 0.25}
    standby = serve(model, "--clock", "event", state="standby")
    assert scraped(standby, "bamstudio_kpi") == {}
    with closing(sqlite3.connect(tmp_path / "M.store.sqlite")) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        pool.submit(service.post, "/events", event("Open", 30, "e", n=1))
        eventually(lambda: service.get("/status")["queued"])
        assert scraped(service, "bamstudio_kpi")["total"] == 8
        other.rollback()
    assert samples(service) == []
    service.kill()
    assert eventually(lambda: scraped(standby, "bamstudio_kpi").get("total") == 9)


def test_the_history_has_gaps_and_outlives_renames_and_a_rebuild(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(write(tmp_path, total(), total(name="other"), age(enableKpiHistory="false")), *options)
    service.post("/events", EVENTS)
    last = next_samples(service)[-1]
    counts = {"met": 1, "violated": 3, "pending": 0, "cancelled": 0, "share_kept": Decimal("0.25")}
    assert (last["kpis"], last["rules"]) == ({"total": 8, "other": 8}, {"reply": counts})
    assert (last["clock"], time_of(last).microsecond) == ("2026-01-05T09:30:00Z", 0)
    service.kill()
    stopped = datetime.now(UTC)
    started = eventually(lambda: (now := datetime.now(UTC)) > stopped + 2 * SECOND and now)

    model = write(tmp_path, total(name="sum", former="total"), age("other"), rule="answer", former="reply")
    service = serve(model, *options, "--rebuild")
    found = next_samples(service)
    assert not [sample for sample in found if stopped < time_of(sample) < started]
    assert last | {"kpis": {"sum": 8}, "rules": {"answer": counts}} in found
    assert found[-1]["kpis"] == {"sum": 8, "other": "PT30M"}
    chosen = samples(service, f"&kpi=sum&from={last['time']}&to={found[-1]['time']}")
    assert (chosen[0], time_of(chosen[-1]) < time_of(found[-1])) == (last | {"kpis": {"sum": 8}, "rules": {}}, True)
    page = service.get("/history?limit=1")
    assert service.get(f"/history?limit=1&after={page['next']}")["items"] == found[1:2]
    assert "Did you mean 'sum'?" in service.request("GET", "/history?kpi=summ")[1]["error"]


def test_old_samples_are_deleted(serve, tmp_path):
    service = serve(write(tmp_path, total(), settings="{history_interval: PT1S, history_retention: PT1S}"))
    first = next_samples(service)[0]
    found = eventually(lambda: first not in (found := samples(service)) and found)
    assert time_of(found[-1]) - time_of(found[0]) <= SECOND
    assert "Whole seconds" in refusal("serve", write(tmp_path, total(), settings="history_interval: PT0.001S"))


def test_series_follow_a_swap_of_ids():
    series = Series({"a": 1, "b": 2}, last=2)
    series.fit(series.kpis, {"a": "b", "b": "a"}, dict.fromkeys("abc", False))
    assert series.kpis == {"a": 2, "b": 1, "c": 3}
