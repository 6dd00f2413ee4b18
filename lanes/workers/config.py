"""Where the broker is, and the key that the server and its workers share."""

import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import urlsplit

from lanes.workspace.errors import WorkspaceError

URL, KEY = "SENTINEL_BROKER_URL", "SENTINEL_WORKER_KEY"
SHORTEST_GOOD_KEY = 32


def is_configured() -> bool:
    return bool(os.environ.get(URL, "").strip())


@dataclass(frozen=True)
class Config:
    url: str = field(repr=False)
    key: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> Config:
        url, key = (os.environ.get(name, "").strip() for name in (URL, KEY))
        url = re.sub(r"^valkey", "redis", url)
        if not is_address(url):
            raise WorkspaceError(
                f"Set {URL} to the address of Redis or Valkey, such as redis://host:6379/0. "
                "Percent-encode any / ? or # in its password."
            )
        if not key:
            raise WorkspaceError(
                f"Set {KEY} to one secret, the same for the server and every worker. "
                "`openssl rand -hex 32` makes one."
            )
        if not all(map(find_spec, ("celery", "redis"))):
            raise WorkspaceError(
                f"{URL} is set, but Sentinel's workers extra is not installed. "
                "See docs/getting-started.md#extras."
            )
        return cls(url, key)

    @property
    def address(self) -> str:
        """Without the password."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def warning(self) -> str:
        if len(self.key) >= SHORTEST_GOOD_KEY:
            return ""
        return f"{KEY} is short enough to be guessed. `openssl rand -hex 32` makes a good one."


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_place = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_database = re.fullmatch(r"/?\d*", parts.path) is not None
    return url.startswith(("redis://", "rediss://")) and has_place and has_database
