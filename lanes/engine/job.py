from collections.abc import Callable
from dataclasses import dataclass
from threading import Event


@dataclass(frozen=True)
class Job:
    """Something that is due. It must be safe to cut off at any point, and to run again."""

    # Jobs with the same key run one at a time.
    key: str
    # Takes the event that cancels it. May return the seconds to rest before it is due again.
    work: Callable[[Event], float | None]
    # A job is cancelled once it is no longer due, or is due with another aim.
    aim: object = None
