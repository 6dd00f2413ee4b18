"""The supervisor's end of the relay: it hands each tool call to a clerk outside the sandbox.

It is a sibling process of the supervisor. So clerks are no descendants of the run: the supervisor
neither reaps them nor ends them, and a call under way finishes whatever becomes of the run.
"""

import hmac
import json
import os
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress

from lanes.workspace.allowance import Allowance
from lanes.workspace.relay import MAX_REQUEST_BYTES, TOO_LARGE
from lanes.workspace.steps import CALL_BEGAN, CALL_ENDED, Clerk

READ_SECONDS = 5
MAX_CONNECTIONS = 64
MAX_CLERKS = 4
CALLS_A_MINUTE = 600


def start(clerk: Clerk, unneeded: list[int]) -> socket.socket:
    """Returns the link on which calls are announced. Shut it down to end the switchboard."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=MAX_CONNECTIONS)
    token = os.urandom(32).hex()
    with open(clerk.line_file, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump({"port": listener.getsockname()[1], "token": token}, file)
    supervisors_end, link = socket.socketpair()
    if os.fork():
        listener.close()
        link.close()
        return supervisors_end
    try:
        for descriptor in (supervisors_end.detach(), *unneeded):
            os.close(descriptor)
        Switchboard(clerk, token, link).serve(listener)
    finally:
        os._exit(0)


class Switchboard:
    def __init__(self, clerk: Clerk, token: str, link: socket.socket) -> None:
        self.clerk, self.link = clerk, link
        self.greeting = f"{token}\n".encode()
        self.connections = threading.Semaphore(MAX_CONNECTIONS)
        self.clerks = threading.Semaphore(MAX_CLERKS)
        self.calls = Allowance(CALLS_A_MINUTE)

    def serve(self, listener: socket.socket) -> None:
        while self.link not in select.select([listener, self.link], [], [])[0]:
            self.accept(listener)
        # A caller may have sent its request just before the run ended.
        for _ in range(MAX_CONNECTIONS):
            if select.select([listener], [], [], 0)[0]:
                self.accept(listener)
        listener.close()
        for _ in range(MAX_CONNECTIONS):
            self.connections.acquire()

    def accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            connection = listener.accept()[0]
            self.connections.acquire()
            threading.Thread(target=self.attend, args=[connection]).start()

    def attend(self, connection: socket.socket) -> None:
        try:
            with suppress(OSError), connection:
                if (request := self.receive(connection)) is not None:
                    reply = self.answer(request)
                    connection.settimeout(READ_SECONDS)
                    connection.sendall(reply)
        finally:
            self.connections.release()

    def receive(self, connection: socket.socket) -> bytes | None:
        """None for a wrong token, and for a request that was cut short."""
        deadline, start = time.monotonic() + READ_SECONDS, len(self.greeting)
        data = bytearray()
        while len(data) <= start or not data.endswith(b"\n"):
            if len(data) > start + MAX_REQUEST_BYTES:
                return bytes(data[start:])
            connection.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (chunk := connection.recv(1 << 16)):
                return None
            data += chunk
            if len(data) >= start and not hmac.compare_digest(data[:start], self.greeting):
                return None
        return bytes(data[start:-1])

    def answer(self, request: bytes) -> bytes:
        if len(request) > MAX_REQUEST_BYTES:
            return refusal(TOO_LARGE)
        if not self.calls.take():
            return refusal(f"A run may make {CALLS_A_MINUTE} tool calls a minute. Wait a little.")
        self.announce(CALL_BEGAN)
        try:
            with self.clerks:
                return ask(self.clerk, request)
        finally:
            self.announce(CALL_ENDED)

    def announce(self, news: bytes) -> None:
        with suppress(OSError):
            self.link.send(news)


def ask(clerk: Clerk, request: bytes) -> bytes:
    try:
        done = subprocess.run(
            clerk.argv,
            input=request,
            env=clerk.variables,
            capture_output=True,
            timeout=clerk.time_limit,
        )
    except subprocess.TimeoutExpired:
        return refusal(f"Sentinel did not answer within {clerk.time_limit:g} s.")
    except OSError as error:
        return refusal(f"Sentinel could not start {clerk.argv[0]}: {error.strerror}.")
    with suppress(ValueError):
        if isinstance(json.loads(done.stdout), dict):
            return done.stdout
    # The whole complaint goes to the supervisor's log, and only its last line to the agent.
    os.write(2, done.stderr)
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:1000]
    return refusal(f"Sentinel failed to answer (exit status {done.returncode}). {cause}".strip())


def refusal(cause: str) -> bytes:
    return json.dumps({"ok": False, "text": cause}).encode()
