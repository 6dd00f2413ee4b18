"""Which of a reviewer's processes speaks, and whether it may be the code under review."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

INTERPRETERS = re.compile(r"(?:(?:ba|da|z|k)?sh|python[\d.]*|node|bun|deno|ruby|perl|php|lua)")
TEST_RUNNERS = {"pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit"}
BUILD_TOOLS = {"make", "just", "cargo", "go", "mvn", "gradle", "npm", "pnpm", "yarn", "rake"}
IMPORTED = re.compile(r"\b(?:import|from)\s+(\w+)|require\(\W+(\w+)")
UNTRUSTED = ["lane", "untrusted"]
SCRIPT_BYTES, MOST_OPERANDS = 1 << 18, 8

# Its number, and when it began, since numbers are used again.
Process = tuple[int, int]


class Answer(NamedTuple):
    """Where the last step answers, about code that it runs and that must not answer for it."""

    # Read-only in the sandbox.
    folder: str
    command: str
    # The checkout of that code, and the files in it that its author changed.
    work: str
    changed: Sequence[str]

    def is_named_in(self, text: str) -> bool:
        return "SENTINEL_REPORT" in text or self.folder in text

    def is_named_by(self, file: str) -> bool:
        if not os.path.isfile(file) or self.has_changed(file):
            return False
        with suppress(OSError), open(os.open(file, os.O_RDONLY | os.O_NONBLOCK), "rb") as script:
            return self.is_named_in(os.fsdecode(script.read(SCRIPT_BYTES) or b""))
        return False

    def has_changed(self, file: str) -> bool:
        paths = (file, os.path.realpath(file))
        return any(os.path.relpath(path, self.work) in self.changed for path in paths)

    def is_the_lanes(self, file: str) -> bool:
        """The person may have made a script of the project the reviewer."""
        # An interpreter in a virtual environment is a link to one that the lane did not make.
        if not os.path.isfile(file) or not os.path.realpath(file).startswith(f"{self.work}/"):
            return False
        stem = os.path.splitext(os.path.basename(file))[0]
        is_chosen = re.search(rf"\b{re.escape(stem)}\b", self.command) or self.is_named_by(file)
        return self.has_changed(file) or not is_chosen

    def is_imported_by(self, code: str) -> bool:
        modules = {"".join(found) for found in IMPORTED.findall(code)}
        parts = (part for path in self.changed for part in path.split("/"))
        return any(part.partition(".")[0] in modules for part in parts)


class Program:
    """One start of a program, judged when none of its code has run that could disguise it."""

    def __init__(self, name: str, *, is_the_lanes: bool, means_to_answer: bool = False) -> None:
        self.name, self.is_the_lanes, self.means_to_answer = name, is_the_lanes, means_to_answer


UNKNOWN = Program("a program that Sentinel could not identify", is_the_lanes=True)


def program_from(
    answer: Answer, folder: str, path: str, words: Sequence[str], waiting_input: Callable[[], str]
) -> Program:
    name, arguments = os.path.basename(path), list(words[1:])
    operands = [word for word in arguments if not word.startswith("-")][:MOST_OPERANDS]
    interprets = bool(INTERPRETERS.fullmatch(name))
    fed = waiting_input() if "-" in arguments or (interprets and not operands) else ""
    # A script, a module or the code itself.
    first = (
        next((word for word in arguments if word in (*operands, "-")), "-") if interprets else ""
    )
    code, module = fed if first == "-" else first, first.replace(".", "/")
    forms = [f"{module}.py", f"{module}/__main__.py"] if first and "-m" in arguments[:3] else []
    scripts = [os.path.normpath(os.path.join(folder, form)) for form in (path, first, *forms)]
    texts = [fed, *(word for word in arguments if word not in answer.changed)]
    files = {*scripts, *(os.path.normpath(os.path.join(folder, word)) for word in operands)}
    means_to_answer = any(map(answer.is_named_in, texts)) or any(map(answer.is_named_by, files))
    is_the_lanes = (
        any(map(answer.is_the_lanes, scripts))
        or bool(TEST_RUNNERS & {name, first})
        or (name in BUILD_TOOLS and bool({"test", "check"}.intersection(operands)))
        or (not means_to_answer and not name.endswith("sh") and answer.is_imported_by(code))
        or (name == "sentinel" and arguments[:2] == UNTRUSTED)
    )
    shown = " ".join(" ".join([name, *arguments]).split())[:80]
    return Program(f"`{shown}`", is_the_lanes=is_the_lanes, means_to_answer=means_to_answer)


def identify(number: int) -> tuple[Process, int]:
    """A thread's process, and the number of its parent."""
    with open(f"/proc/{number}/status", "rb") as status:
        number = next(int(line.split()[1]) for line in status if line.startswith(b"Tgid:"))
    with open(f"/proc/{number}/stat", "rb") as stat:
        fields = stat.read().rpartition(b")")[2].split()
    return (number, int(fields[19])), int(fields[1])


class Family:
    def __init__(self) -> None:
        # All that each process has started as. One that only forked is not here.
        self.programs: dict[Process, list[Program]] = {}

    def note(self, thread: int, program: Program) -> None:
        self.programs.setdefault(identify(thread)[0], []).append(program)

    def line_of(self, thread: int) -> list[Program]:
        """The programs that led to this thread, from the command on. Empty for an orphan."""
        process, parent = identify(thread)
        line = list(self.programs.get(process, ()))
        while parent not in (os.getpid(), 0):
            process, parent = identify(parent)
            line[:0] = self.programs.get(process, ())
        return line if process == next(iter(self.programs)) else []
