"""What ranking needs to know about every note of a project, as arrays that outlast a query."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from memory.models import Note, State
from memory.vectors import Vectors
from memory.words import words_of

Integers = NDArray[np.int64]
COLUMNS = ("id", "ticket", "length", "paths_length", "fingerprint", "author")
ROW = np.dtype([(name, np.int64) for name in COLUMNS])


@dataclass(frozen=True)
class Catalogue:
    # In the order of writing. A note's "place" is its position here.
    notes: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, ROW))
    author_numbers: dict[str, int] = field(default_factory=dict)
    vectors: Vectors = field(default_factory=Vectors)
    last_written: datetime | None = None

    @cached_property
    def ids(self) -> Integers:
        return np.ascontiguousarray(self.notes["id"], np.int64)

    @cached_property
    def spaced_authors(self) -> list[str]:
        return [spaced(name) for name in self.author_numbers]

    @property
    def last_id(self) -> int:
        return int(self.ids.max(initial=0))

    def places(self, ids: Integers) -> Integers:
        """Of those ids that are in this project."""
        places = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        found: Integers = places[self.ids[places] == ids]
        return found

    def has_author_named_in(self, query: str) -> NDArray[np.bool_]:
        asked = spaced(query)
        named = [number for number, name in enumerate(self.spaced_authors) if name in asked]
        return np.isin(self.notes["author"], named)

    def are_current(self, project_id: int | None) -> NDArray[np.bool_]:
        retired = select(
            "SELECT id FROM memory_note WHERE project_id IS %s AND state IN (%s, %s)",
            [project_id, State.SUPERSEDED, State.WITHDRAWN],
        )
        return ~np.isin(self.ids, retired)

    def with_new_notes(self, project_id: int | None) -> Catalogue:
        rows = select(
            "SELECT id, coalesce(ticket_id, 0), length(text), length(paths), fingerprint, author "
            "FROM memory_note WHERE project_id IS %s AND id > %s ORDER BY id",
            [project_id, self.last_id],
        )
        if not rows:
            return self
        numbers = dict(self.author_numbers)
        new = [
            (*counts, hash(fingerprint), numbers.setdefault(author, len(numbers)))
            for *counts, fingerprint, author in rows
        ]
        notes = np.concatenate([self.notes, np.array(new, ROW)])
        return Catalogue(notes, numbers, self.vectors, written_at(rows[-1][0]))

    def with_new_vectors(self, project_id: int | None) -> Catalogue:
        rows = select(
            "SELECT id, vectors FROM memory_note JOIN memory_meaning ON note_id = id "
            "WHERE project_id IS %s AND id > %s AND id <= %s ORDER BY id",
            [project_id, self.vectors.last_id, self.last_id],
        )
        return replace(self, vectors=self.vectors.extended(rows)) if rows else self


catalogues: dict[int | None, Catalogue] = {}
updating = Lock()


def catalogue_of(project_id: int | None, *, with_vectors: bool) -> Catalogue:
    """Notes are only ever added, and embedded in order, so only the newest need reading."""
    with updating:
        known = catalogues.get(project_id)
        # A restored backup can give an old id to another note.
        if known is None or known.last_written != written_at(known.last_id):
            known = Catalogue()
        known = known.with_new_notes(project_id)
        catalogues[project_id] = known.with_new_vectors(project_id) if with_vectors else known
        return catalogues[project_id]


def written_at(number: int) -> datetime | None:
    return Note.objects.filter(pk=number).values_list("at", flat=True).first()


def select(sql: str, parameters: list[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        return list(cursor.execute(sql, parameters).fetchall())


def spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "
