"""No page's query count grows with its rows."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from lanes.models import Audit, Run, State, Submission, Ticket
from lanes.reconciliation import disagreements
from sentinel_web.summaries import ticket_summaries


def add_reviews(ticket):
    """A paired ticket that has passed needs every kind of row that a review keeps."""
    ticket.process = Ticket.Process.PAIRED
    ticket.plans.create(agreed_by="the person")
    Submission.objects.create(audit=ticket.audit, tree=str(ticket))
    for kind, name in (("final", "final"), ("adversarial", "correctness")):
        review = ticket.reviews.create(kind=kind, name=name, tree=str(ticket), outcome="passed")
        review.findings.create(status="refuted")


def add_one_in_each_state(shop):
    for state in State:
        ticket = shop.draft("", after="T-1" if Ticket.objects.exists() else "")
        ticket.audit = Audit.objects.create(ticket=ticket, verdict="passed")
        add_reviews(ticket)
        ticket.move(state, "A remark")
        for owner in (ticket.pk, 1):
            Run.objects.create(project=shop.project, ticket_id=owner, role="coder", agent="command")


@pytest.mark.parametrize(
    "address",
    [
        *([name] for name in ("needs-you", "board", "graph", "insights", "ledger", "autonomy")),
        *(["ticket", 1, tab] for tab in ("brief", "transcript", "history")),
        ["admin:lanes_run_changelist"],
        ["status"],
        ["disagreements"],
    ],
    ids=str,
)
def test_query_count_is_flat(shop, person, address):
    def count():
        with CaptureQueriesContext(connection) as queries:
            if address == ["status"]:
                rows = ticket_summaries(Ticket.objects.all())
                assert all(row["mergeable"] == (row["state"] == "at_gate") for row in rows)
            elif address == ["disagreements"]:
                assert list(disagreements(shop.project))
            else:
                assert person.get(reverse(address[0], args=address[1:])).status_code == 200
        return len(queries)

    shop.set(reviewer_agent="command", reviewer_command="true")
    add_one_in_each_state(shop)
    few = count()
    for _ in range(3):
        add_one_in_each_state(shop)
    assert count() == few
