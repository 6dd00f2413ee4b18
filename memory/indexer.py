"""The background job that gets the models and embeds new notes."""

import fcntl
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils.module_loading import import_string

from memory import shelf
from memory.models import Meaning, Note
from memory.words import passages

BATCH = 128
SECONDS_BETWEEN_REPORTS = 1.0


class Stopped(Exception):
    pass


def is_due() -> bool:
    if shelf.get_disabled_reason():
        return False
    if shelf.is_ready():
        return unembedded().exists()
    return Note.objects.exists() and not shelf.failed_lately()


def announce() -> None:
    import_string(settings.ANNOUNCE_CHANGE)()


def keep_indexed(stop: Event | None = None, report: Callable[[], None] = announce) -> None:
    """Returns when every note is embedded, when the models cannot be had, or once stopped."""
    if not shelf.get_disabled_reason():
        with suppress(Stopped):
            index(Pace(stop or Event(), report))
    report()


def index(pace: Pace) -> None:
    # The server and a command may both come here. One works while the other waits.
    with open(settings.SENTINEL_HOME.state / "indexer.lock", "w") as lock:
        while not took(lock.fileno()):
            pace.step(pause=0.2)
        if (shelf.is_ready() or got_models(pace)) and shelf.load():
            while batch := list(unembedded().only("author", "text")[:BATCH]):
                pace.step()
                embed_notes(batch)


class Pace:
    """Between two steps of the work: stop if asked to, and now and then show progress."""

    def __init__(self, stop: Event, report: Callable[[], None]) -> None:
        self.stop = stop
        self.report = report
        self.reported = time.monotonic()

    def step(self, pause: float = 0) -> None:
        if self.stop.wait(pause):
            raise Stopped
        if time.monotonic() - self.reported >= SECONDS_BETWEEN_REPORTS:
            self.report()
            self.reported = time.monotonic()


def took(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def got_models(pace: Pace) -> bool:
    def count(megabytes: int) -> None:
        shelf.set_downloaded(megabytes)
        pace.step()

    shelf.forget_failure()
    try:
        count(0)
        from memory.download import fetch_models

        # The pace may skip a model's last figure, and the next model can be long in starting.
        fetch_models(count, after_each=pace.report)
    except Stopped:
        raise
    except Exception as error:
        # Whatever it was, from no network to a damaged file, full text still serves.
        shelf.set_failure(error)
        return False
    return True


def unembedded() -> QuerySet[Note]:
    last = Meaning.objects.aggregate(last=Max("note"))["last"]
    return Note.objects.filter(pk__gt=last or 0).order_by("pk")


def embed_notes(notes: list[Note]) -> None:
    from memory import networks, vectors

    def meaning(note: Note) -> Meaning:
        found = [networks.embed(f"{note.author}: {passage}") for passage in passages(note.text)]
        return Meaning(note=note, vectors=vectors.packed(found))

    Meaning.objects.bulk_create(networks.side_by_side(meaning, notes))
