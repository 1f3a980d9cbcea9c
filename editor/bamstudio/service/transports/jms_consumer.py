"""This module takes messages from a broker's queue or topic, and acknowledges each once it is stored."""

import math
import time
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
from bamstudio.service.transports.jms_broker import Broker, StompFrame
from bamstudio.service.transports.worker import POLL_SECONDS, BindingWorker, log
from bamstudio.service.writer import BusyError, Writer

_MAX_UNACKNOWLEDGED = 500
_GATHERING_SECONDS = 0.5
_SILENCE_SECONDS = 1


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
        self._subscription = self.writer.call(lambda processor: processor.inbound.subscription(self.name))
        self._broker = broker = Broker(self.address)
        self._subscribe(broker)
        self._is_drained, self._last_heard = False, time.monotonic()
        while self.may_work:
            as_of = self.writer.watermark.clock.now()
            frames, batch = self._gather(broker)
            if frames and self._store(batch):
                for frame in frames:
                    broker.acknowledge(frame)
            self._report_progress(frames, batch, as_of)
            self.record_success()

    def _report_progress(self, frames: list[StompFrame], batch: Batch, as_of: datetime) -> None:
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
            watermark.note_backlog(self.name, batch.events)

    def close(self) -> None:
        """Disconnect from the broker, which takes back every message that is not acknowledged."""
        self.writer.watermark.note_failure(self.name)
        broker, self._broker = self._broker, None
        if broker:
            broker.close()

    def _subscribe(self, broker: Broker) -> None:
        name, is_topic = self._subscription, self._destination.startswith("/topic/")
        broker.connect({"client-id": name} if is_topic else {})
        headers = {"id": name, "destination": self._destination, "ack": "client-individual"}
        headers["activemq.prefetchSize"] = str(_MAX_UNACKNOWLEDGED)
        if is_topic:
            headers |= {"activemq.subscriptionName": name, "durable-subscription-name": name}
        broker.request("SUBSCRIBE", headers)
        log.info("The binding %s reads %s%s.", self.name, self._destination, f" as {name}" if is_topic else "")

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
        try:
            classified = self._classifiers.read(frame.body, name)
        except Exception:
            log.exception("The message %s met an internal error.", name)
            classified = ClassifiedMessage("", problem="It met an internal error, which is in the log.")
        problem = classified.problem or ("" if all(map(is_storable, classified.events)) else NOT_STORABLE)
        if not problem:
            return classified.events
        self.status.note(f"a message is listed as failed: {problem}")
        return [unread_event(self.name, frame.body, name, problem)]
