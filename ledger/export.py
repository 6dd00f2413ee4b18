"""The ledger as a logbook to read, or as JSON with its seals."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ledger.models import Entry
from ledger.projects import projects
from ledger.remarks import corrections_of
from ledger.search.query import Query, matching
from ledger.search.words import readable

LABELS = {"ticket": "TASK", "check": "AUDIT", "audit": "AUDIT", "ending": "END"}
MARGIN = " " * 4
# In a terminal these would move the cursor, and could write over the lines above.
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def oldest_first(query: Query) -> Iterator[Entry]:
    if query == Query():
        yield from Entry.objects.order_by("id").iterator()
        return
    numbers = [entry.pk for entry in matching(query)][::-1]
    for start in range(0, len(numbers), 1000):
        yield from Entry.objects.filter(pk__in=numbers[start : start + 1000]).order_by("id")


def printable(text: str) -> str:
    return CONTROL.sub(lambda sign: ascii(sign[0])[1:-1], readable(text).replace("\r\n", "\n"))


def logbook(entries: Iterable[Entry]) -> Iterator[str]:
    """Evidence is indented behind a bar, so that no report can pass for a line of the log."""
    corrected, names, day = corrections_of(), projects().names(), None
    for entry in entries:
        if entry.at.date() != day:
            day = entry.at.date()
            yield f"== {day:%A %Y-%m-%d} (UTC) ==\n\n"
        label = LABELS.get(entry.kind, entry.kind.upper())
        about = [f"#{entry.pk}", entry.author, entry.commit[:7]]
        if len(names) > 1 and entry.project_id:
            about.append(names.get(entry.project_id, ""))
        lines = [f"{entry.at:%H:%M:%S}  {label:<8} {entry.summary}  [{joined(about)}]"]
        lines += [f"{MARGIN}CORRECTED by #{number}" for number in corrected.get(entry.pk, ())]
        if body := printable(entry.body).strip("\n"):
            lines += [f"{MARGIN}| {line}".rstrip() for line in body.split("\n")]
        yield printable("\n".join(lines)) + ("\n" if entry.kind == "check" else "\n\n")


def joined(parts: Iterable[str]) -> str:
    return ", ".join(" ".join(part.split()) for part in parts if part)


def as_data(entry: Entry) -> dict[str, Any]:
    fields = {field.attname: getattr(entry, field.attname) for field in Entry._meta.concrete_fields}
    return fields | {"at": entry.at.isoformat()}


def as_json(entries: Iterable[Entry]) -> Iterator[str]:
    """One document, with an entry to a line."""
    yield '{"entries": ['
    for position, entry in enumerate(entries):
        yield ("," if position else "") + "\n" + json.dumps(as_data(entry))
    yield "\n]}\n"
