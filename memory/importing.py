"""Notes from a file of JSON Lines. Either all of a file is imported, or none of it."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from ledger.actors import Actor, Refusal
from ledger.chain import record
from memory import fulltext
from memory.models import Note, State
from memory.notes import checked_paths, checked_text
from memory.words import fingerprint, printable

LONGEST_NAME = 200
SHAPE = 'Each line must be one object, such as {"id": "a1", "author": "coder", "text": "..."}.'


def read_notes(lines: Iterable[str]) -> list[Note]:
    notes: dict[str, Note] = {}
    for number, line in enumerate(lines, 1):
        # Files joined end to end keep their byte order marks.
        if line := line.lstrip("\ufeff").strip():
            try:
                note = note_from(object_in(line))
                if notes.setdefault(note.imported_id, note).text != note.text:
                    raise Refusal(f"An earlier line has the id {note.imported_id} too.")
            except Refusal as refusal:
                raise Refusal(f"Line {number}: {refusal} Nothing was imported.") from refusal
    return list(notes.values())


def object_in(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise Refusal(f"It is not JSON ({error.msg}, column {error.colno}). {SHAPE}") from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is nested too deeply, or has too long a number. {SHAPE}") from error
    if not isinstance(fields, dict):
        raise Refusal(SHAPE)
    return {name.strip().lower(): value for name, value in fields.items()}


def note_from(fields: dict[str, Any]) -> Note:
    name, author, text = (fields.get(key) for key in ("id", "author", "text"))
    paths = fields.get("paths") or []
    if type(name) not in (str, int) or not 0 < len(str(name).strip()) <= LONGEST_NAME:
        raise Refusal(f'"id" must be a whole number, or text of 1 to {LONGEST_NAME} characters.')
    if not isinstance(text, str):
        raise Refusal('"text" must be there, and be text.')
    if not isinstance(author, str | None) or len(author or "") > LONGEST_NAME:
        raise Refusal(f'"author" must be text of at most {LONGEST_NAME} characters.')
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise Refusal('"paths" must be a list of paths.')
    text = checked_text(text)
    return Note(
        imported_id=json.dumps(name),
        author=" ".join(printable(author or "").split()) or "unknown",
        text=text,
        paths=checked_paths(paths),
        fingerprint=fingerprint(text),
    )


@transaction.atomic
def import_notes(
    actor: Actor, project_id: int | None, notes: list[Note], source: str, *, replace: bool = False
) -> list[Note]:
    """Those that were new. Importing a file again adds nothing twice."""
    imported = Note.objects.filter(project_id=project_id).exclude(imported_id="").order_by("id")
    earlier = {note.imported_id: note for note in imported.only("imported_id", "text", "state")}
    new = []
    for note in notes:
        old = earlier.get(note.imported_id)
        if old and old.text == note.text:
            continue
        if old and not replace:
            raise Refusal(
                f"The id {note.imported_id} was imported before with other text, as {old}. Give it "
                "a new id, or add --replace to supersede the old note. Nothing was imported."
            )
        if old and old.state == State.CURRENT:
            Note.objects.filter(pk=old.pk).update(state=State.SUPERSEDED)
            note.supersedes = old
        note.project_id = project_id
        new.append(note)
    if new:
        fulltext.index(Note.objects.bulk_create(new))
        summary = f"Imported {len(new):,} from {printable(source)}: notes {new[0]} to {new[-1]}"
        record(actor, "note", summary, project_id=project_id)
    return new
