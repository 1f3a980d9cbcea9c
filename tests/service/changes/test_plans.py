"""The plan of a change, as `serve --dry-run` prints it and a start logs it."""

import re

from sqlalchemy import inspect

from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.changes import amount, event, late, parameter, total, version
from tests.support.commands import bamstudio, refusal

BIG = m.trigger("big", onValueChange="amount", when="amount > limit")


def limited(folder, *members, sla="PT1H", limit=1000):
    parameters = parameter("sla", "duration", sla) + parameter("limit", "integer", limit)
    return version(folder, late(), *members, more=parameters)


def dry_run(model, *options):
    result = bamstudio("serve", model, "--dry-run", *options)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def content(store):
    with Store(store).snapshot() as connection:
        tables = inspect(connection).get_table_names()
        return {name: sorted(map(repr, connection.exec_driver_sql(f"SELECT * FROM {name}"))) for name in tables}


def test_a_dry_run_writes_nothing_works_beside_a_service_and_says_what_the_start_logs(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(limited(tmp_path, amount()), *options)
    service.post("/events", [event("Open", 0, "a", n=5), event("Open", 20, "b", n=6), event("Open", 40, "c", n=7)])
    changed = limited(
        tmp_path, amount("value", former="amount"), m.metric("double", "integer", "value * 2"), sla="PT30M"
    )
    plan = dry_run(changed, *options)
    assert service.post("/events", event("Other", 40))["accepted"] == 1
    service.stop()
    before = content(store)
    assert dry_run(changed, *options) == plan
    assert content(store) == before
    assert plan.partition("Reporting tables:")[0].splitlines() == [
        "The model or its parameters have changed since the store was last opened.",
        "Stored values:",
        "  amount of Thing is renamed to value, and keeps its values in 3 instances.",
        "  double of Thing is new. It is worked out for 3 instances.",
        "Parameters:",
        "  sla changes from PT1H to PT30M.",
        "Open deadlines:",
        "  late of Thing has 3 deadlines: 3 moved earlier. "
        "That puts 1 in the past, where the trigger is tested at once.",
    ]
    assert re.search("Reporting tables:\n.*context_thing.*amount.*value", plan)
    service = serve(changed, *options)
    assert plan in re.sub(r"(?m)^[\d-]+ [\d:]+ ", "", service.log.read_text())
    assert [alert["data"]["id"] for alert in service.get("/alerts")["items"]] == ["a"]
    with Store(store).snapshot() as connection:
        published = connection.exec_driver_sql('SELECT value, "double" FROM context_thing ORDER BY instance_id')
        assert published.all() == [(5, 10), (6, 12), (7, 14)]
        assert "amount" not in [column["name"] for column in inspect(connection).get_columns("context_thing")]
    assert dry_run(changed, *options) == "The store last ran this same model.\n"


def test_a_dry_run_makes_no_store(tmp_path, store):
    model = version(tmp_path)
    before = set(tmp_path.iterdir())
    assert "The store is new" in dry_run(model, "--store", store)
    assert set(tmp_path.iterdir()) == before
    assert content(store) == {}


def test_a_dry_run_on_a_file_that_is_no_store_says_so(tmp_path):
    (tmp_path / "notes.sqlite").write_bytes(b"SQLite format 3\0" + b"?" * 200)
    assert "Cannot read this store" in refusal(
        "serve", version(tmp_path), "--dry-run", "--store", tmp_path / "notes.sqlite"
    )


def test_a_lowered_limit_and_a_missing_override_are_told(start, tmp_path):
    start(limited(tmp_path, amount(), BIG), event("Open", 0, "a", n=600), event("Open", 1, "b", n=400))
    plan = start(limited(tmp_path, amount(), BIG), overrides={"limit": "500"}).plan
    assert "limit changes from 1000 to 500." in plan
    assert "applies to big of Thing" in plan
    assert "the 2 open instances will not be looked at again" in plan
    plan = start(limited(tmp_path, amount(), BIG)).plan
    assert "limit goes back from 500 to the model's 1000, because the last start had --set limit=500" in plan


def test_another_expression_is_told_and_a_rename_in_it_is_not(start, tmp_path):
    def model(name, factor):
        return version(tmp_path, amount(name), m.metric("fee", "integer", f"{name} * {factor}"))

    start(model("amount", 2), event("Open", 0, n=5))
    assert "defined differently" not in start(model("value", 2), renames=[("amount", "value")]).plan
    outcome = start(model("value", 3))
    assert "fee of Thing is defined differently. Its stored values stay" in outcome.plan
    assert outcome.of("fee") == [10]


def test_a_changed_summary_is_counted_again_unless_its_events_are_purged(serve, tmp_path):
    settings, model = tmp_path / "service.yaml", version(tmp_path)
    settings.write_text("summaries: {opened: {event: Open}}")
    service = serve(model, "--clock", "event")
    service.post("/events", event("Open", 0, n=1))
    settings.write_text("summaries: {opened: {event: Open, sum: n}}")
    assert "The table summary_opened is counted again" in dry_run(model, "--clock", "event")
    service.post("/purge", {"to": "2027-01-01"})
    assert "The summary opened is defined differently" in refusal("serve", model, "--clock", "event", "--dry-run")


def test_a_rebuild_reads_the_archives(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(model := version(tmp_path, amount(), figures=[total()]), *options)
    service.post(
        "/events", [event("Open", minute, str(minute), n=1) for minute in range(42)] + [event("Close", 50, "0")]
    )
    assert service.post("/purge", {"to": "2026-01-05T09:41:00Z", "archive": True})["purged"] == 41
    state = service.get("/state")
    service.stop()
    assert "2 stored events and 41 from archives" in dry_run(model, *options, "--rebuild")
    for _ in range(2):
        service = serve(model, *options, "--rebuild")
        assert service.get("/state") == state
        service.stop()
    assert len(content(store)["bam_inputs"]) == 2
    (tmp_path / "archive").rename(tmp_path / "elsewhere")
    assert "would lack 41 events" in refusal("serve", model, "--port", 0, *options, "--rebuild")
    assert "What 41 purged events did is lost" in dry_run(model, *options, "--rebuild", "--accept-loss")
