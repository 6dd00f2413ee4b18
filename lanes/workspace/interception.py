"""Having some of a run's system calls wait for its supervisor. See seccomp_unotify(2)."""

import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lanes.workspace.landlock import MACHINES, SET_NO_NEW_PRIVILEGES, call, libc

EVERYWHERE = {"pidfd_open": 434, "clone3": 435, "pidfd_getfd": 438}
CALLS = {
    "x86_64": {
        **{"seccomp": 317, "clone": 56, "ptrace": 101, "process_vm_writev": 311},
        **{"execve": 59, "execveat": 322, "open": 2, "creat": 85, "openat": 257},
        **{"rename": 82, "renameat": 264, "renameat2": 316, "accept": 43, "accept4": 288},
        **{"unlink": 87, "unlinkat": 263},
    },
    "aarch64": {
        **{"seccomp": 277, "clone": 220, "ptrace": 117, "process_vm_writev": 271},
        **{"execve": 221, "execveat": 281, "openat": 56, "renameat": 38, "renameat2": 276},
        **{"accept": 202, "accept4": 242, "unlinkat": 35},
    },
}
LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_OF, ANSWER = 0x20, 0x15, 0x35, 0x45, 0x06
ALLOW, ASK = 0x7FFF0000, 0x7FC00000
REFUSE, NO_SUCH_CALL = 0x00050000 | errno.EPERM, 0x00050000 | errno.ENOSYS
SET_FILTER, NEW_LISTENER, UNDISTURBED = 1, 8, 32
RECEIVE, SEND, ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
GO_ON, AND_SEND = 1, 2
CURRENT_FOLDER = -100
PAGE, LONGEST_TEXT, MOST_WORDS = 4096, 1 << 17, 64
# A process may die, or give any number as an address, in the middle of a call.
GONE_WRONG = (OSError, OverflowError, ValueError)

# By call: what happens, and optionally only if this argument has one of these bits.
Rules = Mapping[str, tuple[int, ...]]


def numbers() -> Mapping[str, int]:
    return EVERYWHERE | CALLS[os.uname().machine]


def program(rules: Rules) -> list[tuple[int, int, int, int]]:
    architecture = MACHINES[os.uname().machine][0]
    lines = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, architecture), (ANSWER, 0, 0, NO_SUCH_CALL)]
    lines += [(LOAD, 0, 0, 0), (IF_AT_LEAST, 0, 1, 0x40000000), (ANSWER, 0, 0, NO_SUCH_CALL)]
    for name in rules.keys() & numbers().keys():
        action, *only_if = rules[name]
        body = [(ANSWER, 0, 0, action)]
        if only_if:
            test = [(LOAD, 0, 0, 16 + 8 * only_if[0]), (IF_ANY_OF, 0, 1, only_if[1])]
            body = [*test, *body, (ANSWER, 0, 0, ALLOW)]
        lines += [(IF_EQUAL, 0, len(body), numbers()[name]), *body]
    return [*lines, (ANSWER, 0, 0, ALLOW)]


