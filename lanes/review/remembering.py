"""The notes that reviewers and planners are given, and those that they leave."""

import re

from lanes.actions.notes import keep_notes
from lanes.formats.text import document_lines, fenced_lines
from lanes.models import Run, Ticket
from lanes.review.drafts import HEADING
from lanes.review.sections import ANY_INDENT, HASHES, joined, unwrapped
from memory.prompt import notes_prompt

NOTES = re.compile(r"(?:#+ *\**|\*\*)notes[ :*#]*", re.I)


def notes_for_review(ticket: Ticket) -> str:
    """Not those written from this ticket, by which its coder could speak to its reviewer."""
    return notes_prompt(ticket.project_id, f"{ticket.task}\n{ticket.touch}", not_from=ticket.pk)


def keep_notes_in(run: Run, answer: str) -> None:
    """From the answer, since the code that it runs can call any of its tools."""
    for heading, *notes in parts_of(answer)[1:]:
        if NOTES.fullmatch(heading):
            keep_notes(run, run.ticket, "\n".join(notes), ())


def without_notes(answer: str) -> str:
    """Only those that end it. Any earlier are part of a ticket's description."""
    *parts, last = parts_of(answer)
    if not parts or not NOTES.fullmatch(last[0]):
        return answer
    return "\n".join(joined(parts))


def parts_of(answer: str) -> list[list[str]]:
    """What comes before any heading, and then each heading with its lines."""
    lines = unwrapped(document_lines(answer))
    parts: list[list[str]] = [[]]
    for line, is_code in zip(lines, fenced_lines(lines, ANY_INDENT), strict=True):
        if not is_code and (HASHES.match(line) or NOTES.fullmatch(line) or HEADING.match(line)):
            parts.append([])
        parts[-1].append(line)
    return parts
