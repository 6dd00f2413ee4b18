"""A report that cannot be checked goes back to its coder, and is never a pass meanwhile."""

import pytest
from django.db import transaction

from lanes.actions.audits import MAX_RETURNS, audit_again, begin_audit
from lanes.engine import auditing
from ledger.actors import PERSON, SENTINEL
from tests.lanes.gate.support import Gate, fresh

WHOLE = {"Commit": "{head}", "Files": "a", "Suite": "1 passed in 0.01s"}


@pytest.fixture
def gate(database, repo):
    return Gate(repo)


def audited(gate, sections, **fields):
    ticket = gate.lane("a", **{"kind": "change"} | fields)
    text = "".join(f"## {name}\n{body}\n" for name, body in (WHOLE | sections).items() if body)
    report = ticket.reports.create(text=text.format(head=ticket.head))
    with transaction.atomic():
        begin_audit(SENTINEL, ticket, ticket.head, report)
    gate.settle(auditing)
    return fresh(ticket)


def test_a_suite_with_no_summary_goes_back_to_its_coder(gate):
    ticket = audited(gate, {"Suite": "All is well."})
    assert (ticket.state, ticket.audit.verdict, ticket.returns) == ("queued", "unknown", 1)
    assert "holds no test runner's summary" in ticket.inbox
    assert "it failed" not in ticket.inbox


def test_the_summary_that_the_coder_is_shown_can_be_read(gate):
    assert audited(gate, {"Suite": "1 passed, 0 failed, 0 skipped"}).audit.verdict == "passed"


def test_every_unreadable_claim_is_named_at_once(gate):
    sections = {"Commit": "", "Files": "", "Suite": "", "Counts": "many", "Status": "Splendid"}
    ticket = audited(gate, sections)
    named = [line.split(":")[0] for line in ticket.inbox.splitlines() if line.startswith("- ")]
    assert named == ["- Report", "- Commit", "- Files", "- Counts", "- Suite"]


def test_a_false_claim_and_an_unreadable_one_go_back_together(gate):
    ticket = audited(gate, {"Files": "b", "Suite": "All is well."})
    assert "not changed: b" in ticket.inbox
    assert "holds no test runner's summary" in ticket.inbox


@pytest.mark.parametrize("fields", [{"returns": MAX_RETURNS}, {"kind": "elsewhere"}])
def test_with_no_return_left_or_no_coder_it_waits_as_unknown(gate, fields):
    ticket = audited(gate, {"Suite": "All is well."}, **fields)
    assert (ticket.state, ticket.audit.verdict) == ("at_gate", "unknown")


def test_a_coder_that_halts_instead_of_mending_it_does_not_shed_its_report(gate):
    ticket = audited(gate, {"Suite": "All is well."})
    ticket.move("halted")
    audit_again(PERSON, ticket)
    gate.settle(auditing)
    assert (fresh(ticket).state, ticket.audit.verdict) == ("at_gate", "unknown")


def test_a_suite_that_could_not_be_run_is_not_the_reports_fault(gate):
    gate.set(test_command="no-such-runner")
    ticket = audited(gate, {"Suite": "All is well."})
    assert (ticket.state, ticket.audit.verdict) == ("at_gate", "unknown")
