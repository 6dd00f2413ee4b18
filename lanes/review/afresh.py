"""Calling the suspect reviewers of a quarantined merge, and calling them off.

Every function here runs inside its caller's transaction.
"""

from lanes.actions.runs import order_ending
from lanes.models import Ending, Quarantine, Review
from lanes.review.course import give_up_trials, take_up_again
from lanes.review.hindsight import Hindsight
from lanes.review.reviews import give_outcome


def review_afresh(mark: Quarantine) -> None:
    call_off(mark, "It was asked for again.")
    mark.reviews.update(is_replaced=True)
    review_what_is_missing(mark)


def review_what_is_missing(mark: Quarantine) -> None:
    for review in Hindsight(mark).missing:
        take_up_again(review)
    call_the_unasked(mark)


def call_the_unasked(mark: Quarantine) -> None:
    """Each judges the commit that was merged, but for the reviewer of a plan."""
    hindsight = Hindsight(mark)
    ticket, audit = hindsight.ticket, hindsight.audit
    for name in hindsight.unasked:
        suspect = ticket.reviews.filter(name=name, quarantine=None).last()
        kind = suspect.kind if suspect else Review.Kind.ADVERSARIAL
        review = Review(quarantine=mark, ticket=ticket, kind=kind, name=name)
        if suspect and suspect.plan:
            review.plan, review.commit = suspect.plan, suspect.commit
        else:
            review.commit, review.base = audit.commit, audit.base
        review.save()


def call_off(mark: Quarantine, reason: str) -> None:
    """What is cut short is missing, not passed."""
    for review in Hindsight(mark).unsettled:
        for errand in (review, *review.findings.all()):
            if errand.run:
                order_ending(errand.run, Ending.STOPPED, reason)
        give_outcome(review, reason)
        give_up_trials(review, reason)
