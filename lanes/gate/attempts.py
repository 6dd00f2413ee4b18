"""The start and the end of each step of an approved action."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from lanes.actions.fleet import why_over_budget
from lanes.actions.runs import note_quota_stop
from lanes.agents import AGENTS
from lanes.gate.releases import why_stopped_by_freeze
from lanes.gate.shipping import note_shipped
from lanes.models import Attempt, Ending, Fleet, Project, Purpose, QuotaStop, Release, Run
from ledger.actors import SENTINEL, Refusal

# Each try may cost money, so a step that keeps running out of quota goes back to the person.
MOST_QUOTA_STOPS = 5
RELEASE_STATES: dict[str, Release.State] = {
    Attempt.Outcome.FAILED: Release.State.FAILED,
    Attempt.Outcome.UNKNOWN: Release.State.UNKNOWN,
}
RUN_ENDINGS: dict[str, Ending] = {
    Attempt.Outcome.PASSED: Ending.COMPLETE,
    Attempt.Outcome.OUT_OF_QUOTA: Ending.OUT_OF_QUOTA,
}


@dataclass(frozen=True)
class Result:
    outcome: Attempt.Outcome
    remark: str
    last_lines: str = ""
    dollars: float = 0
    resets_at: float | None = None


def account_of(project: Project) -> str:
    """Evaluations share the quota of the project's coder."""
    agent = AGENTS.get(project.coder_agent)
    return agent.billing(project.use_api_key).account if agent else f"evaluations of {project}"


def why_held(release: Release) -> str:
    if (frozen := why_stopped_by_freeze(release)) or release.purpose != Purpose.EVALUATION:
        return frozen
    if Fleet.load().paused:
        return "All lanes are paused."
    stops = QuotaStop.objects.filter(account=account_of(release.project), until__gt=timezone.now())
    if stop := stops.first():
        return f"Out of quota. It goes on by itself at {stop.until.astimezone():%H:%M on %A}."
    return why_over_budget()


def next_step(release: Release) -> int:
    return release.attempts.filter(outcome=Attempt.Outcome.PASSED).count()


@transaction.atomic
def begin_attempt(release: Release) -> Attempt:
    """Only the caller that made this row may launch its command."""
    release.expect(Release.State.APPROVED)
    if hold := why_held(release):
        raise Refusal(hold)
    attempt = Attempt.objects.create(release=release, step=next_step(release))
    release.move(Release.State.RUNNING)
    name, command = release.steps[attempt.step]
    release.record(SENTINEL, f"Started {name}, for {release}", command)
    return attempt


@transaction.atomic
def end_attempt(attempt: Attempt, result: Result, history: Collection[str]) -> None:
    release = attempt.release
    release.expect(Release.State.RUNNING)
    was_stopped = release.remark
    attempt.outcome, attempt.remark = result.outcome, result.remark
    attempt.last_lines, attempt.dollars = result.last_lines, result.dollars
    attempt.save()
    name, state = release.steps[attempt.step][0], state_after(attempt)
    if state == Release.State.APPROVED and was_stopped:
        release.move(Release.State.UNKNOWN, was_stopped)
    elif state == Release.State.APPROVED and release.quarantines.exists():
        release.move(Release.State.DECLINED, "It was quarantined, so the rest was called off.")
    else:
        release.move(state, f"{name}: {result.remark}" if state in RELEASE_STATES.values() else "")
    summary = f"{release}: {name} {attempt.get_outcome_display().lower()}"
    # What ran with the person's credentials may have printed one, and the ledger is for ever.
    body = f"{result.remark}\n{result.last_lines if release.is_sandboxed else ''}".strip()
    release.record(SENTINEL, summary, body, outcome=result.outcome, dollars=result.dollars)
    if release.purpose == Purpose.EVALUATION:
        ending = RUN_ENDINGS.get(result.outcome, Ending.CRASHED)
        run = charge(attempt, result.dollars, ending)
        if result.outcome == Attempt.Outcome.OUT_OF_QUOTA:
            note_quota_stop(run, result.resets_at)
    if state == Release.State.DONE:
        note_shipped(release, history)


def state_after(attempt: Attempt) -> Release.State:
    release = attempt.release
    if attempt.outcome == Attempt.Outcome.OUT_OF_QUOTA:
        stops = release.attempts.filter(step=attempt.step, outcome=attempt.outcome).count()
        return Release.State.APPROVED if stops % MOST_QUOTA_STOPS else Release.State.UNKNOWN
    if attempt.outcome in RELEASE_STATES:
        return RELEASE_STATES[attempt.outcome]
    return Release.State.APPROVED if next_step(release) < len(release.steps) else Release.State.DONE


def charge(attempt: Attempt, dollars: float, ending: Ending) -> Run:
    """As a run, which is what the lanes' budget and quota are counted in.

    It has ended from the start, since a run that has not is given an agent.
    """
    project = attempt.release.project
    run = attempt.run or Run(project=project, role=Purpose.EVALUATION, agent="command")
    run.account, run.started_at = account_of(project), attempt.started_at
    run.ended_at, run.ending, run.dollars = timezone.now(), ending, max(dollars, run.dollars)
    run.save()
    attempt.run, attempt.dollars = run, run.dollars
    attempt.save(update_fields=["run", "dollars"])
    return run


@transaction.atomic
def note_spending(attempt: Attempt, dollars: float) -> None:
    """A step is stopped only if it goes on spending, so one that reports as it ends is not lost."""
    over = why_over_budget() if attempt.dollars else ""
    charge(attempt, dollars, Ending.INTERRUPTED)
    release = attempt.release
    release.expect(Release.State.RUNNING)
    if over and not release.remark:
        release.move(Release.State.RUNNING, f"{over} The step went on spending, and was stopped.")
        release.record(SENTINEL, f"Stopped {release}", release.remark)


@transaction.atomic
def fail_to_start(release: Release, why: str) -> None:
    release.expect(Release.State.APPROVED)
    release.move(Release.State.FAILED, f"It could not start. {why}")
    release.record(SENTINEL, f"{release} could not start", why)