def intercept(rules: Rules) -> int:
    """For the calling thread and all that it starts. Returns where their calls are announced."""
    lines = program(rules)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in lines))
    described = struct.pack("HP", len(lines), ctypes.addressof(code))
    call(libc.prctl, SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    flags = NEW_LISTENER | UNDISTURBED
    return call(libc.syscall, numbers()["seccomp"], SET_FILTER, flags, described)


@cache
def can_intercept() -> bool:
    """Not where something else does so already, or where no process may read another's memory."""
    if sys.platform != "linux" or os.uname().machine not in CALLS:
        return False
    with suppress(OSError), open("/proc/sys/kernel/yama/ptrace_scope") as scope:
        if int(scope.read()) > 1:
            return False
    worked = threading.Event()

    def probe() -> None:
        with suppress(OSError):
            os.close(intercept({}))
            worked.set()

    thread = threading.Thread(target=probe)
    thread.start()
    thread.join()
    return worked.is_set()


class Call(NamedTuple):
    """Its thread stands still until it is answered."""

    listener: int
    number: int
    thread: int
    name: str
    arguments: list[int]

    @classmethod
    def receive(cls, listener: int) -> Call:
        notice = bytearray(80)
        fcntl.ioctl(listener, RECEIVE, notice)
        number, thread, _, which, _, _, *arguments = struct.unpack("QIIiIQ6Q", notice)
        name = next(name for name, known in numbers().items() if known == which)
        return cls(listener, number, thread, name, arguments)

    def let_through(self) -> None:
        fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", self.number, 0, 0, GO_ON))

    def answer(self, error: int = 0) -> None:
        fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", self.number, 0, -error, 0))

    def answer_with(self, descriptor: int, flags: int) -> None:
        fields = (self.number, AND_SEND, descriptor, 0, flags & os.O_CLOEXEC)
        fcntl.ioctl(self.listener, ADD_DESCRIPTOR, struct.pack("QIIII", *fields))

    def bytes_at(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self.thread}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def put(self, address: int, data: bytes) -> None:
        with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), data, address)

    def text_at(self, address: int) -> str:
        data = chunk = self.bytes_at(address, PAGE)
        while chunk and b"\0" not in chunk and len(data) < LONGEST_TEXT:
            data += (chunk := self.bytes_at(address + len(data), PAGE))
        return os.fsdecode(data.partition(b"\0")[0])

    def words_at(self, address: int) -> list[str]:
        data = self.bytes_at(address, 8 * MOST_WORDS)
        pointers = [*memoryview(data[: len(data) // 8 * 8]).cast("Q"), 0]
        return [self.text_at(pointer) for pointer in pointers[: pointers.index(0)]]

    def waiting_input(self) -> str:
        """What its standard input holds already, as a here-document does. None of it is taken."""
        path = Path(f"/proc/{self.thread}/fd/0")
        if not (path.is_file() or path.is_fifo()):
            return ""
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as source:
            if source.seekable():
                return os.fsdecode(source.read(LONGEST_TEXT))
            reading, writing = os.pipe()
            libc.tee(source.fileno(), writing, ctypes.c_size_t(LONGEST_TEXT), os.SPLICE_F_NONBLOCK)
        os.close(writing)
        with open(reading, "rb") as copy:
            return os.fsdecode(copy.read())

    def folder(self, descriptor: int = CURRENT_FOLDER) -> str:
        descriptor = ctypes.c_int(descriptor).value
        link = "cwd" if descriptor == CURRENT_FOLDER else f"fd/{descriptor}"
        return os.readlink(f"/proc/{self.thread}/{link}")

    def path_at(self, address: int, folder: int = CURRENT_FOLDER) -> str:
        path = self.text_at(address)
        return os.path.normpath(path if os.path.isabs(path) else f"{self.folder(folder)}/{path}")


class Interceptor(ABC):
    rules: Rules
    # Why what the run gave as its answer may not be its own.
    doubt = ""

    def __init__(self) -> None:
        self.ours, self.theirs = socket.socketpair()

    def enlist(self) -> None:
        """In the run's first process, before its program starts."""
        socket.send_fds(self.theirs, [b"\0"], [intercept(self.rules)])

    def attend(self) -> None:
        listener = socket.recv_fds(self.ours, 1, 1)[1][0]
        waiting = select.poll()
        waiting.register(listener, select.POLLIN)
        try:
            while not waiting.poll()[0][1] & select.POLLHUP:
                with suppress(OSError):
                    call = Call.receive(listener)
                    try:
                        self.judge(call)
                    except GONE_WRONG:
                        call.let_through()
        finally:
            # After an exception, intercepted calls fail with ENOSYS instead of blocking forever.
            os.close(listener)

    @abstractmethod
    def judge(self, call: Call) -> None: ...
