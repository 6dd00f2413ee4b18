"""A report's findings go into shared memory."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from lanes.formats.text import LIST_MARKER, dedent, fenced_lines, says_nothing, without_marker
from lanes.models import Run, Ticket
from ledger.actors import Refusal
from memory.notes import MOST_CHARACTERS, MOST_PATHS, add_note

MOST_NOTES = 20
# Such as shop/prices.py, but no part of an address or of a path outside the repository.
FILE_IN_FOLDER = re.compile(r"(?<![\w./:~-])(?:[\w.-]+/)+[\w.-]*\.[A-Za-z]\w*")


def keep_notes(run: Run, ticket: Ticket | None, text: str, files: Sequence[str]) -> None:
    for finding in findings_in(text)[:MOST_NOTES]:
        finding = finding[:MOST_CHARACTERS]
        # The report is kept whole, so a note that memory will not take is not lost.
        with suppress(Refusal):
            add_note(
                run.actor,
                run.project_id,
                finding,
                ticket_id=run.ticket_id,
                commit=ticket.head if ticket else run.project.seen_target,
                paths=paths_for(finding, files)[:MOST_PATHS],
            )


def findings_in(text: str) -> list[str]:
    """One for each item of a list. A line that only introduces the list is none."""
    lines = dedent(text.splitlines())
    items: list[list[str]] = [[]]
    for line, is_code in zip(lines, fenced_lines(lines), strict=True):
        if LIST_MARKER.match(line) and not is_code:
            items.append([without_marker(line)])
        else:
            items[-1].append(line)
    opening, *listed = ("\n".join(item).strip() for item in items)
    if listed and "\n" not in opening and opening.rstrip("*_").endswith(":"):
        opening = ""
    return [finding for finding in (opening, *listed) if finding and not says_nothing(finding)]


def paths_for(finding: str, changed: Sequence[str]) -> list[str]:
    """The files that it names, whether or not the lane changed them, or else all that it did."""
    named = [
        path
        for path in changed
        if (name := posixpath.basename(path)) in finding
        and re.search(rf"(?<![\w./-])(?:{re.escape(path)}|{re.escape(name)})(?!\w)", finding)
    ]
    for path in FILE_IN_FOLDER.findall(finding):
        named += [whole for whole in changed if whole.endswith(f"/{path}")] or [path]
    return list(dict.fromkeys(named or changed))
