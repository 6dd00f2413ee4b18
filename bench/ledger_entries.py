"""Fills the ledger in SENTINEL_HOME with tickets of ten entries each, sealed and indexed.

python -m bench.ledger_entries COUNT
"""

import random
import sys
import sysconfig
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

# Python's own manual and file names, so that words are as unevenly common as they really are.
WORDS = [word for word in " ".join(topics.values()).split() if any(map(str.isalpha, word))]
LIBRARY = Path(sysconfig.get_path("stdlib"))
PATHS = sorted(str(path.relative_to(LIBRARY)) for path in LIBRARY.glob("[a-z]*/*.py"))
STATES = {"ticket": "draft", "launch": "working", "report": "auditing", "approval": "merging"}
STATES |= {"check": "auditing", "verdict": "at_gate", "review": "at_gate", "merge": "merged"}
END, SPAN = datetime(2027, 1, 1, tzinfo=UTC), timedelta(days=730)


def commit_of(ticket: int) -> str:
    return random.Random(ticket).randbytes(20).hex()


def ticket_entries(number: int) -> Iterator[dict[str, Any]]:
    dice, name, commit = random.Random(-number), f"T-{number}", commit_of(number)

    def prose(length: int) -> str:
        start = dice.randrange(len(WORDS) - length)
        return " ".join(WORDS[start : start + length])

    title, paths, passed = prose(7), dice.sample(PATHS, 3), f"{dice.randrange(900)} passed"
    brief = f"TASK    {title}\nTOUCH   {', '.join(paths)}\nDONE    suite green\n\n{prose(60)}"
    report = f"## Commit\n{commit}\n## Files\n{' '.join(paths)}\n## Suite\n{passed}\n{prose(50)}"
    for kind, author, summary, body in [
        ("ticket", "person", f"Drafted {name}: {title}", brief),
        ("launch", "sentinel", f"Launched coder run-{number} for {name}", "Claude Code"),
        ("report", f"coder run-{number}", f"Report from {name}", report),
        ("check", "sentinel", f"{name} Files: passed", "claimed: 3 files\nmeasured: 3 files"),
        ("check", "sentinel", f"{name} Suite: passed", f"claimed: {passed}\nmeasured: {passed}"),
        ("check", "sentinel", f"{name} Scope: passed", "measured: all within TOUCH"),
        ("verdict", "sentinel", f"{name} passed its audit", ""),
        ("review", "reviewer", f"Review of {name}: approved", prose(40)),
        ("approval", "person", f"Approved {name} at {commit[:7]}", f"Suite: {passed}"),
        ("merge", "sentinel", f"Merged {name} into main: {title}", f"Suite: {passed}"),
    ]:
        facts = {"kind": kind, "author": author, "summary": summary, "body": body}
        data = {"paths": paths} if kind in ("verdict", "merge") else {}
        data |= {"state": STATES[kind], "verdict": "passed", "outcome": "passed"}
        yield facts | {"ticket_id": number, "project_id": 1, "commit": commit, "data": data}


def entries(total: int, after: int = 0, first_ticket: int = 1) -> Iterator[dict[str, Any]]:
    every = (entry for number in count(first_ticket) for entry in ticket_entries(number))
    for number, entry in enumerate(islice(every, total), 1):
        yield entry | {"id": after + number, "at": END - SPAN * (1 - number / total)}


def fill(total: int, first_ticket: int = 1) -> None:
    from sentinel_web.boot import open_database

    open_database()
    from django.db import transaction

    from ledger.chain import head
    from ledger.models.entry import Entry, ledger_key
    from ledger.search import index

    last, seal = head()
    key, rest = ledger_key(), entries(total, last, first_ticket)
    while batch := [Entry(**fields) for fields in islice(rest, 1000)]:
        for entry in batch:
            seal = entry.seal = entry.seal_after(seal, key)
        with transaction.atomic():
            index.add(Entry.objects.bulk_create(batch))


if __name__ == "__main__":
    fill(int(sys.argv[1]))
