"""The macOS sandbox, through nono."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import nono_py

NAME_RESOLVER = "/private/var/run/mDNSResponder"


def prepare(
    readable: Sequence[str], writable: Sequence[str], sockets: Sequence[str]
) -> Callable[[], None]:
    capabilities = nono_py.CapabilitySet()
    modes = ((readable, nono_py.AccessMode.READ), (writable, nono_py.AccessMode.READ_WRITE))
    for paths, mode in modes:
        for path in paths:
            if Path(path).is_dir():
                capabilities.allow_path(path, mode)
            elif Path(path).exists():
                capabilities.allow_file(path, mode)
    capabilities.platform_rule("(deny network-outbound (remote unix-socket))")
    for path in (NAME_RESOLVER, *sockets):
        quoted = json.dumps(path, ensure_ascii=False)
        capabilities.platform_rule(
            f"(allow network-outbound (remote unix-socket (subpath {quoted})))"
        )
    return lambda: nono_py.apply(capabilities)
