from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from lanes.actions.locks import lock_free_files
from lanes.actions.projects import add_lines
from lanes.actions.runs import stop_runs
from lanes.actions.unreadable import request_to_mend, unreadable_claims
from lanes.agents.prompts import audit_evidence, joined
from lanes.audit.runs import RunStore
from lanes.audit.verdict import Check, Verdict, worst
from lanes.gate.approvals import void_approval
from lanes.models import Audit, Project, Report, State, Ticket
from lanes.models.audit import Row
from lanes.review.course import begin_review, needs_review
from lanes.review.paired import segment_check
from ledger.actors import SENTINEL, Actor, Refusal

MAX_RETURNS = 2


def begin_audit(
    actor: Actor, ticket: Ticket, head: str, report: Report | None, *, fresh: bool = False
) -> None:
    """The engine sees the row and runs the checks."""
    void_approval(ticket)
    stop_runs(ticket, "The ticket is being audited again.")
    ticket.audit = Audit.objects.create(ticket=ticket, report=report, head=head, fresh=fresh)
    ticket.head, ticket.rehearsal = head, {}
    ticket.move(State.AUDITING)
    ticket.record(actor, "audit", f"Auditing {ticket} at {head[:7]}", commit=head)


@transaction.atomic
def audit_again(actor: Actor, ticket: Ticket) -> None:
    """Also takes the commits of a halted lane to the gate. What was claimed of a commit stands."""
    actor.must_be_person("run an audit again")
    ticket.expect(State.AT_GATE, State.HALTED)
    if not ticket.head:
        raise Refusal(f"{ticket} has no commit to audit yet.")
    report = ticket.audit.report if ticket.audit and ticket.audit.head == ticket.head else None
    # The person is looking at it, so a failure comes back to them and not to the coder.
    ticket.returns = MAX_RETURNS
    begin_audit(actor, ticket, ticket.head, report, fresh=True)


@transaction.atomic
def note_branch_moved(ticket: Ticket, tip: str) -> None:
    """The lane's report was about another commit, so the new one has no claims."""
    seen = ticket.branch_tip
    ticket.expect(State.AUDITING, State.REVIEWING, State.AT_GATE, State.MERGING)
    if ticket.branch_tip != seen:
        return
    ticket.branch_tip, ticket.returns = tip, MAX_RETURNS
    ticket.record(SENTINEL, "outside", f"{ticket.branch} moved outside Sentinel", commit=tip)
    begin_audit(SENTINEL, ticket, tip, None)


def expect_current(audit: Audit, *states: State) -> Ticket:
    ticket = audit.ticket
    ticket.expect(*states)
    if ticket.audit_id != audit.pk:
        raise Refusal(f"{ticket} has been audited again since. Look at the new evidence first.")
    return ticket


@transaction.atomic
def add_check(audit: Audit, check: Check) -> None:
    ticket = expect_current(audit, State.AUDITING)
    audit.checks.append(asdict(check))
    audit.save()
    record_check(ticket, check, audit.commit)


def record_check(ticket: Ticket, check: Check, commit: str) -> None:
    claimed = [f"claimed: {check.claimed}"] if check.claimed else []
    command = [f"command: {check.command}"] if check.command else []
    body = "\n".join([*claimed, f"measured: {check.measured}", *check.details[:200], *command])
    summary = f"{ticket} {check.name}: {check.verdict.replace('_', ' ')}"
    data = {"name": check.name, "verdict": check.verdict, "runs": check.runs}
    ticket.record(SENTINEL, "check", summary, body, commit, **data)


@transaction.atomic
def finish_audit(audit: Audit, claimed_success: bool | None, paths: Sequence[str]) -> None:
    ticket = expect_current(audit, State.AUDITING)
    if check := segment_check(audit, paths):
        add_check(audit, check)
    audit.verdict = worst(row["verdict"] for row in audit.checks)
    audit.save()
    if audit.report and audit.report.held is None:
        claims = [row["verdict"] for row in audit.checks if row["claimed"]]
        audit.report.claimed_success = claimed_success
        audit.report.held = {Verdict.FAILED: False, Verdict.UNKNOWN: None}.get(worst(claims), True)
        audit.report.save()
    if ticket.has_coder:
        # An agent without hooks wrote these unseen.
        lock_free_files(ticket, paths)
    conclude(ticket, audit, paths, unreadable_claims(audit))


def conclude(
    ticket: Ticket, audit: Audit, paths: Sequence[str] = (), unreadable: Sequence[Row] = ()
) -> None:
    failed = audit.rows(Verdict.FAILED)
    goes_back = (failed or unreadable) and ticket.has_coder and ticket.returns < MAX_RETURNS
    onward = State.REVIEWING if needs_review(ticket, audit) else State.AT_GATE
    ticket.move(State.QUEUED if goes_back else onward)
    objections = audit.rows(Verdict.FAILED, Verdict.UNKNOWN, Verdict.FLAGGED)
    body = "\n".join(f"{row['name']}: {row['measured']}" for row in objections)
    summary = f"{ticket} {audit.verdict} its audit"
    summary = (
        summary if audit.verdict in ("passed", "failed") else f"{ticket}: audit {audit.verdict}"
    )
    ticket.record(
        SENTINEL, "verdict", summary, body, audit.commit, verdict=audit.verdict, paths=paths
    )
    if goes_back:
        store = RunStore(ticket.project.recipe.home)
        evidence = joined(
            audit_evidence(audit.commit, failed, store) if failed else "",
            request_to_mend(audit.commit, unreadable) if unreadable else "",
        )
        ticket.returns += 1
        ticket.tell(evidence)
        ticket.save()
        summary = f"Returned {ticket} to its coder ({ticket.returns} of {MAX_RETURNS})"
        ticket.record(SENTINEL, "returned", summary, evidence, audit.commit)
    elif onward == State.REVIEWING:
        begin_review(ticket, audit, paths)


@transaction.atomic
def acknowledge(actor: Actor, audit: Audit, name: str) -> None:
    actor.must_be_person("acknowledge a flag")
    ticket = expect_current(audit, State.AT_GATE, State.REVIEWING)
    audit.refresh_from_db()
    row = next((row for row in audit.open_flags if row["name"] == name), None)
    if row is None:
        raise Refusal(f"{name} is not flagged, or has been acknowledged already.")
    audit.acknowledged.append(name)
    audit.save()
    body = "\n".join([row["measured"], *row["details"][:200]])
    ticket.record(actor, "acknowledged", f"Acknowledged {name} on {ticket}", body, audit.commit)
    if row["old_failures"]:
        acknowledge_old_failures(actor, ticket.project, row["old_failures"])


@transaction.atomic
def acknowledge_old_failures(actor: Actor, project: Project, tests: Sequence[str]) -> None:
    """Once for the project, so lanes that already wait with the same flag are cleared too."""
    add_lines(actor, project, "acknowledged_failures", tests)
    known = set(project.standard.acknowledged_failures)
    for ticket in project.tickets.filter(state__in=(State.AT_GATE, State.REVIEWING)):
        audit = ticket.audit
        for row in audit.open_flags if audit else ():
            if audit and row["old_failures"] and known.issuperset(row["old_failures"]):
                audit.acknowledged.append(row["name"])
                audit.save()
