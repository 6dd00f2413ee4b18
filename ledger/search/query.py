"""A search, and the entries that answer it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import islice

from django.db.models import Q

from ledger.models import Entry
from ledger.search import index
from ledger.search.index import facet
from ledger.search.words import Term, read_terms

LAST_ID = 2**63 - 1
MAX_COMPLETIONS = 48
BATCH = 1000
NOTHING = facet("nothing")


@dataclass(frozen=True)
class Query:
    text: str = ""
    # Entries that belong to no project count for each.
    project: int | None = None
    ticket: int | None = None
    kind: str = ""
    author: str = ""
    since: date | None = None
    until: date | None = None
    commit: str = ""
    path: str = ""
    before: int = LAST_ID

    @cached_property
    def terms(self) -> list[Term]:
        return read_terms(self.text)


def search(query: Query, limit: int) -> list[Entry]:
    return list(islice(matching(query, limit), limit))


def matching(query: Query, batch: int = BATCH) -> Iterator[Entry]:
    """Newest first."""
    expression = " AND ".join([*(phrases(t) for t in query.terms if t.words), *filters(query)])
    entries, before = Entry.objects.order_by("-id"), query.before
    # The index holds only words, so signs are looked for in the text.
    for signs in (term.typed for term in query.terms if not term.words):
        entries = entries.filter(Q(summary__contains=signs) | Q(body__contains=signs))
        batch = BATCH if expression else batch
    while expression and (ids := index.newest_matching(expression, before, batch)):
        yield from entries.filter(pk__in=ids)
        if len(ids) < batch:
            return
        before = ids[-1]
    if not expression:
        yield from entries.filter(pk__lt=before).iterator(batch)


def any_of(phrases: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{phrase}"' for phrase in list(phrases) or [NOTHING]) + ")"


def phrases(term: Term) -> str:
    """SQLite reads every match of a long prefix before it gives the first, so spell them out."""
    *start, last = term.words
    if term.is_exact:
        return any_of([" ".join(term.words)])
    if len(last) > index.INDEXED_PREFIX:
        endings = list(islice(index.terms_starting(last), MAX_COMPLETIONS + 1))
        if len(endings) <= MAX_COMPLETIONS:
            return any_of(" ".join([*start, ending]) for ending in endings)
    return f'"{" ".join(term.words)}"*'


def filters(query: Query) -> Iterator[str]:
    if query.project:
        yield any_of([facet("project", query.project), facet("project", None)])
    named = {"ticket": query.ticket, "kind": query.kind, "author": query.author, "path": query.path}
    yield from (any_of([facet(name, value)]) for name, value in named.items() if value)
    if query.commit:
        yield f'"{facet("commit", query.commit)}"*'
    if query.since or query.until:
        yield any_of(facet("date", period) for period in periods(query.since, query.until))


def periods(since: date | None, until: date | None) -> Iterator[str]:
    """The fewest years, months and days that make up the range."""
    days = Entry.objects.order_by("at").values_list("at", flat=True)
    first, last = days.first(), days.last()
    if not first or not last:
        return
    day = max(since or date.min, date(first.year, 1, 1))
    end = min(until or date.max, date(last.year, 12, 31))
    while day <= end:
        next_month = (day.replace(day=28) + timedelta(days=4)).replace(day=1)
        if (day.month, day.day) == (1, 1) and date(day.year, 12, 31) <= end:
            length, following = 4, date(day.year + 1, 1, 1)
        elif day.day == 1 and next_month - timedelta(days=1) <= end:
            length, following = 7, next_month
        else:
            length, following = 10, day + timedelta(days=1)
        yield day.isoformat()[:length]
        day = following
