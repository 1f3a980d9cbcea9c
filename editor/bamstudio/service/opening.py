"""This module brings a new engine to the state of a store, by loading that state or by rebuilding it."""

from sqlalchemy import Connection

from bamstudio.service.feeding import Feeder
from bamstudio.service.options import ServiceOptions
from bamstudio.service.rebuilding import rebuild, require_all_inputs
from bamstudio.service.store.compatibility import replace_model, require_compatible, take_over
from bamstudio.service.store.outbox import Outbox
from bamstudio.service.store.recorder import Recorder


def check_store(connection: Connection, options: ServiceOptions) -> None:
    """Raise `InputError` if a service with these options could not open the store. This only reads."""
    if not options.rebuilds:
        require_compatible(connection, options.project, options.follows_wall)


def open_state(
    connection: Connection, options: ServiceOptions, recorder: Recorder, feeder: Feeder, outbox: Outbox
) -> None:
    """Fill the recorder's engine from the store, and record the model as the store's. The caller commits."""
    if options.rebuilds:
        if not options.accepts_loss:
            require_all_inputs(connection)
        rebuild(connection, recorder, feeder, options.follows_wall)
        recorder.on_alerts = outbox.put  # Set only now, so old alerts are not sent again.
        replace_model(connection, options.project, options.follows_wall)
    else:
        is_same_model = take_over(connection, options.project, options.follows_wall)
        recorder.on_alerts = outbox.put
        recorder.resume(is_same_model=is_same_model)
