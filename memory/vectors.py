"""Passages as vectors of one byte a dimension, and how near each is to a query."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
# No part of these unit vectors comes near a half.
SCALE = 254
# A few notes say little about what is usual in a project, so their mean is drawn towards zero.
PRIOR_NOTES = 20
ROWS_AT_ONCE = 1024


def packed(vectors: Iterable[NDArray[np.float32]]) -> bytes:
    return np.rint(np.array([*vectors]) * SCALE).clip(-127, 127).astype(np.int8).tobytes()


@dataclass(frozen=True)
class Vectors:
    """A row for each passage, in the order of their notes' ids."""

    note_ids: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    rows: NDArray[np.int8] = field(default_factory=lambda: np.zeros((0, DIMENSIONS), np.int8))
    total: NDArray[np.int64] = field(default_factory=lambda: np.zeros(DIMENSIONS, np.int64))

    @property
    def last_id(self) -> int:
        return int(self.note_ids.max(initial=0))

    def extended(self, meanings: list[tuple[int, bytes]]) -> Vectors:
        if not meanings:
            return self
        ids, blobs = zip(*meanings, strict=True)
        rows = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, DIMENSIONS)
        owners = np.repeat(ids, [len(blob) // DIMENSIONS for blob in blobs])
        return Vectors(
            np.concatenate([self.note_ids, owners]),
            np.concatenate([self.rows, rows]),
            self.total + rows.sum(axis=0),
        )

    def nearness(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Cosines, taken from the project's mean, so that what all its notes share counts less."""
        usual = (self.total / SCALE / (len(self.rows) + PRIOR_NOTES)).astype(np.float32)
        asked = (query - usual) / np.linalg.norm(query - usual)
        blocks = np.array_split(self.rows, len(self.rows) // ROWS_AT_ONCE + 1)
        both = np.stack([asked, usual]) / np.float32(SCALE)
        products = [np.einsum("ij,kj->ki", block.astype(np.float32), both) for block in blocks]
        on_asked, on_usual = np.concatenate(products, axis=1)
        distances = np.sqrt((1 - 2 * on_usual + usual @ usual).clip(min=0.01))
        cosines: NDArray[np.float32] = (on_asked - usual @ asked) / distances
        return cosines
