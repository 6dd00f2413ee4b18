"""Keeps a command reviewer's answer from the code under review.

The answer's folder is read-only in the sandbox. Each attempt to write there waits for the
supervisor, which makes the call itself or refuses it. So what it misses fails, and changes nothing.
"""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lanes.workspace.authorship import UNKNOWN, Answer, Family, Program, program_from
from lanes.workspace.interception import (
    ASK,
    CURRENT_FOLDER,
    GONE_WRONG,
    NO_SUCH_CALL,
    REFUSE,
    Call,
    Interceptor,
)
from lanes.workspace.untrusted import UnreadableError, read_plain_file

OPEN_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND
WRITING, CLONE_PARENT = os.O_WRONLY | os.O_RDWR, 0x8000
LARGEST_FILE = 1 << 24


class Witness(Interceptor):
    rules = {
        **dict.fromkeys(["execve", "execveat", "creat", "rename", "renameat", "renameat2"], (ASK,)),
        **dict.fromkeys(["unlink", "unlinkat"], (ASK,)),
        "open": (ASK, 1, WRITING),
        "openat": (ASK, 2, WRITING),
        # Each of these would let one process pass for another.
        **dict.fromkeys(["ptrace", "process_vm_writev", "pidfd_getfd"], (REFUSE,)),
        "clone": (REFUSE, 0, CLONE_PARENT),
        "clone3": (NO_SUCH_CALL,),
    }

    def __init__(self, answer: Answer) -> None:
        super().__init__()
        self.order, self.family = answer, Family()
        self.folders = {answer.folder, os.path.realpath(answer.folder)}
        self.first_writer: list[Program] = []

    def judge(self, call: Call) -> None:
        here = CURRENT_FOLDER
        match call.name, call.arguments:
            case "execve", [path, words, *_]:
                self.start(call, here, path, words)
            case "execveat", [folder, path, words, *_]:
                self.start(call, folder, path, words)
            case "open", [path, flags, *_]:
                self.open(call, call.path_at(path), flags)
            case "creat", [path, *_]:
                self.open(call, call.path_at(path), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            case "openat", [folder, path, flags, *_]:
                self.open(call, call.path_at(path, folder), flags)
            case "unlink", [path, *_]:
                self.remove(call, call.path_at(path))
            case "unlinkat", [folder, path, *_]:
                self.remove(call, call.path_at(path, folder))
            case "rename", [old, new, *_]:
                self.rename(call, call.path_at(old), call.path_at(new))
            case _, [source, old, target, new, *_]:
                self.rename(call, call.path_at(old, source), call.path_at(new, target))

    def start(self, call: Call, folder: int, path: int, words: int) -> None:
        program = UNKNOWN
        with suppress(*GONE_WRONG):
            file = call.path_at(path, folder)
            arguments = call.words_at(words)
            program = program_from(self.order, call.folder(), file, arguments, call.waiting_input)
        self.family.note(call.thread, program)
        call.let_through()

    def holds(self, path: str) -> bool:
        return os.path.dirname(path) in self.folders

    def open(self, call: Call, path: str, flags: int) -> None:
        if not self.holds(path):
            return call.let_through()
        if not self.permits(call):
            return call.answer(errno.EACCES)
        try:
            descriptor = os.open(path, flags & OPEN_FLAGS | os.O_NOFOLLOW, 0o600)
        except OSError as error:
            return call.answer(error.errno or errno.EIO)
        try:
            return call.answer_with(descriptor, flags)
        finally:
            os.close(descriptor)

    def remove(self, call: Call, path: str) -> None:
        if not self.holds(path) or not os.path.lexists(path):
            return call.let_through()
        return self.make(call, lambda: os.unlink(path))

    def rename(self, call: Call, old: str, new: str) -> None:
        if not self.holds(new):
            return call.let_through()
        move = os.replace if self.holds(old) else self.bring_in
        return self.make(call, lambda: move(old, new))

    def make(self, call: Call, change: Callable[[], None]) -> None:
        if not self.permits(call):
            return call.answer(errno.EACCES)
        try:
            change()
        except UnreadableError:
            # As between two disks, where mv copies.
            return call.answer(errno.EXDEV)
        except OSError as error:
            return call.answer(error.errno or errno.EIO)
        return call.answer()

    def bring_in(self, old: str, new: str) -> None:
        """By a copy, since the lane's code may hold the file open. The supervisor is outside the
        sandbox, so it takes only what the run itself could read and remove."""
        folder = os.open(os.path.dirname(old), os.O_PATH | os.O_DIRECTORY)
        try:
            pinned = Path(f"/proc/self/fd/{folder}")
            if not pinned.readlink().is_relative_to(os.path.dirname(self.order.work)):
                raise UnreadableError("is not the run's own")
            source = pinned / os.path.basename(old)
            Path(new).write_bytes(read_plain_file(source, LARGEST_FILE))
            source.unlink()
        finally:
            os.close(folder)

    def permits(self, call: Call) -> bool:
        self.doubt = self.doubt or self.doubt_about(self.family.line_of(call.thread))
        return not self.doubt

    def doubt_about(self, line: list[Program]) -> str:
        if not line:
            return "A process that had outlived its parent tried to write it."
        if lanes := [program for program in line if program.is_the_lanes]:
            return f"The lane's code tried to write it, through {lanes[0].name}."
        first = self.first_writer = self.first_writer or line
        # Where two writers' lines part, a program that was not told of the answer may have been
        # running the lane's code.
        if any(not program.means_to_answer for program in set(first) ^ set(line)):
            return f"It had two writers: {first[-1].name}, then {line[-1].name}."
        return ""
