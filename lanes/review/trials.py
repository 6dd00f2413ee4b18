"""Running a finding's reproduction, as any check is run: sandboxed, in a clean checkout."""

from dataclasses import replace
from threading import Event
from typing import NamedTuple

from lanes.audit.runs import CheckRun
from lanes.models import Project
from lanes.workspace.errors import WorkspaceError

# A reproduction may well show a hang.
LONGEST_SECONDS = 600


class Trial(NamedTuple):
    run: str
    summary: str
    failed: bool = False
    # Why it shows nothing, either way.
    problem: str = ""

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, "summary": self.summary, "failed": self.failed}


def try_on(project: Project, commit: str, command: str, cancel: Event) -> Trial:
    try:
        checker = project.checker(cancel)
        checker = replace(checker, time_limit=min(checker.time_limit, LONGEST_SECONDS))
        return trial_of(checker.run(commit, command, is_suite=False))
    except WorkspaceError as error:
        return Trial("", str(error), problem=str(error))


def trial_of(run: CheckRun) -> Trial:
    """A command that hangs or is not found has failed. If setup failed, it never ran."""
    if run.problem and not run.problem.startswith("The command"):
        return Trial(run.id, run.summary, problem=run.problem)
    return Trial(run.id, run.summary, failed=not run.green)
