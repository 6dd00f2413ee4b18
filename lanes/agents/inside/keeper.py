"""Starts an agent's CLI so that the code which it runs cannot speak for it or find its login.

A pipe can be opened again through /proc, and a socket cannot. So the CLI writes to a socket, and
this process, which hides its own descriptors, copies that to the log.
"""

import ctypes
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

from lanes.agents.inside import LOGIN_VARIABLE, START_FILE
from lanes.agents.inside.meter import Meter
from lanes.agents.inside.patches import with_diffs
from lanes.agents.inside.run import Run

SET_DUMPABLE, SET_SECCOMP, SET_NO_NEW_PRIVILEGES = 4, 22, 38
# ptrace, process_vm_writev and pidfd_getfd.
TAKEOVER_CALLS = {"x86_64": (101, 311, 438), "aarch64": (117, 271, 438)}
# A process that the CLI left behind may hold its output open for ever.
LAST_OUTPUT_SECONDS = 2
METER_SECONDS = 1


def main() -> None:
    start = json.loads(Path(sys.argv[1], START_FILE).read_bytes())
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_DUMPABLE, 0, 0, 0, 0)
        if start["no_debuggers"]:
            deny_takeover()
    with open(int(os.environ.pop(LOGIN_VARIABLE)), "rb") as pipe:
        logins = json.load(pipe)
    for path, text in (start["files"] | logins).items():
        place(Path(path), text)
    try:
        fleeting = [] if start["lasting_login"] else list(logins)
        meter = Meter(*start["history"]) if start["history"] else None
        status = run(start["argv"], fleeting, Run(sys.argv[1]).settings["memory"], meter)
    finally:
        remove(logins)
    os._exit(status if status >= 0 else 128 - status)


def place(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(0o600)
    path.write_bytes(text.encode(errors="replace"))


def remove(paths: Iterable[str]) -> None:
    for path in paths:
        Path(path).unlink(missing_ok=True)


def run(argv: list[str], logins: list[str], memory: str, meter: Meter | None) -> int:
    ours, theirs = socket.socketpair()
    with theirs:
        cli = subprocess.Popen(
            argv, stdout=theirs.fileno(), stderr=subprocess.PIPE, close_fds=False
        )
    lock, has_ended = threading.Lock(), threading.Event()

    def say(line: bytes) -> None:
        with lock:
            sys.stdout.buffer.write(line.removesuffix(b"\n") + b"\n")
            sys.stdout.buffer.flush()

    def count(meter: Meter) -> None:
        is_last = False
        while not is_last:
            is_last = has_ended.wait(METER_SECONDS)
            for line in meter.news():
                say(line)

    def copy(lines: Iterable[bytes], prefix: bytes) -> None:
        for line in lines:
            # By its first record a CLI has read its login, and has not yet run anything.
            while logins and not prefix and line.startswith(b"{"):
                remove([logins.pop()])
            say(prefix + with_diffs(memory, line))

    # The space keeps a line of standard error from ever being read as a record.
    streams = ((ours.makefile("rb"), b""), (cli.stderr, b" "))
    copiers = [threading.Thread(target=copy, args=stream, daemon=True) for stream in streams]
    copiers += [threading.Thread(target=count, args=[meter], daemon=True)] if meter else []
    for copier in copiers:
        copier.start()
    status = cli.wait()
    has_ended.set()
    for copier in copiers:
        copier.join(LAST_OUTPUT_SECONDS)
    return status


def deny_takeover() -> None:
    """Without this, a debugger could borrow the CLI's socket. See seccomp(2)."""
    load, if_equal, answer, allow, refuse = 0x20, 0x15, 0x06, 0x7FFF0000, 0x00050001
    program = [(load, 0, 0, 0)]
    for call in TAKEOVER_CALLS.get(os.uname().machine, ()):
        program += [(if_equal, 0, 1, call), (answer, 0, 0, refuse)]
    program.append((answer, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    prctl = ctypes.CDLL(None).prctl
    prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    if prctl(SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0):
        sys.exit("This kernel cannot shield a reviewer from the code that it runs: no seccomp.")
