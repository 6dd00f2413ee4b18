"""The talk between the server and a worker about one job: signed, numbered and kept alive."""

import base64
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Lock, Thread

from lanes.workers.broker import BEAT_SECONDS, PREFIX, UNREACHABLE, UNREAD_SECONDS, Broker
from lanes.workers.seals import BadSealError, Message

# Longer than a worker stays listed, so that a dead one is not chosen again.
SILENCE_SECONDS = 10.0
PIECE_BYTES, MOST_UNREAD, GLANCE_SECONDS = 1 << 19, 16, 0.1


class LineDeadError(Exception):
    """Its message says what became of the other side."""


class Line:
    """Each side hears the other every second. Only its own clock tells it of a silence."""

    def __init__(
        self,
        broker: Broker,
        job: str,
        side: str,
        cancel: Event,
        on_forgery: Callable[[], None] = lambda: None,
    ) -> None:
        other = "worker" if side == "server" else "server"
        self.inbox, self.outbox = (f"{PREFIX}line:{job}:{reader}" for reader in (side, other))
        self.broker, self.cancel, self.on_forgery = broker, cancel, on_forgery
        self.sending, self.sent = Lock(), 0
        self.heard: Queue[Message] = Queue(MOST_UNREAD)
        self.dead, self.why = Event(), ""

    @contextmanager
    def open(self) -> Iterator[Line]:
        Thread(target=self.listen, daemon=True).start()
        Thread(target=self.beat, daemon=True).start()
        try:
            yield self
        finally:
            self.end("hung up")
            with suppress(*UNREACHABLE):
                self.send("goodbye")

    @property
    def is_alive(self) -> bool:
        return not (self.dead.is_set() or self.cancel.is_set())

    def end(self, why: str) -> None:
        self.why = self.why or why
        self.dead.set()

    def send(self, kind: str, **fields: object) -> int:
        """Returns how many messages the other side has yet to read."""
        with self.sending:
            self.sent += 1
            signed = self.broker.seal.sign(self.outbox, {"kind": kind, "n": self.sent, **fields})
            both = self.broker.redis.pipeline().rpush(self.outbox, signed)
            return int(both.expire(self.outbox, UNREAD_SECONDS).execute()[0])

    def send_file(self, name: str, path: Path) -> None:
        """In pieces, of which the broker never holds many."""
        with path.open("rb") as file:
            while True:
                piece = file.read(PIECE_BYTES)
                unread = self.send("piece", name=name, data=base64.b64encode(piece).decode())
                while unread > MOST_UNREAD and not self.dead.wait(0.01):
                    unread = self.broker.redis.llen(self.outbox)
                if self.dead.is_set():
                    raise LineDeadError(self.why)
                if len(piece) < PIECE_BYTES:
                    return

    def receive(self, folder: Path) -> Message:
        """The next message. Files that are sent before it are written under `folder`."""
        while (message := self.next())["kind"] == "piece":
            path = (folder / message["name"]).resolve()
            if not path.is_relative_to(folder.resolve()):
                raise LineDeadError("sent a file that belongs elsewhere")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(base64.b64decode(message["data"]))
        return message

    def next(self) -> Message:
        # What was said before the line died still counts.
        while not (self.dead.is_set() and self.heard.empty()):
            with suppress(Empty):
                return self.heard.get(timeout=GLANCE_SECONDS)
        raise LineDeadError(self.why)

    def beat(self) -> None:
        with suppress(*UNREACHABLE):
            while not self.dead.wait(BEAT_SECONDS):
                self.send("beat")

    def listen(self) -> None:
        try:
            for number, message in enumerate(self.verified(), 1):
                if message["n"] != number:
                    self.end("sent a message that was lost or repeated")
                elif message["kind"] == "goodbye":
                    self.end("gave the job up")
                elif message["kind"] != "beat":
                    self.hand_on(message)
        except UNREACHABLE:
            self.end("was cut off from the broker")
        finally:
            self.end("was called off" if self.cancel.is_set() else "fell silent")

    def verified(self) -> Iterator[Message]:
        last = time.monotonic()
        while self.is_alive:
            asked = time.monotonic()
            if popped := self.broker.redis.blpop([self.inbox], GLANCE_SECONDS):
                try:
                    yield self.broker.seal.verify(self.inbox, popped[1])
                    last = time.monotonic()
                except BadSealError:
                    self.on_forgery()
            if asked - last > SILENCE_SECONDS:
                return

    def hand_on(self, message: Message) -> None:
        while not self.dead.is_set():
            with suppress(Full):
                self.heard.put(message, timeout=GLANCE_SECONDS)
                return
