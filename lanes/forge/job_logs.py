"""The part of a GitHub Actions log that says why the job failed."""

import re
from collections import deque
from contextlib import suppress

MOST_LINES = 25
TIME_OR_COLOUR = re.compile(r"^\ufeff?\d{4}-\S+Z |\x1b\[[\d;]*m")


def end_of_log(url: str) -> list[str]:
    """Up to the first error, after which the job only tidies up. The address needs no token."""
    import requests

    lines: deque[str] = deque(maxlen=MOST_LINES)
    with suppress(OSError), requests.get(url, stream=True, timeout=20) as log:
        log.raise_for_status()
        for line in filter(None, log.iter_lines(65536)):
            lines.append(TIME_OR_COLOUR.sub("", line.decode(errors="replace")))
            if lines[-1].startswith("##[error]"):
                break
    return list(lines)
