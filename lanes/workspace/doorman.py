"""Keeps a program's loopback port to itself, for one that tells its commands the password.

The supervisor accepts each connection in the program's place, and hands over only its own.
"""

import errno
import os
import select
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from lanes.workspace.authorship import identify
from lanes.workspace.interception import ASK, Call, Interceptor, numbers
from lanes.workspace.landlock import call as system_call
from lanes.workspace.landlock import libc


class Doorman(Interceptor):
    rules = dict.fromkeys(["accept", "accept4"], (ASK,))

    def __init__(self, program: str) -> None:
        super().__init__()
        self.program = program

    def judge(self, call: Call) -> None:
        if not os.path.samefile(f"/proc/{call.thread}/exe", self.program):
            return call.let_through()
        try:
            return self.admit(call)
        except OSError:
            return call.answer(errno.EAGAIN)

    def admit(self, call: Call) -> None:
        descriptor, address, size, flags, *_ = call.arguments
        flags = flags if call.name == "accept4" else 0
        process = identify(call.thread)[0][0]
        with borrowed(process, descriptor) as door:
            if door.family != socket.AF_INET:
                return call.let_through()
            if not select.select([door], [], [], 0)[0]:
                return call.answer(errno.EAGAIN)
            caller, (host, port) = door.accept()
        with caller:
            if ((host, port), caller.getsockname()) not in connections_of(process):
                return call.answer(errno.EAGAIN)
            caller.setblocking(not flags & os.O_NONBLOCK)
            if address:
                known = struct.pack("=H", socket.AF_INET) + struct.pack("!H", port)
                call.put(address, known + socket.inet_aton(host) + bytes(8))
                call.put(size, struct.pack("I", 16))
            return call.answer_with(caller.fileno(), flags)


def borrowed(process: int, descriptor: int) -> socket.socket:
    # Not os.pidfd_open, which Python lacks if it was built against old kernel headers.
    pidfd = system_call(libc.syscall, numbers()["pidfd_open"], process, 0)
    with open(pidfd, "rb", buffering=0) as handle:
        copy = system_call(libc.syscall, numbers()["pidfd_getfd"], handle.fileno(), descriptor, 0)
    return socket.socket(fileno=copy)


def connections_of(process: int) -> Iterator[tuple[object, object]]:
    for entry in list(os.scandir(f"/proc/{process}/fd")):
        with suppress(OSError):
            if os.readlink(entry).startswith("socket:"):
                with borrowed(process, int(entry.name)) as own:
                    ends = own.getsockname(), own.getpeername()
                yield ends
