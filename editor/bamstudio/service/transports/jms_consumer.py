"""This module takes messages from a broker's queue or topic, and acknowledges each once it is stored."""

import math
import time
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from uuid import uuid4

from bamstudio.connectivity.bindings import InboundBinding
from bamstudio.connectivity.classifiers.classify import ClassifiedMessage, Classifiers
from bamstudio.events.event import Event
from bamstudio.service.batches import Batch, Delivery
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.store.unread_messages import unread_event
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.jms_bodies import CONVERSION, body_of_frame, is_converted, lacks_content
from bamstudio.service.transports.jms_broker import Broker, StompFrame
from bamstudio.service.transports.worker import POLL_SECONDS, BindingWorker, log
from bamstudio.service.writer import BusyError, Writer

_MAX_UNACKNOWLEDGED = 500
_GATHERING_SECONDS = 0.5
_SILENCE_SECONDS = 1
_CONVERSION_TRIAL_SECONDS = 10
_LEFT_PER_SUBSCRIPTION = 100
"""ActiveMQ stalls after 200 messages in a row that are not acknowledged. A new subscription makes it go on."""
_NO_CONTENT = (
    "The broker gave no content, so the message is left at the broker. It is empty, or is a map, an object or a "
    "stream that the broker cannot write as text."
)


