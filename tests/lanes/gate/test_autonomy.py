import pytest

from lanes.actions.audits import acknowledge, audit_again
from lanes.actions.steering import reject, reopen, send_message
from lanes.audit.verdict import Verdict
from lanes.engine import granting, merging
from lanes.gate.approvals import override, withdraw
from lanes.gate.authority import escapes_of
from lanes.gate.grants import covering_grant, give_grant, renew_grant, revoke_grant
from lanes.gate.readiness import is_mergeable
from lanes.gate.record import record_of
from lanes.gate.reverts import revert
from lanes.models import Grant, Submission, Ticket
from ledger.actors import COMMAND_LINE, PERSON, Refusal
from tests.lanes.gate.support import entries, fresh, states

WORDS = "Small docs may land."


def grant_for(gate, actor=PERSON):
    limits = {"paths": "docs/", "max_files": 2, "max_lines": 3}
    return give_grant(actor, Grant(project=gate.project, words=WORDS, **limits))


def test_a_merge_under_a_grant_cites_it(gate):
    with pytest.raises(Refusal, match="signed-in person"):
        grant_for(gate, COMMAND_LINE)
    grant_for(gate)
    inside, outside = gate.lane("a", {"docs/a": "1\n2\n3\n"}), gate.lane("b")
    gate.settle()
    assert states(inside, outside) == ["merged", "at_gate"]
    assert f"Sentinel-Grant: 1 {WORDS}" in gate.repo.git("log", "-1", "--format=%B")
    assert WORDS in gate.repo.git("notes", "--ref=sentinel", "show")
    assert [(e.author, e.data["grant"]) for e in entries("approval")] == [("sentinel", 1)]


def test_what_a_grant_does_not_cover(gate):
    grant_for(gate)
    moved = (gate.repo.path / "shop/prices.py").read_text()
    flagged = gate.lane("flagged", {"docs/a": ""}, verdict=Verdict.FLAGGED)
    acknowledge(PERSON, flagged.audit, "Scope")
    withdrawn, commented = (gate.lane(name, {"docs/a": name}) for name in ("w", "c"))
    gate.allow(withdrawn)
    withdraw(PERSON, withdrawn)
    commented.comments.create(commit=commented.head, path="docs/a", line=1, text="Why?")
    gate.lane("long", {"docs/a": "\n" * 4})
    gate.lane("many", {f"docs/{name}": name for name in "abc"})
    gate.lane("binary", {"docs/a": b"\0"})
    gate.lane("renamed", {"shop/prices.py": None, "docs/prices.py": moved})
    gate.lane("unknown", {"docs/a": ""}, verdict=Verdict.UNKNOWN)
    gate.lane("covered", {"docs/a": ""})
    assert [t.task for t in Ticket.objects.all() if covering_grant(t)] == ["covered"]


@pytest.mark.parametrize("lapse", ["revoked", "reopened", "reverted"])
def test_a_lapsed_grant_lands_nothing_more(gate, while_testing, lapse):
    grant, earlier = grant_for(gate), gate.land("a")
    ticket = gate.lane("b", {"docs/b": ""})
    gate.step(granting)
    while_testing(
        {
            "revoked": lambda: revoke_grant(PERSON, grant),
            "reopened": lambda: reopen(PERSON, earlier, "Wrong"),
            "reverted": lambda: revert(PERSON, earlier.approvals.get(), "Wrong"),
        }[lapse]
    )
    gate.step(merging)
    gate.settle(granting)
    assert states(ticket, grant) == ["at_gate", "revoked" if lapse == "revoked" else "suspended"]
    assert "docs" not in gate.files()


def test_renewing_needs_every_escape_to_have_been_shown(gate):
    grant = grant_for(gate)
    reopen(PERSON, gate.land("a"), "Wrong")
    gate.settle(granting)
    with pytest.raises(Refusal, match="Look at it first"):
        renew_grant(PERSON, grant, 0)
    renew_grant(PERSON, grant, 1)
    assert covering_grant(gate.lane("b", {"docs/b": ""})) == grant
    revoke_grant(PERSON, grant)
    with pytest.raises(Refusal, match="already revoked"):
        renew_grant(PERSON, grant, 1)


def test_the_record(gate, monkeypatch):
    merged, refused, sent_back = (gate.branch(name, {name: ""}) for name in "abc")
    red = gate.branch("bad", {"bad": ""})
    out_of_scope = gate.branch("d", {"d": ""}, touch="shop/")
    gate.settle()
    gate.allow(merged)
    reject(PERSON, refused, "")
    reject(PERSON, red, "")
    Ticket.objects.filter(pk=sent_back.pk).update(kind="change")
    for _ in range(2):
        send_message(PERSON, sent_back, "Not like that")
    override(PERSON, fresh(out_of_scope).audit, "It belongs here")
    gate.settle(merging)
    reopen(PERSON, merged, "Wrong")

    record = record_of(gate.project)
    assert [entry.ticket_id for entry in record.stricter] == [refused.pk, sent_back.pk]
    assert (record.agreed, len(record.overridden), record.decisions) == (2, 1, 5)
    assert (record.caught, record.catchers) == (2, [("Scope", 1), ("Suite", 1)])
    assert (record.merges, [m.ticket for m in escapes_of(gate.project)]) == (2, [merged])
    monkeypatch.setattr("lanes.gate.record.RECENT_MERGES", 1)
    assert (record_of(gate.project).decisions, record_of(gate.project).merges) == (0, 2)


def test_running_the_audit_again_does_not_undo_a_withdrawal(gate):
    ticket = gate.branch("a", {"docs/a": ""})
    gate.settle()
    grant_for(gate)
    gate.step(granting)
    withdraw(PERSON, ticket)
    audit_again(PERSON, ticket)
    gate.settle()
    assert (fresh(ticket).state, ticket.audit.verdict) == ("at_gate", "passed")


@pytest.mark.parametrize("outcome", ["passed", "changes"])
def test_a_grant_needs_a_passed_review_and_not_only_dismissed_findings(gate, outcome):
    gate.set(reviewer_agent="command", reviewer_command="true")
    grant_for(gate)
    ticket = gate.lane("a", {"docs/a": ""})
    Submission.objects.create(audit=ticket.audit, tree="a")
    ticket.reviews.create(kind="adversarial", name="correctness", tree="a", outcome=outcome)
    assert is_mergeable(ticket)
    assert bool(covering_grant(ticket)) == (outcome == "passed")
