"""From the click until the target has moved, beside `git merge` and then the suite.

python -m bench merging
"""

import re
import subprocess
import time
from collections.abc import Callable
from statistics import median
from typing import Any
from urllib.parse import urlencode

from bench.app import app, signed_in
from tests.support.repos import QUICK_TEST, Repo

SUITE = f"sleep 10; {QUICK_TEST}"
READY, TOGETHER = 3, 8
PATIENCE = 600
Post = Callable[..., None]


def poster(server) -> Post:
    """Posts a form as the signed-in browser does."""
    fetch = signed_in(server)
    token = re.findall(r'"X-CSRFToken": "(\w+)"', fetch("").decode())[0]

    def post(page: str, **fields: object) -> None:
        form = urlencode(fields | {"csrfmiddlewaretoken": token}, doseq=True)
        fetch(page, form.encode())

    return post


def wait_until(condition: Callable[[], object], rest: float = 0.2) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The lanes did not get there.")
        time.sleep(rest)


def at_the_gate(shop, names: list[str]) -> list:
    tickets = [shop.branch(name, {f"{name}.txt": name}) for name in names]
    waiting = shop.project.tickets.filter(state="at_gate")
    wait_until(lambda: waiting.count() == len(names))
    return [waiting.get(pk=ticket.pk) for ticket in tickets]


def click(shop, tickets: list, press: Callable[[], None]) -> float:
    """Return the seconds from `press` until the target has moved, which is after its files."""
    before, started = shop.repo.tip("main"), time.perf_counter()
    press()
    wait_until(lambda: shop.repo.tip("main") != before, 0.02)
    seconds, moved_to = time.perf_counter() - started, shop.repo.tip("main")
    for ticket in tickets:
        shop.wait(ticket, "merged")
    if shop.repo.tip("main") != moved_to:
        raise RuntimeError("The target moved more than once.")
    return seconds


def by_hand(clone: Repo, heads: list[str]) -> float:
    started = time.perf_counter()
    for head in heads:
        clone.git("merge", "--quiet", "--no-ff", "--no-edit", head)
        subprocess.run(SUITE, shell=True, cwd=clone.path, check=True, capture_output=True)
    return time.perf_counter() - started


def measure() -> list[dict[str, Any]]:
    with app() as (shop, server):
        # The slots only shorten the audits, which are not timed.
        shop.set(test_command=SUITE, check_slots=TOGETHER)
        clone = Repo(shop.repo.path.with_name("by-hand"))
        shop.repo.git("worktree", "add", "--quiet", "--detach", clone.path)
        post = poster(server.start())

        tickets = at_the_gate(shop, [f"ready{number}" for number in range(READY)])
        wait_until(lambda: not shop.project.tickets.filter(rehearsal={}).exists())
        ours = [
            click(shop, [t], lambda t=t: post(f"{t}/do/approve", audit=t.audit_id)) for t in tickets
        ]
        peer = [by_hand(clone, [ticket.head]) for ticket in tickets]
        ready = {"name": "merge-ready", "ours": median(ours), "peer": median(peer)}

        shop.set(batching=True)
        tickets = at_the_gate(shop, [f"batch{number}" for number in range(TOGETHER)])
        # No tree that holds this commit has been tested.
        shop.repo.commit({"news.txt": "news"})
        audits = [ticket.audit_id for ticket in tickets]
        together = click(shop, tickets, lambda: post("approve", audit=audits))
        one_by_one = by_hand(clone, [ticket.head for ticket in tickets])
        return [ready, {"name": "merge-eight", "ours": together, "peer": one_by_one}]
