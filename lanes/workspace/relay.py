"""Calling one of Sentinel's tools from inside a sandbox. Hooks import this, so it stays light."""

import json
import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

MAX_REQUEST_BYTES = 2_000_000
TOO_LARGE = f"The request is larger than the limit of {MAX_REQUEST_BYTES:,} bytes."


class RelayError(Exception):
    """The call got no answer. The message names the cause."""


def call(line_file: Path, request: dict[str, Any]) -> dict[str, Any]:
    """On the wire: the token on one line, the request on the next, and then the reply."""
    body = json.dumps(request, ensure_ascii=False).encode(errors="backslashreplace")
    if len(body) > MAX_REQUEST_BYTES:
        raise RelayError(TOO_LARGE)
    try:
        with open(line_file, "rb") as file:
            line = json.load(file)
        with socket.socket() as connection:
            connection.connect(("127.0.0.1", line["port"]))
            connection.sendall(b"%s\n%s\n" % (line["token"].encode(), body))
            answer = connection.makefile("rb").read()
        if not answer:
            raise RelayError("Sentinel did not take the call. The run may have ended.")
        return dict(json.loads(answer))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RelayError(f"Cannot reach Sentinel through {line_file}: {error}") from error
