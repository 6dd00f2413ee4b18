"""The full-text index. It holds no text, and can always be made again from the entries."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from django.db import connection

from ledger.models import Entry
from ledger.search.words import words

# Unfinished words up to this length have index entries of their own.
INDEXED_PREFIX = 4
TABLES = (
    "ledger_search USING fts5(terms, content='', columnsize=0, "
    "tokenize=\"ascii tokenchars '_-'\", prefix='1 2 3 4')",
    "ledger_search_terms USING fts5vocab(ledger_search, instance)",
)


def install_index(**_: object) -> None:
    with connection.cursor() as cursor:
        for table in TABLES:
            cursor.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS {table}")
        has_terms = cursor.execute("SELECT term FROM ledger_search_terms LIMIT 1").fetchone()
    if not has_terms:
        add(Entry.objects.order_by("id").iterator())


def add(entries: Iterable[Entry]) -> None:
    rows = ((entry.pk, " ".join([*words(text_of(entry)), *facets(entry)])) for entry in entries)
    with connection.cursor() as cursor:
        cursor.executemany("INSERT INTO ledger_search (rowid, terms) VALUES (%s, %s)", rows)  # type: ignore[arg-type]


def text_of(entry: Entry) -> str:
    ticket = f"T-{entry.ticket_id}" if entry.ticket_id else ""
    return "\n".join([entry.summary, entry.body, entry.kind, ticket, *entry.commits, *entry.paths])


def facet(name: str, value: object = "") -> str:
    """A filter's term. No word starts with an underscore, so no text can pass for one."""
    return f"_{name}_{str(value).encode().hex()}"


def facets(entry: Entry) -> set[str]:
    files = map(PurePosixPath, entry.paths)
    author = entry.author.lower()
    return {
        facet("project", entry.project_id),
        facet("ticket", entry.ticket_id),
        facet("kind", entry.kind),
        # "coder run-7" is found as a whole, by its role and by its run.
        *(facet("author", name) for name in (author, *author.split())),
        *(facet("date", entry.at.date().isoformat()[:length]) for length in (4, 7, 10)),
        *(facet("commit", commit) for commit in entry.commits),
        *(facet("path", path) for file in files for path in (file, file.name, *file.parents)),
    }


def terms_starting(prefix: str) -> Iterator[str]:
    """In order, with one seek each, however many entries hold them."""
    query = "SELECT term FROM ledger_search_terms WHERE term >= %s LIMIT 1"
    start = prefix
    with connection.cursor() as cursor:
        while (row := cursor.execute(query, [start]).fetchone()) and row[0].startswith(prefix):
            yield row[0]
            start = f"{row[0]}!"


def kinds() -> list[str]:
    start = facet("kind")
    return [bytes.fromhex(term.removeprefix(start)).decode() for term in terms_starting(start)]


def newest_matching(expression: str, before: int, limit: int) -> list[int]:
    query = (
        "SELECT rowid FROM ledger_search WHERE ledger_search MATCH %s AND rowid < %s "
        "ORDER BY rowid DESC LIMIT %s"
    )
    with connection.cursor() as cursor:
        return [row[0] for row in cursor.execute(query, [expression, before, limit]).fetchall()]
