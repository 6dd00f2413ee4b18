"""Every kind of page, and the daily commands and tools, on two homes ten times apart in size.

python -m bench.scale [TICKETS]    # of the larger; 10,000 by default

For each ticket a home has 5 files, 100 ledger entries, a note and 10 lines of one transcript.
Times are processor time. Memory is a command's whole peak, and otherwise what the work adds.
"""

import html
import json
import os
import re
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bench import scale_home
from bench.app import app

BRIEF = "TASK Clamp prices\nTOUCH src/part1/, shop/prices.py\nDepends on: T-2"
COMMANDS = (
    "status",
    "status --json",
    "project list",
    "ticket add /dev/stdin",
    "ticket wait T-2",
    "ledger search exception --json",
    "ledger export",
    "ledger verify",
    "note recall exception --json",
    "backup",
    "doctor",
)
AGENT_CALLS = {
    "brief": {},
    "status": {},
    "progress": {"text": "Reading"},
    "recall": {"query": "exception handler"},
    "note": {"text": "Prices are in pence."},
    "may_write": {"paths": "shop/prices.py"},
    "may_stop": {},
    "report": {"markdown": "## Status\nBLOCKED: no way"},
}
UNLINKED = (
    "ledger?q=exception",
    "memory?q=exception",
    "board?q=exception",
    "tickets/paths?typed=s",
)


# A child starts with its parent's peak memory, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1000])
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    queries: int = 0


def processor_time() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def in_this_process(work: Callable[[], object]) -> Cost:
    from django.db import connection

    queries = []
    work()
    with connection.execute_wrapper(lambda run, *query: queries.append(query) or run(*query)):
        started = processor_time()
        work()
        seconds = processor_time() - started
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(seconds, peak / 1e6, len(queries))


def as_a_process(server, command: list[str], given: str) -> Cost:
    place = {"cwd": server.home.root, "env": server.variables}
    metered = [sys.executable, "-c", METER, *command]
    return Cost(*json.loads(subprocess.check_output(metered, input=given.encode(), **place)))


def pages() -> Iterator[tuple[str, Cost]]:
    from django.conf import settings
    from django.test import Client

    from sentinel_web.signin import cookie_name, cookie_value

    root, person = settings.PRIVATE_PATH, Client(headers={"Host": "127.0.0.1"})
    person.cookies[cookie_name()] = cookie_value()
    waiting, seen = ["", "T-1", "T-2", "T-3", "runs/1/transcript", *UNLINKED], set()
    for address in waiting:
        kind = address if re.fullmatch("T-[123]", address) else re.sub(r"\w*\d+\w*", "N", address)
        if (kind := re.sub("=[^&]*", "", kind).partition("#")[0]) in seen:
            continue
        seen.add(kind)
        response = person.get(root + address, follow=True)
        assert response.status_code == 200, address
        if not response.streaming:
            yield f"/{kind}", in_this_process(partial(person.get, root + address, follow=True))
            waiting += map(html.unescape, re.findall(f'href="{root}([^"]*)', response.text))
    form = {"task": "Clamp", "touch": "src/**/file1*.txt, shop/prices.py", "priority": 0}
    yield "/tickets/preview", in_this_process(partial(person.post, f"{root}tickets/preview", form))


def costs(shop, server) -> Iterator[tuple[str, Cost]]:
    from lanes.engine.due import due_jobs
    from lanes.engine.scheduler import start_what_is_ready
    from lanes.models import Run, Ticket
    from sentinel_web.commands.mcp import Tools

    yield from pages()
    yield "The engine's tick", in_this_process(lambda: (start_what_is_ready(), list(due_jobs())))
    for words in COMMANDS:
        yield f"sentinel {words}", as_a_process(server, [*server.command, *words.split()], BRIEF)
    given = {"draft_ticket": BRIEF, "evidence": "T-2", "search_ledger": "error", "recall": "error"}
    for name, text in {"status": False, **given}.items():
        yield (
            f"assistant: {name}",
            in_this_process(partial(getattr(Tools(shop.project), name), text)),
        )
    Ticket.objects.filter(pk=2).update(state="working")
    Run.objects.filter(ticket=2).update(ended_at=None)
    clerk = [sys.executable, "-m", "sentinel_web.clerk", str(Run.objects.get(ticket=2).pk)]
    for name, arguments in AGENT_CALLS.items():
        call = json.dumps({"tool": name, "arguments": arguments})
        yield f"agent: {name}", as_a_process(server, clerk, call)


def measure_one(tickets: int) -> None:
    with app(scale_home.files_for(tickets)) as (shop, server):
        scale_home.run_real_lanes(shop, server)
        scale_home.add_history(tickets)
        print(json.dumps(dict(costs(shop, server))))


def compare(tickets: int) -> None:
    call = "from bench.scale import measure_one; measure_one({})".format
    small, large = (
        json.loads(subprocess.check_output([sys.executable, "-c", call(count)]))
        for count in (tickets // 10, tickets)
    )
    print(f"{'':<48}{'ms':>17}{'MB':>15}{'queries':>13}")
    for name in sorted(small.keys() & large.keys(), key=lambda name: -large[name][0]):
        before, after = Cost(*small[name]), Cost(*large[name])
        times = f"{before.seconds * 1000:7.0f} →{after.seconds * 1000:8.0f}"
        memory = f"{before.megabytes:6.1f} →{after.megabytes:7.1f}"
        print(f"{name[:47]:<48}{times}{memory}{before.queries:6} →{after.queries:5}")


if __name__ == "__main__":
    compare(int(sys.argv[1]) if sys.argv[1:] else 10_000)
