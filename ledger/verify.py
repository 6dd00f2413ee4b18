"""Proving that the ledger is as it was written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection

from ledger.actors import Refusal
from ledger.chain import ledger_name
from ledger.models import Entry, Rule, Skill
from ledger.models.entry import ledger_key
from ledger.projects import projects
from ledger.search.query import Query, search
from ledger.versions import plain_content

# The last lines of a merge's note. Agents' text comes before them, and cannot know the name.
NOTED_HEAD = r"^Ledger: {name}\b.*\nLedger-head: (\d+) ([0-9a-f]{{64}})$"
# A row that does not parse must be named like any other edit, so no converter may touch it.
COLUMNS = [field.attname for field in Entry._meta.concrete_fields]
RAW = """CASE typeof("{0}") WHEN 'text' THEN CAST("{0}" AS BLOB) WHEN 'integer' THEN "{0}" END"""
ROWS = f"SELECT {', '.join(map(RAW.format, COLUMNS))} FROM ledger_entry ORDER BY id"
REWRITTEN = "the tail was cut off there or earlier, and others were written in its place."


@dataclass
class Verification:
    entries: int = 0
    # How many heads were found in git, and the newest of them.
    heads: int = 0
    anchored: int = 0
    # What is wrong with the first bad entry, and its number.
    problem: str = ""
    first_bad: int | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if self.problem:
            return self.problem
        if not self.entries:
            return "The ledger is empty."
        chain = f"The ledger is intact, from #1 to #{self.entries}."
        if not self.heads:
            return f"{chain} No merge has noted its head in git, so a cut-off tail would not show."
        return f"{chain} The merges noted in git confirm it up to #{self.anchored}."


def verify() -> Verification:
    result = Verification()
    # Read first, so that every head is older than the entries that are read afterwards.
    heads = noted_heads(result.warnings)
    result.heads, result.anchored = len(heads), max(heads, default=0)
    if found := next(faults(heads, result), None):
        result.first_bad, result.problem = found
    return result


def faults_in_chain() -> str:
    """The first, without asking git."""
    return next((problem for _, problem in faults({}, Verification())), "")


def noted_heads(warnings: list[str]) -> dict[int, set[str]]:
    """Those that a restore has left behind are named in its sealed entry, and only warned of."""
    lost = set()
    for entry in search(Query(kind="restore"), 1000):
        if seals := entry.data.get("lost_heads"):
            lost.update(seals)
            merges = f"{len(seals)} merge{'s' * (len(seals) > 1)}"
            warnings.append(f"The restore at entry #{entry.pk} dropped the record of {merges}.")
    pattern = re.compile(NOTED_HEAD.format(name=ledger_name()), re.MULTILINE)
    heads: dict[int, set[str]] = {}
    for project_id, name in projects().names().items():
        try:
            for number, seal in pattern.findall(projects().merge_notes(project_id)):
                if seal not in lost:
                    heads.setdefault(int(number), set()).add(seal)
        except Refusal as error:
            warnings.append(f"The merges of {name} could not be read: {error}")
    return heads


def faults(heads: dict[int, set[str]], result: Verification) -> Iterator[tuple[int | None, str]]:
    seal, key = "", ledger_key()
    for number, entry in stored_entries():
        expected = result.entries + 1
        if number > expected:
            yield expected, f"Entry #{expected} has been removed; the next one is #{number}."
        elif entry is None or entry.seal != entry.seal_after(seal, key):
            cause = ", or the ledger's key is not the one that sealed it" if number == 1 else ""
            yield number, f"Entry #{number} has been changed since it was written{cause}."
        elif heads.get(number, {entry.seal}) != {entry.seal}:
            yield number, f"Entry #{number} is not the one that a merge noted in git: {REWRITTEN}"
        else:
            seal, result.entries = entry.seal, number
    if result.anchored > result.entries:
        lost = result.entries + 1
        noted = f"a merge noted #{result.anchored} in git"
        yield lost, f"Entry #{lost} and all after it have been cut off: {noted}."
    yield from changed_versions()


def stored_entries() -> Iterator[tuple[int, Entry | None]]:
    with connection.cursor() as cursor:
        for row in cursor.execute(ROWS):
            try:
                cells = [cell.decode() if isinstance(cell, bytes) else cell for cell in row]
                entry = Entry.from_db(connection.alias, COLUMNS, cells)
                entry.at = datetime.fromisoformat(f"{entry.at}+00:00")
                entry.data = json.loads(entry.data)
            except TypeError, ValueError:
                entry = None
            yield row[0], entry


def changed_versions() -> Iterator[tuple[int | None, str]]:
    """Agents are given the rows, so each must equal its last sealed version."""
    for model in (Rule, Skill):
        for item in model.objects.all():
            last = item.history.filter(data__version=item.version).last()
            if last is None and isinstance(item, Skill) and item.shipped and item.version == 1:
                continue
            if last is None or last.data["content"] != plain_content(item):
                number = last.pk if last else None
                yield number, f"{item} has been changed outside Sentinel: no entry records it so."
