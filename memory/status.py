"""Which kind of recall is serving, in words for the page and the terminal."""

from typing import NamedTuple

from memory import indexer, shelf
from memory.models import Note


class Status(NamedTuple):
    phase: str
    text: str
    done: int = 0
    total: int = 0


def status() -> Status:
    if reason := shelf.get_disabled_reason():
        return Status("off", f"Recall is by full text only, since {reason}.")
    if shelf.is_ready():
        return embedding_status()
    if cause := shelf.failure():
        return Status(
            "failed", f"Recall is by full text only. The models could not be had: {cause}."
        )
    if not Note.objects.exists():
        size = f"{shelf.MEGABYTES} MB, from Hugging Face"
        return Status("unneeded", f"The first note fetches two small models for recall ({size}).")
    done, total = shelf.downloaded(), shelf.MEGABYTES
    text = f"Recall is by full text only until the models are here: {done} of {total} MB."
    return Status("downloading", text, done, total)


def embedding_status() -> Status:
    if not (waiting := indexer.unembedded().count()):
        return Status("ready", "Recall is by words and meaning, reranked.")
    total = Note.objects.count()
    done = total - waiting
    text = f"Indexed {done:,} of {total:,} notes by meaning. The rest are found by their words."
    return Status("indexing", text, done, total)
