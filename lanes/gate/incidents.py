"""When a check turns out to be broken: freeze, quarantine, derive again, resume."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from lanes.actions.audits import MAX_RETURNS, begin_audit
from lanes.audit.verdict import OBJECTIONS, Verdict, count, worst
from lanes.gate.approvals import withdraw
from lanes.gate.authority import open_incident
from lanes.gate.releases import decline, propose
from lanes.gate.shipping import doubt_verification, verify_again
from lanes.gate.suspects import Reliance, Suspicion, relying_on
from lanes.models import Audit, Incident, Project, Purpose, Quarantine, Release, State
from lanes.models.ticket import PINNED
from lanes.review.afresh import call_off, review_afresh
from lanes.review.hindsight import ITS_ROWS, Hindsight
from ledger.actors import Actor, Refusal
from ledger.chain import record


@transaction.atomic
def freeze(actor: Actor, project: Project, reason: str) -> Incident:
    actor.must_be_person("freeze the gate")
    if open_incident(project):
        raise Refusal(f"The gate of {project} is already frozen.")
    incident = Incident.objects.create(project=project, reason=reason.strip() or "No reason given.")
    note(actor, incident, f"Froze the gate of {project}", incident.reason)
    return incident


def note(actor: Actor, incident: Incident, summary: str, body: str = "") -> None:
    record(actor, "incident", summary, body, project_id=incident.project_id, incident=incident.pk)


def expect_open(actor: Actor, incident: Incident) -> None:
    actor.must_be_person("handle an incident")
    incident.refresh_from_db()
    if incident.resumed_at:
        raise Refusal("The gate has been resumed since, so nothing was done.")


def quarantine(actor: Actor, incident: Incident, suspicion: Suspicion) -> None:
    found = relying_on(incident.project, suspicion)
    with transaction.atomic():
        expect_open(actor, incident)
        if asdict(suspicion) not in incident.suspicions:
            incident.suspicions.append(asdict(suspicion))
            note(actor, incident, f"Suspected {suspicion}")
        incident.is_mended = False
        incident.save()
        for reliance in found:
            hold(actor, incident, reliance)
    forget_cached_runs(suspicion)


def hold(actor: Actor, incident: Incident, found: Reliance) -> None:
    if found.release and incident.quarantines.filter(repeat=found.release).exists():
        return
    mark, is_new = incident.quarantines.get_or_create(
        audit=found.audit, merge=found.merge, release=found.release
    )
    entries = sorted({*mark.entries, *(entry.pk for entry in found.entries)})
    if not is_new and entries == mark.entries:
        return
    names = {entry.data.get("reviewer", "") for entry in found.entries if entry.kind == "review"}
    names.discard("")
    mark.entries, mark.reviewers = entries, sorted({*mark.reviewers, *names})
    mark.state = Quarantine.State.HELD
    mark.save()
    if mark.merge:
        call_off(mark, "Its merge was quarantined again.")
    if release := found.release:
        release.refresh_from_db()
        release.record(actor, f"Quarantined {release}", incident.reason)
        doubt_verification(release)
        if release.state == Release.State.APPROVED:
            decline(actor, release)
    elif found.audit:
        ticket = found.audit.ticket
        ticket.refresh_from_db()
        summary, commit = f"Quarantined the evidence for {ticket}", found.audit.commit
        ticket.record(actor, "quarantine", summary, incident.reason, commit, entries=entries)
        if ticket.state == State.MERGING and ticket.audit == found.audit:
            withdraw(actor, ticket, "Its evidence is quarantined.")


def forget_cached_runs(suspicion: Suspicion) -> None:
    """Only the index goes. Each run and its output stay on record."""
    if suspicion.reviewer and not suspicion.check:
        return
    since, until = (moment.timestamp() for moment in suspicion.period)
    for pointer in (settings.SENTINEL_HOME.state / "known").iterdir():
        with suppress(FileNotFoundError):
            if since <= pointer.stat().st_mtime <= until:
                pointer.unlink()


def quarantine_latecomers(actor: Actor, incident: Incident) -> None:
    """Lanes have gone on being audited, with the check not yet mended."""
    for fields in Incident.objects.get(pk=incident.pk).suspicions:
        quarantine(actor, incident, Suspicion(**fields))


def derive_again(actor: Actor, incident: Incident) -> None:
    quarantine_latecomers(actor, incident)
    with transaction.atomic():
        expect_open(actor, incident)
        incident.is_mended = True
        incident.save()
        marks = list(incident.quarantines.all())
        for mark in marks:
            start_deriving(actor, mark)
        note(actor, incident, f"Asked for {count(len(marks), 'result')} to be derived again")


def start_deriving(actor: Actor, mark: Quarantine) -> None:
    mark.state = Quarantine.State.DERIVING if mark.merge else Quarantine.State.DERIVED
    mark.checks, mark.remark = [], ""
    if mark.release:
        mark.repeat = repeat_of(actor, mark.release)
    elif mark.merge:
        review_afresh(mark)
    elif is_awaiting_a_decision(mark):
        audit_afresh(actor, mark)
    mark.save()


def is_awaiting_a_decision(mark: Quarantine) -> bool:
    ticket = mark.audit and mark.audit.ticket
    return bool(ticket and ticket.audit == mark.audit and ticket.state in PINNED)


def audit_afresh(actor: Actor, mark: Quarantine) -> None:
    assert mark.audit
    ticket = mark.audit.ticket
    ticket.reviews.filter(name__in=mark.reviewers, quarantine=None).update(is_replaced=True)
    # The fault was the check's, so what it now finds is shown to the person first.
    ticket.returns = MAX_RETURNS
    begin_audit(actor, ticket, mark.audit.head, mark.audit.report, fresh=True)


def repeat_of(actor: Actor, release: Release) -> Release | None:
    """An evaluation is paid, so it is only proposed. A push or a deploy is no measurement."""
    if release.purpose == Purpose.VERIFY:
        with suppress(Refusal):
            return verify_again(actor, release.project)
    if release.purpose == Purpose.EVALUATION and release.action:
        reason = "Its earlier result is quarantined."
        return propose(actor, release.action, reason, release.ticket, release.commit)
    return None


def standing_of(mark: Quarantine) -> tuple[str, str]:
    """An icon, and a sentence. Only "passed" and "not_applicable" let the gate resume."""
    if mark.state == Quarantine.State.HELD:
        return "flagged", "Quarantined"
    if mark.state == Quarantine.State.DERIVING:
        return "running", "Being derived again"
    if mark.state == Quarantine.State.REVIEWING:
        said = f"Being reviewed again: {', '.join(mark.reviewers)}. {mark.remark}"
        return "waiting" if mark.remark else "running", said.strip().removesuffix(".")
    if mark.repeat:
        icon = mark.repeat.look[0].replace("sentinel", "waiting")
        return icon, f"Its repeat: {mark.repeat.get_state_display().lower()}"
    if mark.release:
        if mark.release.is_sandboxed:
            return "unknown", "It cannot be run again, since its command is gone"
        return "not_applicable", "Never repeated; it stands or falls with its merges"
    if not (mark.merge and mark.audit):
        return "not_applicable", "Audited again, and judged anew at the gate"
    icon, sentence = standing_of_merge(mark, mark.audit)
    if icon != "passed" and mark.merge.revert and mark.merge.revert.state == State.MERGED:
        return "not_applicable", f"Reverted by {mark.merge.revert}"
    return icon, sentence


def standing_of_merge(mark: Quarantine, audit: Audit) -> tuple[str, str]:
    doubts = doubts_of_checks(mark, audit)[:1] + (Hindsight(mark).doubts if mark.reviewers else [])
    if doubts:
        return worst(icon for icon, _ in doubts).value, ". ".join(said for _, said in doubts)
    reviewed = f", reviewed again: {', '.join(mark.reviewers)}" if mark.reviewers else ""
    return "passed", f"It holds{reviewed}"


def doubts_of_checks(mark: Quarantine, audit: Audit) -> list[tuple[str, str]]:
    """Worst first."""
    accepted = {(name, Verdict.FLAGGED) for name in audit.acknowledged}
    rows = [row for row in mark.checks if (row["name"], row["verdict"]) not in accepted]
    names = {v: [row["name"] for row in rows if row["verdict"] == v] for v in OBJECTIONS}
    return [(v, f"{v.capitalize()}: {', '.join(names[v])}") for v in OBJECTIONS if names[v]]


def marks_of(incident: Incident) -> list[Quarantine]:
    """To be read, with all that their standing takes."""
    related = ("audit__ticket__project", "merge", "release", "repeat")
    return list(incident.quarantines.select_related(*related).prefetch_related(*ITS_ROWS))


def unresolved(marks: Sequence[Quarantine]) -> list[Quarantine]:
    return [mark for mark in marks if standing_of(mark)[0] not in ("passed", "not_applicable")]


def resume(actor: Actor, incident: Incident, reason: str = "") -> None:
    """What does not hold stays marked. No lane goes on to merge on quarantined evidence."""
    expect_open(actor, incident)
    # Kept even if the rest is refused, so that the page lists what the refusal counts.
    if not incident.is_mended:
        quarantine_latecomers(actor, incident)
    open_the_gate(actor, incident, reason)


@transaction.atomic
def open_the_gate(actor: Actor, incident: Incident, reason: str) -> None:
    expect_open(actor, incident)
    left = unresolved(marks_of(incident))
    if left and not reason.strip():
        raise Refusal(f"Derive {count(len(left), 'result')} again, or say why the gate may open.")
    for mark in filter(is_awaiting_a_decision, left):
        start_deriving(actor, mark)
    incident.resumed_at = timezone.now()
    incident.save()
    body = "\n".join([reason.strip(), *(f"{m}: {standing_of(m)[1]}" for m in left)]).strip()
    note(actor, incident, f"Resumed the gate of {incident.project}", body)
