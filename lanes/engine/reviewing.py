"""Trying findings, and giving each review and each finding to be verified its agent."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from lanes.engine.bell import announce
from lanes.engine.holds import LOOK_AGAIN_SECONDS, Holds
from lanes.engine.job import Job
from lanes.models import Finding, Fleet, Project, Quarantine, Review, Role, Run, State, Ticket
from lanes.review import findings
from lanes.review.hindsight import ITS_ROWS, Hindsight
from lanes.review.reviews import seat_reviewer
from lanes.review.standing import Standing, standings
from lanes.review.trials import try_on

# Of each freeze. The rest would only queue for the project's reviewers.
MOST_MERGES_AT_ONCE = 32


def due() -> Iterator[Job]:
    waiting: list[Review | Finding] = []
    tickets = Ticket.objects.filter(state=State.REVIEWING).select_related("project")
    for standing in (*standings(tickets.order_by("changed_at")), *merges_in_review()):
        unsettled = standing.unsettled
        waiting += [review for review in unsettled if not review.run_id]
        for finding in (f for f in standing.findings if f.review in unsettled):
            if finding.status == Finding.Status.UNTRIED:
                yield Job(str(finding), partial(try_finding, finding, standing.project))
            elif finding.status == Finding.Status.VERIFYING and not finding.run_id:
                waiting.append(finding)
        for finding in standing.to_rerun:
            yield Job(str(finding), partial(rerun, finding, standing), standing.ticket.audit_id)
    if waiting:
        running = Run.objects.filter(ended_at=None, role=Role.REVIEWER).count()
        yield Job("reviewers", partial(seat, waiting), (waiting, running, Fleet.load().paused))


def merges_in_review() -> Iterator[Hindsight]:
    marks = Quarantine.objects.filter(state=Quarantine.State.REVIEWING)
    for incident in marks.order_by("incident").values_list("incident", flat=True).distinct():
        own = marks.filter(incident=incident).select_related("audit__ticket__project")
        yield from map(Hindsight, own.prefetch_related(*ITS_ROWS)[:MOST_MERGES_AT_ONCE])


def try_finding(finding: Finding, project: Project, cancel: Event) -> None:
    review, command = finding.review, finding.reproduction
    lane = try_on(project, review.commit, command, cancel)
    base = try_on(project, review.base, command, cancel) if lane.failed else None
    if not cancel.is_set():
        findings.note_trial(finding, lane, base)


def rerun(finding: Finding, standing: Standing, cancel: Event) -> None:
    assert standing.submission
    commit = standing.submission.audit.commit
    trial = try_on(standing.project, commit, finding.reproduction, cancel)
    if not cancel.is_set():
        findings.note_rerun(finding, standing.submission.tree, trial)


def seat(waiting: list[Review | Finding], cancel: Event) -> float:
    holds, is_held = Holds(), False
    for errand in waiting:
        review = errand if isinstance(errand, Review) else errand.review
        ticket = Ticket.objects.select_related("project").get(pk=review.ticket_id)
        hold = hold_on(holds, ticket.project, Role.REVIEWER)
        show_hold(review, hold)
        if hold:
            is_held = True
        elif isinstance(errand, Review):
            seat_reviewer(errand)
        else:
            findings.seat_verifier(errand)
    return (holds.look_again_in or LOOK_AGAIN_SECONDS) if is_held else 0


def show_hold(review: Review, hold: str) -> None:
    ticket = Ticket.objects.filter(pk=review.ticket_id, state=State.REVIEWING)
    mark = Quarantine.objects.filter(reviews=review, state=Quarantine.State.REVIEWING)
    waiting = (mark if review.quarantine_id else ticket).exclude(remark=hold)
    # Read first, since a write takes the database's lock even if it changes nothing.
    if waiting.exists() and waiting.update(remark=hold):
        announce()


def hold_on(holds: Holds, project: Project, role: Role) -> str:
    """With no agent for the role there is nothing to wait for, and the errand fails."""
    choice = project.agent_for(role)
    if not choice.agent:
        return ""
    if project.runs.filter(ended_at=None, role=role).count() >= project.lane_slots:
        return f"Waits for one of the {project.lane_slots} running {role}s to finish."
    return holds.on(project, choice) or holds.take_turn(project, choice)
