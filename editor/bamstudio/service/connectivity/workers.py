"""Makes the threads that a model's bindings need."""

from bamstudio.project.connectivity import JMS, MAIL, Endpoint, OutboundBinding, inbound_bindings, outbound_bindings
from bamstudio.service.connectivity.addresses import Address, address_of
from bamstudio.service.connectivity.broker import load_library
from bamstudio.service.connectivity.consumer import Consumer
from bamstudio.service.connectivity.http_carrier import HttpCarrier
from bamstudio.service.connectivity.jms_carrier import JmsCarrier
from bamstudio.service.connectivity.mail_carrier import MailCarrier
from bamstudio.service.connectivity.sender import Sender
from bamstudio.service.connectivity.worker import Worker, log
from bamstudio.service.desk import Desk
from bamstudio.service.status import BindingState, BindingStatus


def binding_workers(desk: Desk) -> list[Worker]:
    """Raises `InputError` for what no retry can mend, such as a variable that is not set."""
    workers: list[Worker] = []
    for inbound in inbound_bindings(desk.setup.project):
        is_jms = inbound.endpoint.kind == JMS
        state = BindingState.CONNECTING if is_jms else BindingState.READY
        desk.status.bindings[inbound.id] = BindingStatus("inbound", inbound.endpoint.id, state)
        if is_jms:
            workers.append(Consumer(desk, inbound, _broker_address(inbound.endpoint)))
    for outbound in outbound_bindings(desk.setup.project):
        desk.status.bindings[outbound.id] = BindingStatus("outbound", outbound.endpoint.id, BindingState.READY)
        workers.append(_sender(desk, outbound))
    return workers


def _sender(desk: Desk, binding: OutboundBinding) -> Sender:
    endpoint = binding.endpoint
    if endpoint.kind == MAIL:
        address = address_of(endpoint, "smtp", "smtps")
        return Sender(desk, binding, address, MailCarrier(address, endpoint))
    if endpoint.kind == JMS:
        address = _broker_address(endpoint)
        return Sender(desk, binding, address, JmsCarrier(address, endpoint.destination))
    address = _with_warning(endpoint, address_of(endpoint, "http", "https"))
    return Sender(desk, binding, address, HttpCarrier(address))


def _broker_address(endpoint: Endpoint) -> Address:
    load_library()
    return _with_warning(endpoint, address_of(endpoint, "stomp", "stomp+ssl"))


def _with_warning(endpoint: Endpoint, address: Address) -> Address:
    if address.shows_secrets:
        log.warning("The endpoint %s has no TLS, so its secret crosses the network in clear.", endpoint.id)
    return address
