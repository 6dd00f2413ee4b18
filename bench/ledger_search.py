"""Searching through HTTP, beside Backlog.md (`backlog` on PATH, from the npm package backlog.md).

python -m bench.ledger_search [--keep FOLDER] [--large N]
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from bench.app import serving, signed_in
from bench.ledger_entries import commit_of, entries

SMALL, LARGE, ROUNDS = 10_000, 1_000_000, 7
# Both tools are asked these.
TEXTS = [
    "passed",
    "excep",
    "generator expression",
    '"class attribute"',
    "asyncio/tasks.py",
    "zzyzx",
]
# Backlog.md has no such filters. The last two pair common terms that never meet: the worst case.
OTHERS = [
    {"q": "s"},
    {"q": "T-500"},
    {"q": commit_of(500)[:8]},
    {"commit": commit_of(500)[:7]},
    {"q": "object", "kind": "review", "project": "1"},
    {"path": "email", "author": "sentinel"},
    {"q": "value", "since": "2025-03-14", "until": "2025-08-09"},
    {"q": "merged", "kind": "check"},
    {"q": '"passed claimed suite"'},
]
Search = Callable[[dict[str, str]], bytes]


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, 9)


@contextmanager
def sentinel(home: Path, total: int) -> Iterator[Search]:
    env = os.environ | {"SENTINEL_HOME": str(home)}
    if not home.exists():
        filling = [sys.executable, "-m", "bench.ledger_entries", str(total)]
        subprocess.run(filling, env=env, check=True)
    with serving(home) as server:
        # The request that the search box makes on a keystroke.
        fetch = signed_in(server, {"HX-Request": "true"})
        yield lambda query: fetch(f"ledger?{urlencode(query)}")


@contextmanager
def backlog(folder: Path) -> Iterator[Callable[[str], bytes]]:
    """Fetches a path of its API."""
    if not folder.exists():
        write_tasks(folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = build_opener(ProxyHandler({}))

    def ask(path: str) -> bytes:
        return bytes(opener.open(f"http://127.0.0.1:{port}/api/{path}").read())

    command = ["backlog", "browser", "--no-open", "--port", str(port)]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with running(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as server:
        while server.poll() is None:
            with suppress(OSError):
                ask("search?query=start")
                break
            time.sleep(0.5)
        yield ask


def write_tasks(folder: Path) -> None:
    """One task for each of our entries, with the same text."""
    tasks = folder / "backlog" / "tasks"
    tasks.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    settings = 'project_name: "bench"\nremote_operations: false\ncheck_active_branches: false\n'
    (folder / "backlog" / "config.yml").write_text(settings)
    for entry in entries(SMALL):
        (tasks / f"task-{entry['id']} - entry.md").write_text(
            f"---\nid: TASK-{entry['id']}\ntitle: {json.dumps(entry['summary'])}\nstatus: Done\n"
            f"created_date: '{entry['at']:%Y-%m-%d}'\n---\n\n## Description\n\n"
            f"<!-- SECTION:DESCRIPTION:BEGIN -->\n{entry['body']}\n"
            "<!-- SECTION:DESCRIPTION:END -->\n"
        )


def seconds(searches: list[Search], query: dict[str, str], rounds: int) -> list[float]:
    """The servers take turns, so that a busy moment falls on each alike."""
    times: list[list[float]] = [[] for _ in searches]
    for _ in range(rounds):
        for search, own in zip(searches, times, strict=True):
            started = time.perf_counter()
            search(query)
            own.append(time.perf_counter() - started)
    medians = list(map(median, times))
    print(*(f"{each * 1000:8.1f} ms" for each in medians), f" {query}", file=sys.stderr)
    return medians


def measure(keep: Path | None = None, large: int = LARGE) -> list[dict[str, Any]]:
    if not shutil.which("backlog"):
        raise SystemExit("Put Backlog.md on PATH first: npm install backlog.md")
    with ExitStack() as stack:
        root = (keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        ours = [stack.enter_context(sentinel(root / str(n), n)) for n in (SMALL, large)]
        with backlog(root / "backlog") as ask:

            def theirs(query: dict[str, str]) -> bytes:
                return ask("search?" + urlencode({"query": query["q"].strip('"'), "limit": 30}))

            for search in (*ours, theirs):
                assert b"enerator" in search({"q": "generator"}), "A server finds nothing."
            peer = median(seconds([theirs], {"q": text}, 3)[0] for text in TEXTS)
        shared = [seconds(ours, {"q": text}, ROUNDS) for text in TEXTS]
        every = shared + [seconds(ours, query, ROUNDS) for query in OTHERS]
    small, big = (median(times) for times in zip(*every, strict=True))
    return [
        {"name": "ledger-search", "ours": median(times[0] for times in shared), "peer": peer},
        # Here the peer is Sentinel itself, on the small ledger.
        {"name": "ledger-search-million", "ours": big, "peer": small},
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the generated data here, for the next run")
    parser.add_argument("--large", type=int, default=LARGE, help=f"default: {LARGE:,} entries")
    print(json.dumps(measure(**vars(parser.parse_args()))))
