"""What is kept about some tickets' reviews. Each kind of row takes one query, when first needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from django.db.models import Q

from lanes.models import Finding, Plan, Review, Reviewer, Submission, Ticket


def grouped[Row](rows: Iterable[Row], key: Callable[[Row], int]) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


class Records:
    def __init__(self, tickets: Sequence[Ticket]) -> None:
        self.tickets = tickets
        self.numbers = [ticket.pk for ticket in tickets if ticket.pk]

    @cached_property
    def latest_plans(self) -> dict[int, Plan]:
        return {plan.ticket_id: plan for plan in Plan.objects.filter(ticket__in=self.numbers)}

    @cached_property
    def submissions(self) -> dict[int, Submission]:
        audits = [ticket.audit_id for ticket in self.tickets if ticket.audit_id]
        return {
            submission.pk: submission for submission in Submission.objects.filter(pk__in=audits)
        }

    @cached_property
    def reviews(self) -> dict[int, list[Review]]:
        """Those of plans, and of the audited trees."""
        trees = {submission.tree for submission in self.submissions.values()}
        given = Review.objects.filter(ticket__in=self.numbers, is_replaced=False, quarantine=None)
        current = given.filter(Q(tree__in=trees) | Q(plan__isnull=False))
        return grouped(current, lambda review: review.ticket_id)

    @cached_property
    def findings(self) -> dict[int, list[Finding]]:
        raised = Finding.objects.filter(review__ticket__in=self.numbers, review__quarantine=None)
        raised = raised.select_related("review").defer("review__answer")
        return grouped(raised, lambda finding: finding.review.ticket_id)

    @cached_property
    def reviewers(self) -> dict[int, list[Reviewer]]:
        saved = Reviewer.objects.filter(project__in={ticket.project_id for ticket in self.tickets})
        return grouped(saved, lambda reviewer: reviewer.project_id)
