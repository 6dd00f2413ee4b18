from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from django.conf import settings

from lanes.workspace import doorbell

# The topic of any change to the database. A run's new output has the run's name as its topic.
CHANGE = "change"
# A run's last step or cost. Pages show it, but it makes nothing due. It is rung a second time
# with the ticket's number, so that a ticket's page does not follow every lane.
PROGRESS = "progress"
listeners: dict[str, Event] = {}


def announce(topic: str = CHANGE) -> None:
    """Wake the engine and the browsers, from any process."""
    doorbell.ring(settings.SENTINEL_HOME.doorbell, topic)


@contextmanager
def listening_for(topic: str) -> Iterator[Event]:
    """The engine sets the event whenever the topic is rung."""
    listeners[topic] = Event()
    try:
        yield listeners[topic]
    finally:
        del listeners[topic]
