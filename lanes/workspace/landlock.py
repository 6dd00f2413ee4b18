"""The Linux sandbox. See landlock(7), seccomp(2) and capabilities(7) for the numbers."""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Callable, Container, Iterable

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_FOLDER = 1, 2, 4, 8
MAKE_DEVICES = 1 << 6 | 1 << 11
TRUNCATE, DEVICE_CONTROL, REACH_SOCKET = 1 << 14, 1 << 15, 1 << 16
READING = EXECUTE | READ_FILE | READ_FOLDER
FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | DEVICE_CONTROL | REACH_SOCKET
OWN_SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

# Before ABI 3, Landlock lets any file be truncated.
OLDEST_ABI, DEVICE_ABI, SCOPE_ABI, SOCKET_ABI = 3, 5, 6, 9
SET_SECCOMP, SET_NO_NEW_PRIVILEGES = 22, 38
# Root keeps only what unpacking an archive or switching user needs.
KEPT_CAPABILITIES = sum(1 << number for number in (0, 1, 3, 4, 5, 6, 7))
# The audit architecture, and the numbers of socket(2) and socketpair(2).
MACHINES = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}
IO_URING_SETUP = 425

libc = ctypes.CDLL(None, use_errno=True)


def call(
    function: Callable[..., int], *arguments: int | bytes | ctypes.Array[ctypes.c_char]
) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def kernel_abi() -> int:
    try:
        return call(libc.syscall, CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def why_unavailable() -> str:
    abi = kernel_abi()
    if abi < OLDEST_ABI:
        return "The sandbox needs Linux 6.2 or later with Landlock switched on."
    if abi < SOCKET_ABI and os.uname().machine not in MACHINES:
        return "On this processor the sandbox needs a kernel whose Landlock covers Unix sockets."
    return ""


def prepare(
    readable: Iterable[str], writable: Iterable[str], sockets: Container[str], abi: int
) -> Callable[[], None]:
    handled = TRUNCATE * 2 - 1
    handled |= DEVICE_CONTROL if abi >= DEVICE_ABI else 0
    handled |= REACH_SOCKET if abi >= SOCKET_ABI else 0
    scoped = OWN_SIGNALS_AND_ABSTRACT_SOCKETS if abi >= SCOPE_ABI else 0
    attributes = struct.pack("QQQ", handled, 0, scoped)
    ruleset = call(libc.syscall, CREATE_RULESET, attributes, len(attributes), 0)
    for path in readable:
        allow(ruleset, path, READING)
    for path in writable:
        allow(ruleset, path, handled & ~MAKE_DEVICES & ~(0 if path in sockets else REACH_SOCKET))

    def confine() -> None:
        call(libc.prctl, SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        drop_capabilities()
        call(libc.syscall, RESTRICT_SELF, ruleset, 0)
        if abi < SOCKET_ABI:
            deny_unix_sockets()

    return confine


def allow(ruleset: int, path: str, access: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            access &= FOR_FILES
        call(libc.syscall, ADD_RULE, ruleset, 1, struct.pack("=Qi", access, descriptor), 0)
    except OSError as error:
        # Kernel-internal files, such as a mounted namespace, take no rule and stay denied.
        if error.errno != errno.EBADFD:
            raise
    finally:
        os.close(descriptor)


def drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    current = ctypes.create_string_buffer(24)
    call(libc.capget, header, current)
    kept = struct.unpack("6I", current.raw)[1] & KEPT_CAPABILITIES
    call(libc.capset, header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def deny_unix_sockets() -> None:
    """For kernels whose Landlock cannot tell one socket from another."""
    architecture, socket_call, pair_call = MACHINES[os.uname().machine]
    load, mask, if_equal, if_at_least, answer = 0x20, 0x54, 0x15, 0x35, 0x06
    # A jump skips so many lines if true, and so many if false. The last line denies.
    program = [
        (load, 0, 0, 4),
        (if_equal, 0, 12, architecture),
        (load, 0, 0, 0),
        (if_at_least, 10, 0, 0x40000000),  # x32 calls have other numbers
        (if_equal, 9, 0, IO_URING_SETUP),  # a ring can open sockets too
        (if_equal, 0, 4, pair_call),
        (load, 0, 0, 24),
        (mask, 0, 0, 0xE),
        (if_equal, 5, 0, 2),  # one of a datagram pair can be pointed at any other socket
        (answer, 0, 0, 0x7FFF0000),
        (if_equal, 0, 2, socket_call),
        (load, 0, 0, 16),
        (if_equal, 1, 0, 1),  # AF_UNIX
        (answer, 0, 0, 0x7FFF0000),
        (answer, 0, 0, 0x00050000 | errno.EACCES),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    call(libc.prctl, SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)
