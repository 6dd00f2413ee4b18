"""`sentinel` as a lane finds it on its PATH."""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys

from lanes.agents.inside import SETTINGS_FILE
from lanes.agents.inside.run import Run, required

EXCLUSIVE = "sentinel lane exclusive NAME -- COMMAND…"
UNTRUSTED = "sentinel lane untrusted -- COMMAND…"
# The locks held by a command's ancestors, so that a script which locks again does not hang.
HELD = "SENTINEL_EXCLUSIVE"
USAGE_ERROR, NOT_FOUND = 2, 127


def main() -> None:
    run = Run(sys.argv[1])
    match sys.argv[2:]:
        case ["lane"] | ["lane", "--help" | "-h" | "help"] | ["lane", _, "--help" | "-h"]:
            print(overview(run))
        case ["lane", "exclusive", *words]:
            sys.exit(exclusive(run, words))
        case ["lane", "untrusted", *words]:
            sys.exit(untrusted(words))
        case ["lane", name, *words]:
            sys.exit(use(run, name if name in run.tools else name.replace("-", "_"), words))
        case words:
            sys.exit(hand_on(words))


def complain(text: str, status: int) -> int:
    print(text, file=sys.stderr, flush=True)
    return status


def usage(run: Run, name: str) -> str:
    tool = run.tools[name]
    words = [p.upper() if p in required(tool) else f"[{p.upper()}]" for p in tool["parameters"]]
    return " ".join(["sentinel lane", name, *words])


def overview(run: Run) -> str:
    lines = []
    for name, tool in run.tools.items():
        lines += [usage(run, name), f"    {tool['description']}"]
        lines += [f"    {p.upper()}: {text}" for p, text in tool["parameters"].items()]
    lines += [EXCLUSIVE, "    Run a heavy job while no other lane runs one of that name."]
    lines += [
        UNTRUSTED,
        "    For a reviewer: run the lane's code, which cannot then answer for you.",
    ]
    return "\n".join([*lines, "", "An argument of - is read from standard input."])


def use(run: Run, name: str, words: list[str]) -> int:
    if name not in run.tools:
        return complain(f"There is no tool {name}.\n\n{overview(run)}", USAGE_ERROR)
    parameters = list(run.tools[name]["parameters"])
    if len(parameters) == 1 and len(words) > 1:
        words = [" ".join(words)]
    if not len(required(run.tools[name])) <= len(words) <= len(parameters):
        return complain(f"Usage: {usage(run, name)}\nQuote what has spaces.", USAGE_ERROR)
    given = (sys.stdin.buffer.read() if word == "-" else os.fsencode(word) for word in words)
    values = [value.decode(errors="replace") for value in given]
    ok, text = run.use(name, dict(zip(parameters, values, strict=False)))
    print(text, file=sys.stdout if ok else sys.stderr)
    return 0 if ok else 1


def exclusive(run: Run, words: list[str]) -> int:
    name, *command = words or [""]
    command = command[1:] if command[:1] == ["--"] else command
    if not command or not re.fullmatch(r"\w[\w.-]{0,99}", name):
        return complain(f"Usage: {EXCLUSIVE}\nNAME is one word, such as database.", USAGE_ERROR)
    if not (folder := run.settings["exclusive"]):
        return complain("This run shares no locks with other lanes.", 1)
    held = os.environ.get(HELD, "").split()
    # The command does not inherit the lock, or a server that it left running would keep it.
    with open(os.path.join(folder, f"{name}.lock"), "a") as lock:
        if name not in held:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                complain(f"Waiting for {name}, which another job is using…", 0)
                fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            job = subprocess.Popen(command, env=os.environ | {HELD: " ".join([*held, name])})
        except OSError as error:
            return complain(f"Could not start {command[0]}: {error.strerror}", NOT_FOUND)
        signal.signal(signal.SIGTERM, lambda *_: job.terminate())
        status = job.wait()
    return status if status >= 0 else 128 - status


def untrusted(words: list[str]) -> int:
    """The supervisor saw this start, and lets nothing that descends from it write the answer."""
    if not (command := words[1:] if words[:1] == ["--"] else words):
        return complain(f"Usage: {UNTRUSTED}", USAGE_ERROR)
    os.environ.pop("SENTINEL_REPORT", None)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        return complain(f"Could not start {command[0]}: {error.strerror}", NOT_FOUND)


def hand_on(words: list[str]) -> int:
    """Skip every briefing, not only this one, or two shims would call each other for ever."""
    folders = [
        folder
        for folder in os.get_exec_path()
        if not os.path.exists(os.path.join(folder, "..", SETTINGS_FILE))
    ]
    if real := shutil.which("sentinel", path=os.pathsep.join(folders)):
        os.execv(real, [real, *words])
    return complain("Only `sentinel lane` is available here. See `sentinel lane --help`.", 2)
