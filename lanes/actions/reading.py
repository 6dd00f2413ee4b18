"""The person's marks on a diff. They grant nothing, so they reach the ledger only as a message."""

from django.db import transaction

from lanes.models import LineComment, Look, Ticket, ViewedFile
from lanes.models.ticket import OPEN
from ledger.actors import Actor, Refusal

LONGEST_COMMENT = 20_000


@transaction.atomic
def note_look(actor: Actor, ticket: Ticket, base: str, commit: str) -> None:
    actor.must_be_person("read a diff")
    if ticket.looks.order_by("id").values_list("base", "commit").last() != (base, commit):
        Look.objects.create(ticket=ticket, base=base, commit=commit)


@transaction.atomic
def mark_viewed(actor: Actor, ticket: Ticket, path: str, version: str | None) -> None:
    """The mark holds while the file's version stays the same. None takes it off."""
    actor.must_be_person("mark a file as viewed")
    ticket.viewed_files.filter(path=path).delete()
    if version:
        ViewedFile.objects.create(ticket=ticket, path=path, blob=version)


@transaction.atomic
def save_comment(actor: Actor, comment: LineComment, text: str) -> None:
    actor.must_be_person("comment on a line")
    comment.ticket.expect(*OPEN)
    if not comment.ticket.has_coder:
        raise Refusal(f"{comment.ticket} was made elsewhere, so there is no coder to tell.")
    comment.text = text.replace("\r\n", "\n").strip()
    if not comment.text:
        raise Refusal("Write the comment first.")
    if len(comment.text) > LONGEST_COMMENT:
        raise Refusal(f"A comment can have at most {LONGEST_COMMENT:,} characters.")
    comment.save()


def delete_comment(actor: Actor, comment: LineComment) -> None:
    actor.must_be_person("delete a comment")
    comment.delete()


def comments_message(ticket: Ticket) -> str:
    """The draft comments as one message for the coder. Empty if there are none."""
    parts = [
        f"{comment}, in {comment.commit[:7]}\n> {comment.quoted}\n{comment.text}"
        for comment in ticket.comments.all()
    ]
    return "\n\n".join(["Comments on lines of your change:", *parts]) if parts else ""
