"""Redis or Valkey: Celery's queues, one for each worker, and the list of who is there."""

import os
import ssl
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from lanes.audit.job import PROCEDURE
from lanes.workers.config import Config
from lanes.workers.seals import BadSealError, Message, Seal

# Raise the first number whenever a message changes its form.
VERSION = f"1.{PROCEDURE}"
PREFIX, TASK = "sentinel:", "sentinel.check"
ROSTER = f"{PREFIX}workers"
BEAT_SECONDS, LISTED_SECONDS, SOCKET_SECONDS, UNREAD_SECONDS = 1, 6, 5, 60
UNREACHABLE = (RedisError, OperationalError)


@dataclass(frozen=True)
class Card:
    """What a worker says of itself, every second."""

    # New at every start.
    id: str
    name: str
    platform: str
    toolchain: str
    slots: int
    cores: int
    load: float = 0
    # What it is running, in words.
    jobs: Sequence[str] = ()
    finished: int = 0


class Roster(NamedTuple):
    workers: tuple[Card, ...] = ()
    # The ids of those whose cards do not verify, and the names of those of another version.
    strangers: tuple[str, ...] = ()
    mismatched: tuple[str, ...] = ()
    trouble: str = ""


class Broker:
    def __init__(self, config: Config) -> None:
        self.config, self.seal = config, Seal(config.key)
        waits = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
        self.redis: Any = Redis.from_url(config.url, retry=Retry(NoBackoff(), 1), **waits)
        # These are for the user's own projects, and Celery would put them before our settings.
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]
        self.celery = Celery("sentinel", broker=config.url, fixups=[], set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            broker_transport_options={"global_keyprefix": PREFIX, "max_retries": 0, **waits},
            broker_use_ssl=self.tls_options(),
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            # Its commands, shutdown among them, are not signed.
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=0,
        )

    def tls_options(self) -> dict[str, object] | None:
        """Left alone, Celery would accept any certificate."""
        if not self.config.url.startswith("rediss:"):
            return None
        given = self.redis.get_connection_kwargs()
        options = {name: value for name, value in given.items() if name.startswith("ssl_")}
        return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, **options}

    def send_job(self, worker: str, job: Message) -> None:
        signed = self.seal.sign(f"job for {worker}", job)
        # Celery's own pool is shared by every app with this address, and is small.
        with self.celery.connection_for_write() as connection:
            self.celery.send_task(
                TASK, [signed], queue=queue_of(worker), connection=connection, ignore_result=True
            )
        self.redis.expire(PREFIX + queue_of(worker), UNREAD_SECONDS)

    def show(self, card: Card) -> None:
        signed = self.seal.sign(f"card of {card.id}", {"version": VERSION, **asdict(card)})
        self.redis.set(f"{ROSTER}:{card.id}", signed, ex=LISTED_SECONDS)
        self.redis.sadd(ROSTER, card.id)

    def withdraw(self, worker: str) -> None:
        self.redis.delete(f"{ROSTER}:{worker}", f"{PREFIX}_kombu.binding.{queue_of(worker)}")
        self.redis.srem(ROSTER, worker)

    def roster(self) -> Roster:
        try:
            cards = self.cards()
        except UNREACHABLE as error:
            return Roster(trouble=f"The broker at {self.config.address} cannot be used: {error}")
        workers, strangers, mismatched = [], [], []
        for worker, signed in cards.items():
            try:
                fields = self.seal.verify(f"card of {worker}", signed)
            except BadSealError:
                strangers.append(worker)
                continue
            if fields.pop("version") == VERSION:
                workers.append(Card(**fields))
            else:
                mismatched.append(fields["name"])
        workers.sort(key=lambda card: card.name)
        return Roster(tuple(workers), tuple(strangers), tuple(mismatched))

    def cards(self) -> dict[str, bytes]:
        ids = sorted(worker.decode(errors="replace") for worker in self.redis.smembers(ROSTER))
        found = self.redis.mget([f"{ROSTER}:{worker}" for worker in ids]) if ids else []
        cards = {worker: signed for worker, signed in zip(ids, found, strict=True) if signed}
        if gone := set(ids) - cards.keys():
            self.redis.srem(ROSTER, *gone)
        return cards


def queue_of(worker: str) -> str:
    return f"jobs.{worker}"
