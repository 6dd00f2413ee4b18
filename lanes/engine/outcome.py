"""How a run ended. An exit status of 0 is never completion."""

import os
from dataclasses import dataclass, replace

from lanes.agents import AGENTS, Progress, TroubleKind
from lanes.formats.report import MAX_REPORT_BYTES, Status, parse_report
from lanes.models import Ending, Role, Run
from lanes.workspace.steps import Exit, How
from lanes.workspace.untrusted import UnreadableError, read_plain_file

STATUS_ENDINGS = {
    Status.COMPLETE: Ending.COMPLETE,
    Status.BLOCKED: Ending.BLOCKED,
    Status.NEEDS_DECISION: Ending.NEEDS_DECISION,
}
TAIL_CHARS = 1500
WRITE_SAFELY = "Write $SENTINEL_REPORT from one program, which is not the lane's."


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    reason: str = ""
    report: str | None = None
    report_problem: str = ""
    # It stopped of its own accord, and said nothing against its work being judged.
    has_finished: bool = False
    may_restart: bool = False
    # A message came that it has not read.
    is_answered: bool = False
    has_lost_its_session: bool = False
    resets_at: float | None = None
    slept: float = 0


def read_report(run: Run) -> tuple[str | None, str]:
    """The text, or why there is none. Of a written and a submitted report, the later counts."""
    found = filter(os.path.lexists, (run.report_file, run.submitted_file))
    try:
        path = max(found, key=lambda path: path.lstat().st_mtime_ns, default=run.report_file)
        return read_plain_file(path, MAX_REPORT_BYTES).decode(errors="replace"), ""
    except (UnreadableError, OSError) as error:
        return None, f"The report {error}."


def faults_in(run: Run, report: str) -> list[str]:
    """What keeps a report from being checked. Whether it is true is the audit's business."""
    claims = parse_report(report)
    if not report.strip():
        return ["The report is empty."]
    if run.role != Role.CODER or claims.status != Status.COMPLETE:
        return []
    missing = [name for name in ("commit", "files", "suite") if getattr(claims, name) is None]
    absent = {name: f"The report has no {name.capitalize()} section." for name in missing}
    return list((absent | claims.problems).values())


def is_whole(run: Run, report: str | None) -> bool:
    return report is not None and not faults_in(run, report)


def read_outcome(run: Run, ended: Exit, progress: Progress) -> Outcome:
    if doubt := run.files.doubt():
        return Outcome(Ending.CRASHED, f"Its answer is unreadable. {doubt} {WRITE_SAFELY}")
    report, problem = final_word(run, progress)
    outcome = by_its_own_word(run, report) or by_force(run, ended, progress)
    if outcome is None:
        ending, reason = Ending.CRASHED, f"It exited without a report. {problem}"
        if report is not None:
            ending, reason = Ending.COMPLETE, ""
        outcome = Outcome(ending, reason, has_finished=True)
    if ended.slept and outcome.ending in (Ending.CRASHED, Ending.STALLED):
        outcome = Outcome(Ending.INTERRUPTED, "The machine slept.")
    return replace(outcome, report=report, report_problem=problem, slept=ended.slept)


def final_word(run: Run, progress: Progress) -> tuple[str | None, str]:
    """A reviewer runs the lane's code, which can write any file that the reviewer can."""
    if run.has_lane or AGENTS[run.agent].answers_by_file:
        return read_report(run)
    return (progress.answer, "") if progress.answer else (None, "It gave no final answer.")


def by_its_own_word(run: Run, report: str | None) -> Outcome | None:
    if run.ordered_ending == Ending.STOPPED:
        return None
    if run.declared_ending:
        ending = Ending(run.declared_ending)
        return Outcome(
            ending,
            run.declared_reason,
            has_finished=ending == Ending.COMPLETE,
            may_restart=ending == Ending.HANDED_OFF,
        )
    if not run.has_lane or report is None or not is_whole(run, report):
        return None
    claims = parse_report(report)
    ending = STATUS_ENDINGS[claims.status]
    return Outcome(ending, claims.reason, has_finished=ending == Ending.COMPLETE)


def by_force(run: Run, ended: Exit, progress: Progress) -> Outcome | None:
    project, trouble = run.project, progress.trouble
    if run.ordered_ending:
        return Outcome(Ending(run.ordered_ending), run.reason)
    if ended.how == How.TIMED_OUT:
        return Outcome(Ending.CAP_REACHED, f"It ran for its {project.max_minutes} minutes.")
    if ended.step not in ("", "agent"):
        output = run.files.output(ended.step).strip()[-TAIL_CHARS:]
        return Outcome(Ending.SETUP_FAILED, f"Setup exited with {ended.status}.\n\n{output}")
    if trouble and trouble.kind == TroubleKind.QUOTA:
        return Outcome(Ending.OUT_OF_QUOTA, trouble.text, resets_at=trouble.resets_at)
    if trouble and trouble.kind == TroubleKind.CAP:
        return Outcome(Ending.CAP_REACHED, trouble.text)
    if ended.how == How.STALLED:
        return Outcome(Ending.STALLED, f"It was silent for {run.silence_minutes:g} minutes.")
    is_signed_out = trouble is not None and trouble.kind == TroubleKind.LOGIN
    if is_signed_out and (problem := AGENTS[run.agent].billing(project.use_api_key).problem):
        return Outcome(Ending.INTERRUPTED, problem)
    if trouble:
        return Outcome(
            Ending.CRASHED,
            trouble.text,
            # A login that worked at first has expired, and may have been renewed since.
            may_restart=not is_signed_out or progress.input_tokens > 0,
            has_lost_its_session=trouble.kind == TroubleKind.NO_SESSION,
        )
    if run.role == Role.REVIEWER and ended.how == How.STOPPED and not progress.finished:
        return Outcome(Ending.CRASHED, "It was stopped before it ended.", may_restart=True)
    return crash(ended, progress)


def crash(ended: Exit, progress: Progress) -> Outcome | None:
    status = ended.status or 0
    # A shell reports a child's death by signal as 128 plus the signal's number.
    if ended.how == How.LOST or status < 0 or status > 128:
        return Outcome(Ending.CRASHED, "It was killed.", may_restart=True)
    if status:
        reason = "\n".join([f"It exited with {status}.", *progress.last_lines])
        return Outcome(Ending.CRASHED, reason, may_restart=bool(progress.session))
    return None
