"""The fresh reviews of a quarantined merge. They are kept apart from the ticket's own."""

from functools import cached_property

from lanes.models import Approval, Finding, Quarantine, Review, Ticket
from lanes.review.standing import Seat, Standing

# What a quarantine's Hindsight reads, for `prefetch_related`.
ITS_ROWS = ("reviews__findings", "merge__quarantines__reviews__findings")


class Hindsight(Standing):
    """A finding outlives the review that raised it, so asking again cannot wash it away."""

    def __init__(self, mark: Quarantine) -> None:
        assert mark.audit
        super().__init__(mark.audit.ticket)
        self.mark, self.audit, self.submission = mark, mark.audit, None

    @cached_property
    def given(self) -> list[Review]:
        return list(self.mark.reviews.all())

    @cached_property
    def reviews(self) -> dict[Seat, Review]:
        return {(one.kind, one.name): one for one in self.given if not one.is_replaced}

    @cached_property
    def findings(self) -> list[Finding]:
        assert self.mark.merge
        return findings_after(self.mark.merge)

    @property
    def unsettled(self) -> list[Review]:
        """One that was replaced may still have findings to try."""
        return [review for review in self.given if not review.outcome]

    @property
    def known_reproductions(self) -> set[str]:
        """What the person dismissed before the merge stays dismissed."""
        before = Standing(self.ticket).findings
        dismissed = {f.reproduction for f in before if f.ruling == Finding.Ruling.DISMISSED}
        return (super().known_reproductions | dismissed) - {""}

    @property
    def unasked(self) -> list[str]:
        asked = {name for _, name in self.reviews}
        return [name for name in self.mark.reviewers if name not in asked]

    @property
    def missing(self) -> list[Review]:
        lost = (review for review in self.given if review.outcome == Review.Outcome.MISSING)
        return [
            review
            for review in lost
            if not review.is_replaced or any(f.went_untried for f in review.findings.all())
        ]

    @property
    def doubts(self) -> list[tuple[str, str]]:
        """Each is a verdict and a sentence. With none, the reviews hold."""
        found = []
        if blocking := ", ".join(map(str, self.blocking)):
            found.append(("failed", f"Reviewed again, with open findings: {blocking}"))
        if names := ", ".join(sorted({*(review.name for review in self.missing), *self.unasked})):
            found.append(("unknown", f"No usable review, which is never a pass: {names}"))
        if any(one.plan_id and one.outcome == one.Outcome.CHANGES for one in self.reviews.values()):
            found.append(("flagged", "Reviewed again, with objections to its plan"))
        return found


def findings_after(merge: Approval) -> list[Finding]:
    """Of every freeze."""
    reviews = (review for mark in merge.quarantines.all() for review in mark.reviews.all())
    return [finding for review in reviews for finding in review.findings.all()]


def open_since_its_merge(ticket: Ticket) -> list[Finding]:
    merge = Approval.objects.filter(ticket_id=ticket.pk, outcome=Approval.Outcome.USED).last()
    return [finding for finding in findings_after(merge) if finding.blocks] if merge else []


def standing_around(review: Review) -> Standing:
    return Hindsight(review.quarantine) if review.quarantine else Standing(review.ticket)
