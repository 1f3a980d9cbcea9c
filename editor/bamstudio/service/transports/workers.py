"""Makes the threads that a model's bindings need."""

from bamstudio.connectivity.bindings import JMS, MAIL, Endpoint, OutboundBinding, inbound_bindings, outbound_bindings
from bamstudio.service.status import BindingState, BindingStatus
from bamstudio.service.transports.addresses import Address, address_of
from bamstudio.service.transports.broker import load_library
from bamstudio.service.transports.consumer import Consumer
from bamstudio.service.transports.http import HttpTransport
from bamstudio.service.transports.jms import JmsTransport
from bamstudio.service.transports.mail import MailTransport
from bamstudio.service.transports.sender import Sender
from bamstudio.service.transports.worker import BindingWorker, log
from bamstudio.service.writer import Writer


def binding_workers(writer: Writer) -> list[BindingWorker]:
    """Raises `InputError` for what no retry can mend, such as a variable that is not set."""
    workers: list[BindingWorker] = []
    for inbound in inbound_bindings(writer.setup.project):
        is_jms = inbound.endpoint.kind == JMS
        state = BindingState.CONNECTING if is_jms else BindingState.READY
        writer.status.bindings[inbound.id] = BindingStatus("inbound", inbound.endpoint.id, state)
        if is_jms:
            workers.append(Consumer(writer, inbound, _broker_address(inbound.endpoint)))
    for outbound in outbound_bindings(writer.setup.project):
        writer.status.bindings[outbound.id] = BindingStatus("outbound", outbound.endpoint.id, BindingState.READY)
        workers.append(_sender(writer, outbound))
    return workers


def _sender(writer: Writer, binding: OutboundBinding) -> Sender:
    endpoint = binding.endpoint
    if endpoint.kind == MAIL:
        address = address_of(endpoint, "smtp", "smtps")
        return Sender(writer, binding, address, MailTransport(address, endpoint))
    if endpoint.kind == JMS:
        address = _broker_address(endpoint)
        return Sender(writer, binding, address, JmsTransport(address, endpoint.destination))
    address = _with_warning(endpoint, address_of(endpoint, "http", "https"))
    return Sender(writer, binding, address, HttpTransport(address))


def _broker_address(endpoint: Endpoint) -> Address:
    load_library()
    return _with_warning(endpoint, address_of(endpoint, "stomp", "stomp+ssl"))


def _with_warning(endpoint: Endpoint, address: Address) -> Address:
    if address.shows_secrets:
        log.warning("The endpoint %s has no TLS, so its secret crosses the network in clear.", endpoint.id)
    return address
