"""Why a command that works in the user's checkout failed in a fresh, sandboxed one."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace.checkout import Checkout
from lanes.workspace.policy import can_allow_sockets, is_public

MAX_HINTS = 5
READ_CHARS = 200_000
DENIAL = re.compile(r"permission denied|EACCES|operation not permitted", re.IGNORECASE)
ABSOLUTE_PATH = re.compile(r"(?<![\w./~-])/[\w.@+-][\w./@+-]{0,400}")
QUOTED_PATH = re.compile(r"""(?<!\w)(['"‘])(/[^'"’\n]{1,400})['"’]""")
MAKING_A_FOLDER = re.compile(r"mkdir|makedirs|create directory")
MISSING_MODULE = re.compile(r"No module named '?(\w+)")
MISSING_FILE = re.compile(r"[Nn]o such file or directory[:,] (?:open )?'([^'\n]{1,400})'")
# Their clients often report a denial without saying which socket they tried.
DATABASE_SOCKETS = {
    r"postgres|psycopg|asyncpg|pg8000": ("/run/postgresql/.s.PGSQL.5432", "/tmp/.s.PGSQL.5432"),
    r"mysql|mariadb": ("/run/mysqld/mysqld.sock", "/tmp/mysql.sock"),
}
WAYS_OUT = re.compile(r"docker|podman|containerd|dbus|systemd|tmux|screen|ssh|X11")


@dataclass(frozen=True)
class Hint:
    cause: str
    # A line that the person can add to one of the project's settings with one click.
    setting: str = ""
    line: str = ""
    # The tests went for the user's checkout, so their results say nothing about this tree.
    wrong_code: bool = False


def explain(output: str, checkout: Checkout) -> list[Hint]:
    output = output[-READ_CHARS:]
    hints = [*denials(output, checkout), *missing_modules(output, checkout)]
    return list(dict.fromkeys([*hints, *missing_files(output, checkout)]))[:MAX_HINTS]


def denials(output: str, checkout: Checkout) -> Iterator[Hint]:
    lines = [line for line in output.split("\n") if DENIAL.search(line)]
    named = dict.fromkeys(path for line in lines for path in paths_in(line))
    if lines and not named:
        sockets = (paths for words, paths in DATABASE_SOCKETS.items() if re.search(words, output))
        named = dict.fromkeys(p for paths in sockets for p in paths if os.path.exists(p))
    for name in list(named)[:20]:
        path = Path(os.path.realpath(name.rstrip(".")))
        # Shells and tracebacks name the program that was denied, beside what it was denied.
        is_program = os.path.isfile(path) and os.access(path, os.X_OK)
        if path.is_relative_to(checkout.recipe.repository.path):
            yield Hint(
                f"It reached for {path}, in your own checkout. That is hidden, so that a check can "
                "never pass on the wrong code. Use a path relative to the repository's root."
            )
        elif not is_program and not path.is_relative_to(checkout.root):
            yield denied(path, checkout, bool(MAKING_A_FOLDER.search(output)))


def paths_in(line: str) -> list[str]:
    quoted = [path for _, path in QUOTED_PATH.findall(line) if path.isprintable()]
    return quoted + ABSOLUTE_PATH.findall(QUOTED_PATH.sub("", line))


def denied(path: Path, checkout: Checkout, is_folder: bool) -> Hint:
    if os.path.exists(path) and path.is_socket():
        cause = f"The sandbox denied the socket {path}."
        if WAYS_OUT.search(str(path)):
            return Hint(f"{cause} Whoever reaches it can leave the sandbox.")
        if not can_allow_sockets():
            cause += " This kernel cannot allow one socket alone, so connect over TCP."
            is_postgres = path.name.startswith(".s.PGSQL")
            return Hint(cause, "variables", "PGHOST=127.0.0.1") if is_postgres else Hint(cause)
        target = path
    else:
        cause = f"The sandbox denied access to {path}."
        target = next(folder for folder in (path, *path.parents) if os.path.exists(folder))
    line, refusal = str(target), checkout.recipe.why_not_allow(target)
    if refusal and target != path and is_public(line):
        # All of /tmp cannot be allowed while the project lies in it, but one name there can.
        entry = target / path.relative_to(target).parts[0]
        line = f"{entry}/" if is_folder or entry != path else str(entry)
        refusal = checkout.recipe.why_not_allow(entry)
    if refusal:
        return Hint(f"{cause} {refusal} Code can write to $TMPDIR instead.")
    if line.rstrip("/") in (allowed.rstrip("/") for allowed in checkout.recipe.allowed):
        return Hint(f"{cause} {line} is allowed, but not removing it. Use $TMPDIR instead.")
    return Hint(cause, "allowed_paths", line)


def missing_modules(output: str, checkout: Checkout) -> Iterator[Hint]:
    for module in list(dict.fromkeys(MISSING_MODULE.findall(output)))[:20]:
        if f"No module named '{module}." in output:
            continue
        for folder in ("src", "lib", "."):
            if any(os.path.exists(checkout.work / folder / n) for n in (module, f"{module}.py")):
                yield Hint(
                    f"The tests import {module} from somewhere else than the checkout under test, "
                    "probably from your own checkout through an editable install or PYTHONPATH. "
                    "That is hidden, so that a check can never pass on the wrong code.",
                    "variables",
                    f"PYTHONPATH={folder}",
                    wrong_code=True,
                )
                break


def missing_files(output: str, checkout: Checkout) -> Iterator[Hint]:
    repository = checkout.recipe.repository
    for name in list(dict.fromkeys(MISSING_FILE.findall(output)))[:20]:
        path = Path(os.path.normpath(checkout.work / name))
        if not path.is_relative_to(checkout.work):
            continue
        relative = path.relative_to(checkout.work)
        untracked = ("ls-files", "--others", "--", relative)
        if os.path.isfile(repository.path / relative) and repository.git(*untracked).data:
            yield Hint(
                f"{relative} is in your checkout but not in git, so a fresh checkout lacks it.",
                "copied_files",
                str(relative),
            )
