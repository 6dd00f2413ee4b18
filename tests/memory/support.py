import json

from ledger.actors import Actor
from memory.notes import add_note
from memory.recall import recall

CODER = Actor("coder")
FINDINGS = [
    "Amounts are integer cents. Never use floats for a price.",
    "The suite never ends on the runner: Redis is not started, and connect() has no timeout.",
    "A retried webhook charges the card again unless Idempotency-Key is sent.",
    "Excel shows mojibake unless the CSV starts with a UTF-8 byte order mark.",
    "Debug logs are never rotated, and grow by 3 GB a day.",
]


def noted(*texts, project=1):
    """Each on a ticket of its own, so that none is another's neighbour."""
    return [add_note(CODER, project, text, ticket_id=n) for n, text in enumerate(texts, 100)]


def recalled(query, project=1, limit=10):
    return [hit.note for hit in recall(project, query, limit)]


def json_lines(*texts):
    notes = ({"id": f"a{n}", "author": "coder", "text": text} for n, text in enumerate(texts, 1))
    return "".join(f"{json.dumps(note)}\n" for note in notes)
