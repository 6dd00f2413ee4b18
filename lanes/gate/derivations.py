"""The course of one quarantined merge: its checks come in, and then its reviews."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from lanes.audit.verdict import Check, count
from lanes.engine.bell import announce
from lanes.gate.incidents import note, standing_of, unresolved
from lanes.models import Incident, Quarantine
from lanes.review.afresh import call_off, review_what_is_missing
from lanes.review.hindsight import Hindsight
from ledger.actors import SENTINEL, Actor, Refusal


@transaction.atomic
def note_checked(mark: Quarantine, checks: Sequence[Check]) -> None:
    deriving = Quarantine.objects.filter(pk=mark.pk, state=Quarantine.State.DERIVING)
    if deriving.update(state=Quarantine.State.REVIEWING, checks=list(map(asdict, checks))):
        note_reviewed(mark)
        transaction.on_commit(announce)


@transaction.atomic
def note_reviewed(mark: Quarantine) -> None:
    """Does nothing while a reviewer is at work."""
    mark.refresh_from_db()
    if mark.state != Quarantine.State.REVIEWING or mark.reviews.filter(outcome="").exists():
        return
    assert mark.audit
    mark.state, mark.remark = Quarantine.State.DERIVED, ""
    mark.save()
    ticket, (verdict, sentence) = mark.audit.ticket, standing_of(mark)
    rows = [f"{row['name']}: {row['verdict']}, {row['measured']}" for row in mark.checks]
    body = "\n".join([f"{sentence}.", *rows])
    data = {"verdict": verdict, "runs": [run for row in mark.checks for run in row["runs"]]}
    summary = f"Derived the evidence for {ticket} again: {verdict}"
    ticket.record(SENTINEL, "derived", summary, body, mark.audit.commit, **data)


@transaction.atomic
def stop_reviews(actor: Actor, incident: Incident) -> None:
    """Reviews go on after the gate has resumed, so this works then too."""
    actor.must_be_person("stop a review")
    if not (marks := list(incident.quarantines.filter(reviews__outcome="").distinct())):
        raise Refusal("No merge is being reviewed, so nothing was done.")
    note(actor, incident, f"Stopped the reviews of {count(len(marks), 'merge')}")
    for mark in marks:
        call_off(mark, "You stopped it.")
        note_reviewed(mark)


@transaction.atomic
def review_again(actor: Actor, incident: Incident) -> None:
    """Only what is missing is paid for again."""
    actor.must_be_person("ask for a review")
    if not (marks := list(filter(lacks_a_review, incident.quarantines.all()))):
        raise Refusal("No review of a merge is missing, so nothing was done.")
    note(actor, incident, f"Asked for the missing reviews of {count(len(marks), 'merge')}")
    for mark in marks:
        review_what_is_missing(mark)
        mark.state = Quarantine.State.REVIEWING
        mark.save()


def hindsight_of(mark: Quarantine) -> Hindsight | None:
    """Only a merge that has been derived again, and had a suspect reviewer, has one."""
    is_reviewed = mark.merge_id and mark.reviewers and mark.state == Quarantine.State.DERIVED
    return Hindsight(mark) if is_reviewed else None


def lacks_a_review(mark: Quarantine) -> bool:
    if not (hindsight := hindsight_of(mark)):
        return False
    # A merge that has been reverted since is no longer in doubt.
    return bool((hindsight.missing or hindsight.unasked) and unresolved([mark]))
