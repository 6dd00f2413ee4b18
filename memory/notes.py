"""What can be done with notes. Browser, command line and agents all come through here."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from textwrap import shorten

from django.db import transaction

from ledger.actors import SENTINEL, Actor, Refusal
from ledger.chain import record
from memory import fulltext
from memory.models import Note, State
from memory.words import fingerprint, printable

MOST_CHARACTERS = 8000
MOST_PATHS = 200
LONGEST_PATH = 1000


@transaction.atomic
def add_note(
    actor: Actor,
    project_id: int | None,
    text: str,
    *,
    ticket_id: int | None = None,
    commit: str = "",
    paths: Iterable[str] = (),
    supersedes: int | None = None,
) -> Note:
    """The new note, or else the earlier one that already says the same."""
    text = checked_text(text)
    note = Note(
        project_id=project_id,
        author=actor.name,
        text=text,
        ticket_id=ticket_id,
        commit=commit,
        paths=checked_paths(paths),
        fingerprint=fingerprint(text),
    )
    if supersedes is not None:
        note.supersedes = retire(actor, project_id, supersedes, State.SUPERSEDED)
        note.paths = note.paths or note.supersedes.paths
    elif twin := twin_of(actor, note):
        if twin.state == State.WITHDRAWN or not twin.is_stale:
            return fold(actor, note, twin)
        # Found true again after its files changed, so the new note is the one to trust.
        Note.objects.filter(pk=twin.pk).update(state=State.SUPERSEDED)
        note.supersedes, note.paths = twin, note.paths or twin.paths
    note.save()
    fulltext.index([note])
    replacing = f", superseding {note.supersedes}" if note.supersedes else ""
    log(actor, note, f"Noted {note}{replacing}", note.pk)
    return note


def twin_of(actor: Actor, note: Note) -> Note | None:
    # Saying a withdrawn note again does not bring it back, unless the person says it.
    states = [State.CURRENT] if actor.is_person else [State.CURRENT, State.WITHDRAWN]
    same = Note.objects.filter(project_id=note.project_id, fingerprint=note.fingerprint)
    return same.filter(state__in=states).order_by("id").last()


def fold(actor: Actor, repeat: Note, twin: Note) -> Note:
    fulltext.forget(twin)
    twin.paths = list(dict.fromkeys([*twin.paths, *repeat.paths]))[:MOST_PATHS]
    twin.repeats += 1
    twin.save(update_fields=["paths", "repeats"])
    fulltext.index([twin])
    log(actor, repeat, f"Repeated {twin}", twin.pk)
    return twin


@transaction.atomic
def withdraw(actor: Actor, project_id: int | None, number: int) -> Note:
    note = retire(actor, project_id, number, State.WITHDRAWN)
    log(actor, note, f"Withdrew {note}", note.pk)
    return note


def retire(actor: Actor, project_id: int | None, number: int, state: State) -> Note:
    note = Note.objects.filter(project_id=project_id, pk=number).first()
    if note is None:
        raise Refusal(f"This project has no note N-{number}.")
    if note.state != State.CURRENT:
        raise Refusal(f"{note} has already been {note.state}.")
    if note.is_the_persons:
        actor.must_be_person("supersede or withdraw a note of their own")
    note.state = state
    note.save(update_fields=["state"])
    return note


@transaction.atomic
def mark_stale(
    project_id: int | None, changed_paths: Iterable[str], except_ticket_id: int | None = None
) -> list[Note]:
    """Mark the notes about these files, except those of the ticket that changed them."""
    changed = sorted(changed_paths)
    notes = Note.objects.filter(project_id=project_id, state=State.CURRENT, stale_paths=[])
    if except_ticket_id is not None:
        notes = notes.exclude(ticket_id=except_ticket_id)
    marked = []
    for note in notes.exclude(paths=[]).only("paths"):
        note.stale_paths = [f for f in changed if any(covers(p, f) for p in note.paths)]
        if note.stale_paths:
            marked.append(note)
    if marked:
        Note.objects.bulk_update(marked, ["stale_paths"])
        names = ", ".join(map(str, marked))
        summary = shorten(f"Marked as stale: {names}", 120, placeholder=" …")
        record(SENTINEL, "note", summary, names, project_id=project_id)
    return marked


def covers(path: str, file: str) -> bool:
    return f"{file}/".startswith(f"{path}/") or fnmatchcase(file, path)


def log(actor: Actor, note: Note, done: str, number: int) -> None:
    record(
        actor,
        "note",
        shorten(f"{done}: {note.text}", 120, placeholder=" …"),
        note.text,
        project_id=note.project_id,
        ticket_id=note.ticket_id,
        commit=note.commit,
        note=number,
        paths=note.paths,
    )


def checked_text(text: str) -> str:
    text = printable("\n".join(text.splitlines())).strip()
    if not text:
        raise Refusal("A note needs some text.")
    if len(text) > MOST_CHARACTERS:
        raise Refusal(
            f"A note holds at most {MOST_CHARACTERS:,} characters, and this has {len(text):,}. "
            "Write one note for each finding."
        )
    return text


def checked_paths(paths: Iterable[str]) -> list[str]:
    given = filter(None, (printable(path).strip() for path in paths))
    kept = list(dict.fromkeys(map(posixpath.normpath, given)))
    if len(kept) > MOST_PATHS or any(len(path) > LONGEST_PATH for path in kept):
        raise Refusal(
            f"A note names at most {MOST_PATHS} paths, each of up to {LONGEST_PATH:,} characters. "
            "Name a folder in place of its files."
        )
    return kept
