"""The full-text index, which holds a note from the moment that it is written."""

from collections.abc import Iterable

from django.db import connection

from memory.models import Note
from memory.words import searchable


def row_of(note: Note) -> tuple[int, str]:
    return note.pk, searchable(" ".join([note.author, note.text, *note.paths]))


def index(notes: Iterable[Note]) -> None:
    rows = list(map(row_of, notes))
    with connection.cursor() as cursor:
        cursor.executemany("INSERT INTO memory_words (rowid, words) VALUES (%s, %s)", rows)


def forget(note: Note) -> None:
    """The index keeps no text, so it must be told the very words that it was given."""
    statement = "INSERT INTO memory_words (memory_words, rowid, words) VALUES ('delete', %s, %s)"
    with connection.cursor() as cursor:
        cursor.execute(statement, row_of(note))


def holding(phrase: str, *, as_prefix: bool = False) -> str:
    """The ids of all notes with these words in a row, as one string, which is quickest to read."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT group_concat(rowid, ' ') FROM memory_words WHERE memory_words MATCH %s",
            [f'"{phrase}"' + "*" * as_prefix],
        )
        return cursor.fetchone()[0] or ""
