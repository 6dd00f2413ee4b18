"""Where a ticket stands with its reviewers. All of it is derived from the rows."""

from collections.abc import Iterable
from functools import cached_property

from lanes.models import Finding, Plan, Review, Submission, Ticket
from lanes.review.panel import called_for
from lanes.review.plans import Segment
from lanes.review.records import Records
from ledger.models import Entry

Seat = tuple[str, str]
SOUND = ("passed", "flagged")
# The kind of entry that ends a round, and those after which the rounds are counted afresh.
ROUND_LOST = "objections"
FRESH_STARTS = ("message", "reopened", "contract", "segment")


class Standing:
    """Good until the ticket or its reviews next change."""

    def __init__(self, ticket: Ticket, records: Records | None = None) -> None:
        self.ticket, self.project = ticket, ticket.project
        self.records = records or Records([ticket])

    @cached_property
    def is_paired(self) -> bool:
        ticket, default = self.ticket, self.project.is_paired_by_default
        is_chosen = ticket.process == Ticket.Process.PAIRED if ticket.process else default
        return is_chosen and ticket.kind == Ticket.Kind.CHANGE

    @cached_property
    def plan(self) -> Plan | None:
        """The latest. None comes after the agreed one."""
        return self.records.latest_plans.get(self.ticket.pk) if self.is_paired else None

    @property
    def contract(self) -> Plan | None:
        return self.plan if self.plan and self.plan.agreed_by else None

    @property
    def is_planning(self) -> bool:
        return self.is_paired and not self.contract

    @property
    def segments(self) -> list[Segment]:
        return self.contract.segments if self.contract else []

    @property
    def segment_number(self) -> int:
        """Of the one under way, counted from 1. Otherwise 0."""
        approved = len(self.contract.approvals) if self.contract else 0
        return approved + 1 if approved < len(self.segments) else 0

    @cached_property
    def submission(self) -> Submission | None:
        return self.records.submissions.get(self.ticket.audit_id or 0)

    @cached_property
    def wanted(self) -> list[Seat]:
        """The kind and name of each review that the audited commit needs."""
        if not self.project.reviewer_agent or self.is_planning:
            return []
        if self.segment_number:
            return [(Review.Kind.SEGMENT, f"segment {self.segment_number}")]
        paths = self.submission.paths if self.submission else []
        names = called_for(self.project, paths, self.records.reviewers[self.project.pk])
        final: list[Seat] = [(Review.Kind.FINAL, "final")] if self.contract else []
        return [*final, *((Review.Kind.ADVERSARIAL, name) for name in names)]

    @cached_property
    def reviews(self) -> dict[Seat, Review]:
        """Those of the latest plan, or of the audited tree."""
        given = self.records.reviews[self.ticket.pk]
        if self.is_planning:
            current = [one for one in given if self.plan and one.plan_id == self.plan.pk]
        else:
            current = [one for one in given if self.submission and one.tree == self.submission.tree]
        return {(review.kind, review.name): review for review in current}

    @property
    def absent(self) -> list[Seat]:
        return [seat for seat in self.wanted if seat not in self.reviews]

    @property
    def unsettled(self) -> list[Review]:
        return [review for review in self.reviews.values() if not review.outcome]

    @property
    def missing(self) -> list[Review]:
        given = (self.reviews[seat] for seat in self.wanted if seat in self.reviews)
        return [review for review in given if review.outcome == Review.Outcome.MISSING]

    @property
    def findings(self) -> list[Finding]:
        return self.records.findings[self.ticket.pk]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]

    @property
    def known_reproductions(self) -> set[str]:
        """A reviewer that raises one of these again makes no new finding."""
        return {f.reproduction for f in self.findings if f.is_accounted_for} - {""}

    @property
    def to_rerun(self) -> list[Finding]:
        """Fixed ones too, so that a defect cannot come back with a later commit."""
        followed = [finding for finding in self.findings if finding.stands and finding.reproduces]
        return [f for f in followed if self.submission and f.tried_on != self.submission.tree]

    @property
    def for_the_coder(self) -> list[Finding]:
        """What goes back by itself. The rest of what blocks is the person's to settle."""
        return [f for f in self.blocking if f.reproduces and not f.is_disputed]

    @property
    def earns_its_segment(self) -> bool:
        """Flags do not hold a segment up, since the last audit raises them again."""
        is_sound = self.submission and self.submission.audit.verdict in SOUND
        return bool(self.segment_number and is_sound and not self.why_not_passed)

    @cached_property
    def round(self) -> int:
        entries = Entry.objects.filter(ticket_id=self.ticket.pk).order_by("id")
        start = entries.filter(kind__in=FRESH_STARTS).values_list("pk", flat=True).last() or 0
        return entries.filter(kind=ROUND_LOST, pk__gt=start).count() + 1

    @property
    def why_not_passed(self) -> str:
        if blocking := ", ".join(map(str, self.blocking)):
            if self.submission and self.submission.is_capped:
                return f"The review reached its cap with {blocking} still open."
            if disputed := [str(finding) for finding in self.blocking if finding.is_disputed]:
                return f"The coder disputes {', '.join(disputed)}. Uphold or dismiss it."
            return f"Open findings: {blocking}."
        if stale := [str(finding) for finding in self.to_rerun]:
            return f"Not tried on this commit yet: {', '.join(stale)}."
        if not self.project.reviewer_agent:
            return ""
        if missing := [review.name for review in self.missing]:
            return f"No usable review, which is never a pass: {', '.join(missing)}."
        unsettled = (seat for seat, review in self.reviews.items() if not review.outcome)
        if owed := [seat for seat in (*self.absent, *unsettled) if seat in self.wanted]:
            return f"Not reviewed yet: {', '.join(name for _, name in owed)}."
        return "" if self.submission else "Not reviewed yet."

    @property
    def objection(self) -> str:
        """Why the reviews keep it from being merged."""
        if self.is_planning:
            return "It has no agreed plan."
        if number := self.segment_number:
            unapproved = f"Segment {number} of {len(self.segments)} is not approved."
            return f"{unapproved} {self.why_not_passed}".strip()
        return self.why_not_passed


def standings(tickets: Iterable[Ticket]) -> list[Standing]:
    """Many take no more queries than one, if each comes with its project."""
    records = Records(list(tickets))
    return [Standing(ticket, records) for ticket in records.tickets]
