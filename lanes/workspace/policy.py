"""What sandboxed code may reach: everything is readable except what is hidden."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple


class Policy(NamedTuple):
    """Resolved paths. A path in `readable` or `writable` may lie inside a hidden one."""

    hidden: Sequence[str]
    readable: Sequence[str]
    # Unix sockets can be reached only under these, and not through a public one such as /tmp.
    writable: Sequence[str]

    def read_grants(self) -> list[str]:
        return [path for root in ("/", *self.readable) for path in around(root, self.hidden)]

    def write_grants(self) -> list[str]:
        return [path for root in self.writable for path in around(root, self.hidden)]

    def socket_grants(self) -> list[str]:
        return [path for path in self.write_grants() if not is_public(path)]


def is_public(folder: str) -> bool:
    """Like /tmp, where ssh-agent, tmux and X11 keep their sockets."""
    return os.path.isdir(folder) and bool(os.stat(folder).st_mode & stat.S_ISVTX)


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def around(root: str, hidden: Sequence[str]) -> Iterator[str]:
    """Cover `root` less what is hidden in it. The kernel only allows, so name the siblings."""
    beneath = [path for path in hidden if path != root and is_under(path, root)]
    if not beneath:
        yield root
        return
    on_the_way = {path[len(root) :].lstrip("/").partition("/")[0] for path in beneath}
    with suppress(OSError), os.scandir(root) as entries:
        for entry in entries:
            # A link is skipped, as granting it would grant whatever it points to.
            if entry.is_symlink():
                continue
            if entry.name not in on_the_way:
                yield entry.path
            elif entry.path not in beneath:
                yield from around(entry.path, beneath)


def why_no_sandbox() -> str:
    """Empty if this machine can apply a sandbox."""
    if sys.platform == "linux":
        from lanes.workspace import landlock

        return landlock.why_unavailable()
    if sys.platform == "darwin":
        return ""
    return "Sentinel has a sandbox only for Linux and macOS."


def can_allow_sockets() -> bool:
    """Older kernels can only deny all Unix sockets at once."""
    if sys.platform != "linux":
        return True
    from lanes.workspace import landlock

    return landlock.kernel_abi() >= landlock.SOCKET_ABI


def prepare(policy: Policy, abi: int | None = None) -> Callable[[], None]:
    """A function that confines the calling process, and all that it starts, for good."""
    grants = policy.read_grants(), policy.write_grants(), policy.socket_grants()
    if sys.platform == "darwin":
        from lanes.workspace import seatbelt

        return seatbelt.prepare(*grants)
    from lanes.workspace import landlock

    return landlock.prepare(*grants, abi or landlock.kernel_abi())
