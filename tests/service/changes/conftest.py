import pytest

from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.service.batches import Batch
from bamstudio.service.opening import planned_start
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from bamstudio.validation.validator import require_valid
from tests.support.changes import as_event, stored_outcome


@pytest.fixture
def start(tmp_path, store):
    """Open the store with a model in this process, send it events, and return the plan and the stored results."""

    def start(model, *events, overrides=None, reorder_delay=None, **options):
        project = require_valid(load_project(model, overrides))
        settings = ServiceSettings(reorder_delay=reorder_delay, ended_in_memory=0)
        setup = ServiceOptions(project, settings, follows_wall=False, **options)
        plan = planned_start(Store(store), setup)
        with Store(store).writing() as connection:
            processor = Processor(connection, setup)
            processor.take(Batch(list(map(as_event, events))))
            processor.commit()
            return stored_outcome(plan, processor)

    return start
