"""Take one piece of evidence away from a lane that could be merged, and it cannot."""

import pytest
from django.urls import reverse

from lanes.audit.verdict import Verdict, worst
from lanes.gate.readiness import is_mergeable
from lanes.models import Approval, Audit, Plan, Project, Ticket
from tests.lanes.gate.support import fresh


def rows(verdict):
    return [{"name": "Suite", "verdict": verdict, "measured": ""}]


LACKS = {
    "a suite that passed": (Audit, {"checks": rows("failed"), "verdict": "failed"}),
    "a suite that ran": (Audit, {"checks": rows("unknown"), "verdict": "unknown"}),
    "an acknowledgement": (Audit, {"checks": rows("flagged"), "verdict": "flagged"}),
    "any check": (Audit, {"checks": [], "verdict": "unknown"}),
    "a finished audit": (Audit, {"verdict": ""}),
    "a review": (Project, {"reviewer_agent": "command"}),
    "a plan": (Ticket, {"kind": "change", "process": "paired"}),
}


def click_merge(person, ticket):
    person.post(reverse("act", args=[ticket.pk, "approve"]), {"audit": ticket.audit_id})


@pytest.mark.parametrize("lack", LACKS)
def test_a_lane_that_is_lacking_cannot_be_approved(gate, person, lack):
    ticket = gate.lane("a")
    assert is_mergeable(ticket)
    model, values = LACKS[lack]
    model.objects.update(**values)
    click_merge(person, ticket)
    assert (fresh(ticket).state, Approval.objects.count()) == ("at_gate", 0)


def test_every_segment_needs_its_approval(gate, person):
    ticket = gate.lane("a", kind="change", process="paired")
    segments = [{"title": "Part", "files": ["a"], "done": "It works"}] * 2
    plan = Plan.objects.create(ticket=ticket, segments=segments, agreed_by="the person")
    for _ in segments:
        click_merge(person, ticket)
        assert not Approval.objects.exists()
        plan.approvals.append({"by": "its reviewer", "commit": ticket.head})
        plan.save()
    click_merge(person, ticket)
    assert Approval.objects.exists()


def test_no_check_that_applies_is_no_pass():
    assert worst([]) == worst([Verdict.NOT_APPLICABLE]) == Verdict.UNKNOWN