class JmsConsumer(BindingWorker):
    """A JMS consumer is the thread that turns the messages of one inbound binding into stored events."""

    def __init__(self, writer: Writer, binding: InboundBinding, address: Address) -> None:
        super().__init__(writer, binding.id, address)
        self._destination = binding.endpoint.destination
        self._classifiers = Classifiers(writer.options.project, binding)
        self._broker: Broker | None = None
        self._subscription = ""
        self._is_drained, self._last_heard = False, 0.0
        writer.watermark.expect(self.name)

    def work(self) -> None:
        self._subscription = self.writer.read(lambda processor: processor.inbound.subscription(self.name))
        # A broker that cannot convert a message drops the connection, so it is asked only when there is a need.
        can_convert = True
        while not self._read(stops_without_content=can_convert):
            started = time.monotonic()
            with suppress(OSError):
                self._read(converts=True)
            can_convert = time.monotonic() > started + _CONVERSION_TRIAL_SECONDS

    def _read(self, converts: bool = False, stops_without_content: bool = False) -> bool:
        """Take messages while the service may work. Return False if that ends early, at one without content."""
        left: set[str] = set()
        while self.may_work:
            left_before = len(left)
            broker = self._subscribe(_MAX_UNACKNOWLEDGED + left_before, CONVERSION if converts else {})
            while self.may_work:
                as_of = self.writer.watermark.clock.now()
                frames, batch = self._gather(broker)
                if stops_without_content and any(map(lacks_content, frames)):
                    return False
                if frames and self._store(batch):
                    self._acknowledge(broker, frames, left)
                if not frames and len(left) >= left_before + _LEFT_PER_SUBSCRIPTION:
                    break
                self._report_progress(frames, as_of)
                self.record_success()
        return True

    def _acknowledge(self, broker: Broker, frames: list[StompFrame], left: set[str]) -> None:
        for frame in frames:
            if lacks_content(frame):
                left.add(self._identity_of(frame))
                self.status.note(f"a message is listed as failed: {_NO_CONTENT}")
            else:
                broker.acknowledge(frame)

    def _report_progress(self, frames: list[StompFrame], as_of: datetime) -> None:
        """Tell the watermark how far the queue is read. STOMP has no end mark, so a new message or silence shows it."""
        watermark, now = self.writer.watermark, time.monotonic()
        if frames:
            sent = frames[-1].headers.get("timestamp", "")
            age = as_of.timestamp() - int(sent) / 1_000 if sent.isdecimal() and len(sent) < 20 else math.inf
            self._is_drained, self._last_heard = age < _SILENCE_SECONDS, now
            as_of -= timedelta(seconds=max(age, 0) if self._is_drained else 0)
        if self._is_drained or now - self._last_heard > _SILENCE_SECONDS:
            watermark.note_drained(self.name, as_of)
        elif frames:
            watermark.note_backlog(self.name)

    def close(self) -> None:
        """Disconnect from the broker, which takes back every message that is not acknowledged."""
        self.writer.watermark.note_failure(self.name)
        self._disconnect()

    def _disconnect(self) -> None:
        broker, self._broker = self._broker, None
        if broker:
            broker.close()

    def _subscribe(self, limit: int, more_headers: dict[str, str]) -> Broker:
        """Open a new connection, on which the broker sends up to `limit` messages ahead of their acknowledgement."""
        self._disconnect()
        self._broker = broker = Broker(self.address)
        name, is_topic = self._subscription, self._destination.startswith("/topic/")
        broker.connect({"client-id": name} if is_topic else {})
        headers = {"id": name, "destination": self._destination, "ack": "client-individual"}
        headers["activemq.prefetchSize"] = str(limit)
        if is_topic:
            headers |= {"activemq.subscriptionName": name, "durable-subscription-name": name}
        broker.request("SUBSCRIBE", headers | more_headers)
        log.info("The binding %s reads %s%s.", self.name, self._destination, f" as {name}" if is_topic else "")
        self._is_drained, self._last_heard = False, time.monotonic()
        return broker

    def _store(self, batch: Batch) -> bool:
        while self.may_work:
            try:
                self.writer.submit(batch)
            except BusyError:
                self.stopping.wait(POLL_SECONDS)
            else:
                return True
        return False

    def _gather(self, broker: Broker) -> tuple[list[StompFrame], Batch]:
        """Return the waiting messages and one batch of their events, so that they share a commit."""
        frames: list[StompFrame] = []
        events: list[Event] = []
        identities: list[str] = []
        discarded: list[str] = []
        end = time.monotonic() + _GATHERING_SECONDS
        while frame := broker.receive(0 if frames else POLL_SECONDS):
            frames.append(frame)
            identity, its_events = self._identity_of(frame), self._events_in(frame)
            if not its_events:
                discarded.append(identity)
            events += its_events
            if lacks_content(frame):  # If its content comes later, that is no duplicate.
                identity += "/empty"
            identities += (f"{identity}/{position}" for position in range(len(its_events)))
            if len(events) >= _MAX_UNACKNOWLEDGED or time.monotonic() > end:
                break
        return frames, Batch(events, delivery=Delivery(self.name, discarded, identities))

    def _identity_of(self, frame: StompFrame) -> str:
        """Return the identity by which a redelivered message is recognised.

        It includes the timestamp, since a broker that has lost its data may use the same ids again.
        """
        parts = self._subscription, frame.headers.get("message-id") or uuid4().hex, frame.headers.get("timestamp")
        return sha256(ascii(parts).encode()).hexdigest()[:32]

    def _events_in(self, frame: StompFrame) -> list[Event]:
        """Return a message's events. An unreadable message becomes a failed event, so that it holds up no other."""
        name = f"{self.name} {frame.headers.get('message-id', '')}"
        if lacks_content(frame):
            return [unread_event(self.name, b"", name, _NO_CONTENT)]
        body = frame.body
        try:
            body = body_of_frame(frame)
            classified = self._classifiers.read(body, name)
        except Exception:
            log.exception("The message %s met an internal error.", name)
            classified = ClassifiedMessage("", problem="It met an internal error, which is in the log.")
        problem = classified.problem or ("" if all(map(is_storable, classified.events)) else NOT_STORABLE)
        if classified.matches_nothing and is_converted(frame):
            problem = "This map or object is no event that the model knows, and no classifier matched."
        if not problem:
            return classified.events
        self.status.note(f"a message is listed as failed: {problem}")
        return [unread_event(self.name, body, name, problem)]
