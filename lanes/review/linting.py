"""In the paired process, the project's lint command is one of the audit's gate commands."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from lanes.audit.standard import Standard
from lanes.models import Ticket
from lanes.review.standing import Standing
from lanes.workspace.changes import changes_between

FILE = re.compile(r"""([\"']?)\{file\}\1""")


def standard_for(ticket: Ticket, target: str, head: str) -> Standard:
    project = ticket.project
    standard, template, repository = project.standard, project.lint_command, project.repository
    if not template or template in standard.gate_commands.values() or not Standing(ticket).contract:
        return standard
    changes = changes_between(repository, repository.merge_base(target, head), head)
    command = lint_command(template, [change.path for change in changes])
    return replace(standard, gate_commands={"Segment lint": command, **standard.gate_commands})


def lint_command(template: str, paths: Sequence[str]) -> str:
    """It runs on the base too, where a new file is missing."""
    if not FILE.search(template):
        return template
    files = shlex.join(f"./{path}" for path in paths)
    lint = shlex.quote(FILE.sub('"$1"', template))
    each = f'[ ! -f "$f" ] || sh -c {lint} sh "$f" || status=1'
    return f"status=0; for f in {files}; do {each}; done; exit $status"
