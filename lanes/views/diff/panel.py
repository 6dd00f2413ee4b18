"""The first view of a diff: every file's name, and the first screens of its lines."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lanes.diffs.bodies import FOLDED_ABOVE_LINES, Options
from lanes.diffs.comparison import leading
from lanes.diffs.files import File
from lanes.diffs.tree import counts_html, tree_html
from lanes.models import Audit, LineComment, Ticket
from lanes.views.diff.scope import Scope, earlier_look
from lanes.workspace.errors import WorkspaceError
from ledger.http import Request

FIRST_FILES = 6
FIRST_LINES = 80
# Up to here, one page costs less than a page and a second request.
SMALL_FILES = 12
SMALL_LINES = 300


class Annotation(NamedTuple):
    """Shown under a line of the new version, or atop the file if there is no such line."""

    path: str
    line: int | None
    # Escaped, unless it is marked safe, as a rendered template is.
    html: str


def panel_context(
    request: Request,
    ticket: Ticket,
    audit: Audit,
    since_last_look: bool = False,
    annotations: Iterable[Annotation] = (),
) -> dict[str, Any]:
    """For diff/panel.html. Everything is under the one key `diff`."""
    scope = Scope(ticket, audit, earlier_look(ticket, audit) if since_last_look else None)
    # A live refresh only asks whether the diff on the screen is still the current one.
    if "X-Live" in request.headers or not (audit.base and audit.commit):
        return {"diff": {"scope": scope, "is_pending": True}}
    try:
        return {"diff": first_view(scope, annotations)}
    except WorkspaceError as problem:
        return {"diff": {"scope": scope, "problem": problem}}


def first_view(scope: Scope, annotations: Iterable[Annotation]) -> dict[str, Any]:
    files = scope.comparison.files
    numbers = {file.path: file.number for file in files}
    added, removed = sum(f.added or 0 for f in files), sum(f.removed or 0 for f in files)
    is_small = len(files) <= SMALL_FILES and added + removed <= SMALL_LINES
    first = files if is_small else leading(files, FIRST_FILES, FIRST_LINES)
    return {
        "scope": scope,
        "count": len(files),
        "is_small": is_small,
        "counts_html": counts_html(added, removed),
        "tree_html": tree_html(files, scope.viewed),
        "sections": scope.sections(first, Options()),
        "stubs_html": "".join(stub(file, scope) for file in files[len(first) :]),
        "annotations": [(note, numbers.get(note.path)) for note in annotations],
        "comments": [
            placed(comment, scope, numbers.get(comment.path))
            for comment in scope.ticket.comments.all()
        ],
    }


def placed(comment: LineComment, scope: Scope, number: int | None) -> dict[str, Any]:
    """What diff/panel.html#comment shows."""
    is_current = comment.commit == scope.commit_of(comment.is_on_old_side)
    return {"comment": comment, "number": number, "is_current": is_current}


def stub(file: File, scope: Scope) -> str:
    """Holds a file's place until the page asks for it."""
    is_short = file.is_generated or file.changed_lines > FOLDED_ABOVE_LINES
    lines = 0 if is_short or file.number in scope.viewed else file.changed_lines
    return f'<section class="file stub" id="file-{file.number}" data-lines="{lines}"></section>'
