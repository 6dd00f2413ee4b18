import time
from collections import deque
from threading import Lock


class Allowance:
    """So many of something in any sixty seconds. What is refused does not count."""

    def __init__(self, a_minute: int) -> None:
        self.taken_at: deque[float] = deque(maxlen=a_minute)
        self.taking = Lock()

    def take(self) -> bool:
        with self.taking:
            now = time.monotonic()
            if len(self.taken_at) == self.taken_at.maxlen and now - self.taken_at[0] < 60:
                return False
            self.taken_at.append(now)
            return True
