"""Finding the notes that bear on a question."""

from typing import NamedTuple

from memory import shelf
from memory.models import Note
from memory.words import printable, search_terms

MOST_QUERY_CHARACTERS = 2000


class Hit(NamedTuple):
    note: Note
    score: float
    # False for a guess, which is worth showing only to somebody who asked.
    is_close: bool


def recall(project_id: int | None, query: str, limit: int = 10) -> list[Hit]:
    """Best first. It uses the models if they are on this machine, and never fetches them."""
    query = printable(query[:MOST_QUERY_CHARACTERS])
    if not search_terms(query) or not Note.objects.filter(project_id=project_id).exists():
        return []
    # Imported late, so that a server with nothing to recall stays small.
    from memory.ranking import ranked

    found = ranked(project_id, query, limit, use_models=shelf.load())
    best_words = max((each.signals["words"] for each in found), default=0)
    return [
        Hit(each.note, round(each.score, 3), each.is_close(best_words)) for each in found[:limit]
    ]
