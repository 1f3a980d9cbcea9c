"""This module makes the threads that a model's bindings need.

Each endpoint kind has a module of its name in this package. That module has a function `transport`, which sends
messages. If the service fetches messages from such endpoints, it also has a function `consumer`.
"""

from importlib import import_module
from types import ModuleType

from bamstudio.connectivity.bindings import Endpoint, inbound_bindings, outbound_bindings
from bamstudio.service.status import BindingState, BindingStatus
from bamstudio.service.transports.addresses import Address, address_of
from bamstudio.service.transports.sender import Sender
from bamstudio.service.transports.worker import BindingWorker, log
from bamstudio.service.writer import Writer


def binding_workers(writer: Writer) -> list[BindingWorker]:
    """Return the threads, not yet started. Raises `InputError` for a fault that no retry can fix."""
    workers: list[BindingWorker] = []
    for inbound in inbound_bindings(writer.options.project):
        endpoint = inbound.endpoint
        state = BindingState.READY if endpoint.kind.is_web else BindingState.CONNECTING
        writer.status.bindings[inbound.id] = BindingStatus("inbound", endpoint.id, state)
        if not endpoint.kind.is_web:
            workers.append(module_for(endpoint).consumer(writer, inbound, _checked_address(endpoint)))
    for outbound in outbound_bindings(writer.options.project):
        endpoint = outbound.endpoint
        writer.status.bindings[outbound.id] = BindingStatus("outbound", endpoint.id, BindingState.READY)
        address = _checked_address(endpoint)
        workers.append(Sender(writer, outbound, address, module_for(endpoint).transport(address, endpoint)))
    return workers


def module_for(endpoint: Endpoint) -> ModuleType:
    return import_module(f"{__package__}.{endpoint.kind.name}")


def _checked_address(endpoint: Endpoint) -> Address:
    address = address_of(endpoint)
    if address.shows_secrets and not endpoint.kind.upgrades_to_tls:
        log.warning("The endpoint %s has no TLS, so its secret crosses the network in clear.", endpoint.id)
    return address
