"""A store meets a model whose time zone has changed, as it does when one without a zone of its own is upgraded."""

from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from bamstudio.events.event import Event
from bamstudio.project.digest import digest_of
from bamstudio.project.formats.service_settings import Purge, read_settings
from bamstudio.project.loading import load_project
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.serving import purge

EVENING = datetime(2026, 3, 10, 22, tzinfo=UTC)
SETTINGS = "version: 1\nsummaries: {steps: {event: Step}}\npurges: [{event: Add, to: 2026-01-01}]\n"


@pytest.fixture
def running(tmp_path, store):
    @contextmanager
    def start(zone):
        (tmp_path / "service.yaml").write_text(SETTINGS)
        project = load_project(m.write_model(tmp_path, m.thing(), zone=zone))
        with Store(store).writing() as connection:
            yield Processor(connection, ServiceOptions(project, read_settings(project), follows_wall=False))

    return start


def days_after_a_step(processor):
    processor.take(Batch([Event("Step", EVENING, {"at": "2026-03-10T12:00:00"}, "test", 1)]))
    processor.commit()
    processor.publish()
    rows = processor.publisher.summaries["steps"].rows("day", None, None, "", 10)
    processor.commit()
    return {row["start"][:10]: row["count"] for _, row in rows}


def test_a_summary_is_counted_again_in_the_models_zone(running):
    with running(None) as processor:
        assert days_after_a_step(processor) == {"2026-03-10": 1}
    with running("Asia/Tokyo") as processor:
        assert days_after_a_step(processor) == {"2026-03-11": 2}


def test_a_summary_of_purged_events_goes_on_in_its_zone(running, caplog):
    with running(None) as processor:
        days_after_a_step(processor)
        purge(processor, Purge(end=datetime(2027, 1, 1, tzinfo=UTC)))
    with running("Asia/Tokyo") as processor:
        assert days_after_a_step(processor) == {"2026-03-10": 2}
    assert "The summary steps stays in UTC" in caplog.text


def test_a_purge_ends_at_local_midnight(running):
    with running("Asia/Tokyo") as processor:
        assert processor.options.settings.purges[0].end == datetime(2025, 12, 31, 15, tzinfo=UTC)


def test_totals_that_the_same_text_gave_in_utc_are_not_taken_over(tmp_path):
    path = m.write_model(tmp_path, m.thing(), more=m.calendar("Asia/Tokyo"))
    in_utc = load_project(path)
    in_utc.model.root.model_zone = UTC
    assert digest_of(in_utc) != digest_of(load_project(path))
