"""The cheap signs that a note bears on a query, each worked out for all notes at once."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from memory import fulltext
from memory.catalogue import Catalogue, Integers
from memory.words import names_in, search_terms

Values = NDArray[np.float32]

MOST_TERMS = 40
MOST_NAMES = 12
SHORTEST_PREFIX = 3
FAIR_PART = 0.5
# BM25's usual constants, but for a milder charge for length.
SATURATION = 1.2
LENGTH_CHARGE = 0.4
# How much a word counts when it is in a note so many places earlier, or later if negative.
NEAR = {1: 0.8, 2: 0.6, -1: 0.6, -2: 0.4}
REACH = 8
AROUND = {step: 0.9 ** abs(step) for step in range(-REACH, REACH + 1) if step}


class Threads:
    """The notes laid out ticket by ticket, since lanes write in between one another."""

    def __init__(self, tickets: Integers) -> None:
        order = np.argsort(tickets, kind="stable")
        gaps = np.cumsum(np.diff(tickets[order], prepend=-1) != 0) * REACH
        self.slots = np.empty_like(order)
        self.slots[order] = np.arange(len(order)) + gaps
        self.size = int(self.slots.max()) + REACH + 1

    def laid_out(self, values: Values) -> Values:
        line = np.zeros(self.size, np.float32)
        line[self.slots] = values
        return line

    def earlier(self, values: Values, step: int) -> Values:
        return self.laid_out(values)[self.slots - step]

    def spread(self, values: Values, shares: dict[int, float]) -> Values:
        """Each note's own value, or its share of a neighbour's if that is more."""
        line = self.laid_out(values)
        best = line.copy()
        for step, share in shares.items():
            np.maximum(best, share * np.roll(line, step), out=best)
        return best[self.slots]


def plain_signals(
    catalogue: Catalogue, current: NDArray[np.bool_], threads: Threads, query: str
) -> dict[str, Values]:
    """Those that need no model."""
    own, near, around, names = np.zeros((4, len(current)), np.float32)
    asked = 0.0
    for rarity, scores in term_scores(catalogue, current, search_terms(query)[:MOST_TERMS]):
        asked += rarity
        own += scores
        near += threads.spread(scores, NEAR)
        around += threads.spread(scores, AROUND)
    for _, scores in term_scores(catalogue, current, names_in(query)[:MOST_NAMES]):
        names += scores
    # The best match counts in full only if it has a fair part of what was asked for.
    fair = max(FAIR_PART * asked, 1e-9)
    return {
        "words": own / own.max(initial=fair),
        "words near": near / near.max(initial=fair),
        "words around": around / around.max(initial=fair),
        "names": names / names.max(initial=own.max(initial=1e-9)),
        "author": catalogue.has_author_named_in(query).astype(np.float32),
        # "Thanks, will do" is close to many questions and answers none.
        "substance": np.log(catalogue.notes["length"].clip(20, 300) / 300, dtype=np.float32),
    }


def meaning_signals(catalogue: Catalogue, threads: Threads, nearness: Values) -> dict[str, Values]:
    """A note is as near as its nearest passage. One not yet embedded counts as average."""
    owners = catalogue.vectors.note_ids
    firsts = np.flatnonzero(np.diff(owners, prepend=0))
    own = np.zeros(len(catalogue.ids), np.float32)
    own[catalogue.places(owners[firsts])] = np.maximum.reduceat(nearness, firsts)
    deviations = (own - own.mean()) / max(float(own.std()), 1e-6)
    # About how far the nearest of so many notes would be from the mean by chance.
    by_chance = math.sqrt(2 * math.log(len(own))) - 0.6
    return {
        "meaning": own,
        # Lets a note in other words outrank those that share a word with the query by accident.
        "standing out": (deviations - by_chance).clip(0, 2),
        "meaning before": threads.earlier(own, 1),
        "meaning after": threads.earlier(own, -1),
    }


def term_scores(
    catalogue: Catalogue, current: NDArray[np.bool_], terms: list[str]
) -> Iterator[tuple[float, Values]]:
    """BM25 within the project, with a repeated word counted once, since notes are short."""
    lengths = catalogue.notes["length"] + catalogue.notes["paths_length"]
    charge = 1 + LENGTH_CHARGE * (lengths / lengths.mean() - 1)
    worth = (SATURATION + 1) / (1 + SATURATION * charge)
    for term in terms:
        places = holders(catalogue, current, term)
        if not len(places) and len(term) >= SHORTEST_PREFIX:
            places = holders(catalogue, current, term, as_prefix=True)
        rarity = math.log((current.sum() + 1) / (len(places) + 0.5))
        scores = np.zeros(len(current), np.float32)
        scores[places] = worth[places] * rarity
        yield rarity, scores


def holders(
    catalogue: Catalogue, current: NDArray[np.bool_], term: str, *, as_prefix: bool = False
) -> Integers:
    ids = np.fromstring(fulltext.holding(term, as_prefix=as_prefix), np.int64, sep=" ")
    places = catalogue.places(ids)
    return places[current[places]]
