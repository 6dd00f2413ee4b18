"""Cheap signals choose a shortlist from all notes. The reranker then reads the best of it."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.catalogue import Catalogue, catalogue_of
from memory.models import Note
from memory.signals import Threads, Values, meaning_signals, plain_signals
from memory.words import passages, search_terms, words_of


class Weight(NamedTuple):
    """What a signal counts for in each of the three orderings."""

    words_only: float
    shortlist: float
    final: float


# Set on conversations and on engineering notes together; see docs/memory.md before changing one.
WEIGHTS = {
    "words": Weight(1.2, 1.3, 0.3),
    "words near": Weight(4.0, 3.0, 1.0),
    "words around": Weight(2.8, 2.3, 1.4),
    "names": Weight(8.0, 9.0, 6.0),
    "author": Weight(2.8, 2.8, 2.0),
    "substance": Weight(0.9, 1.1, 0.5),
    "meaning": Weight(0, 4.5, 2.8),
    "standing out": Weight(0, 4.5, 2.8),
    "meaning before": Weight(0, 2.6, 2.0),
    "meaning after": Weight(0, 1.2, 1.0),
    "reranker": Weight(0, 0, 0.35),
}
STALE_CHARGE = 0.5
SHORTLIST = 60
# Below this, and with no word of the query in or near it, a note is not even a guess.
FAINTEST_MEANING = 0.1
# Below this the reranker has seen no connection, and its scores are noise.
LOWEST_VERDICT = -8.0
CLOSE_NAMES = 0.2
CLOSE_MEANING = 0.35
CLOSE_WORDS = 0.5


@dataclass
class Candidate:
    note: Note
    signals: dict[str, float]
    score: float = 0

    def weigh(self, ordering: str) -> None:
        parts = (getattr(WEIGHTS[name], ordering) * value for name, value in self.signals.items())
        self.score = sum(parts) - STALE_CHARGE * self.note.is_stale

    def is_close(self, best_words: float) -> bool:
        signals = self.signals
        if signals["names"] > CLOSE_NAMES or signals.get("meaning", 0) > CLOSE_MEANING:
            return True
        if "meaning" in signals:
            return signals.get("reranker", LOWEST_VERDICT) > LOWEST_VERDICT
        return signals["words"] > CLOSE_WORDS * best_words


def ranked(project_id: int | None, query: str, count: int, *, use_models: bool) -> list[Candidate]:
    catalogue = catalogue_of(project_id, with_vectors=use_models)
    current = catalogue.are_current(project_id)
    threads = Threads(catalogue.notes["ticket"])
    signals = plain_signals(catalogue, current, threads, query)
    related = signals["words near"] > 0
    if not use_models:
        return shortlist(catalogue, signals, "words_only", current & related, count)

    from memory import networks

    nearness = catalogue.vectors.nearness(networks.embed(query))
    signals |= meaning_signals(catalogue, threads, nearness)
    related |= signals["meaning"] > FAINTEST_MEANING
    found = shortlist(catalogue, signals, "shortlist", current & related, count)
    owners = catalogue.vectors.note_ids
    texts = (telling_text(each.note, query, nearness[owners == each.note.pk]) for each in found)
    return reordered(found, networks.rerank(query, islice(texts, SHORTLIST)))


def shortlist(
    catalogue: Catalogue,
    signals: dict[str, Values],
    ordering: str,
    allowed: NDArray[np.bool_],
    count: int,
) -> list[Candidate]:
    """Of notes that say the same it keeps the best, and among equals the newest comes first."""
    scores = np.sum([getattr(WEIGHTS[name], ordering) * signals[name] for name in signals], axis=0)
    places = np.flatnonzero(allowed)[::-1]
    places = places[np.argsort(-scores[places], kind="stable")]
    _, firsts = np.unique(catalogue.notes["fingerprint"][places], return_index=True)
    places = places[np.sort(firsts)[: max(count, SHORTLIST)]]
    notes = Note.objects.in_bulk(catalogue.ids[places].tolist())
    found = [
        Candidate(notes[catalogue.ids[at]], {name: float(signals[name][at]) for name in signals})
        for at in places
    ]
    return best_first(found, ordering)


def reordered(found: list[Candidate], verdicts: list[float]) -> list[Candidate]:
    """Those that the reranker had no time for keep their order, below the others."""
    read, unread = found[: len(verdicts)], found[len(verdicts) :]
    for candidate, verdict in zip(read, verdicts, strict=True):
        candidate.signals["reranker"] = max(verdict, LOWEST_VERDICT)
    read = best_first(read, "final")
    drop = unread[0].score - read[-1].score if unread else 0
    for candidate in unread:
        candidate.score -= drop
    return read + unread


def best_first(candidates: list[Candidate], ordering: str) -> list[Candidate]:
    for candidate in candidates:
        candidate.weigh(ordering)
    return sorted(candidates, key=lambda candidate: -candidate.score)


def telling_text(note: Note, query: str, nearness: Values) -> str:
    """The passage of a long note that has most of the query's words and meaning."""
    pieces = passages(note.text)
    terms = set(search_terms(query))
    shared = np.array([len(terms.intersection(words_of(piece))) / len(terms) for piece in pieces])
    return f"{note.author}: {pieces[np.argmax(shared + (nearness if len(nearness) else 0))]}"
