import pytest

from lanes.actions.audits import acknowledge
from lanes.actions.steering import reject, reopen
from lanes.actions.tickets import start_ticket
from lanes.audit.verdict import Verdict
from lanes.engine import merging
from lanes.gate.approvals import approve, approve_together, override, withdraw
from lanes.models import Approval
from ledger.actors import COMMAND_LINE, PERSON, SENTINEL, Actor, Refusal
from tests.lanes.gate.support import entries, fresh, states


def test_only_the_person_approves_and_only_once(gate):
    ticket = gate.lane("a")
    for actor in (COMMAND_LINE, SENTINEL, Actor("person")):
        with pytest.raises(Refusal, match="signed-in person"):
            approve(actor, ticket.audit)
    approve(PERSON, ticket.audit)
    for _ in ("merging", "merged"):
        with pytest.raises(Refusal, match="nothing was done"):
            approve(PERSON, ticket.audit)
        gate.settle(merging)
    assert [approval.outcome for approval in Approval.objects.all()] == ["used"]


def test_an_approval_of_another_commit_is_refused(gate):
    ticket = gate.lane("a")
    shown = ticket.audit
    gate.repo.branch("a", {"a": "later\n"})
    for _ in ("before the lookout has seen it", "after the new audit"):
        with pytest.raises(Refusal, match="changed since this page"):
            approve(PERSON, shown)
        gate.look()
        gate.settle()
    assert fresh(ticket).audit.commit == gate.repo.tip("a")


def test_approving_together_is_all_or_none(gate):
    good, flagged = gate.lane("a"), gate.lane("b", verdict=Verdict.FLAGGED)
    with pytest.raises(Refusal, match="Acknowledge first"):
        approve_together(PERSON, [good.audit, flagged.audit])
    assert states(good, flagged) == ["at_gate", "at_gate"]
    acknowledge(PERSON, flagged.audit, "Scope")
    gate.allow(good, flagged)
    assert states(good, flagged) == ["merging", "merging"]


def test_an_override_needs_a_reason_and_never_looks_like_a_pass(gate):
    ticket = gate.lane("a", verdict=Verdict.FAILED)
    with pytest.raises(Refusal, match="needs your reason"):
        override(PERSON, ticket.audit, " \n")
    override(PERSON, ticket.audit, "The scope\nwas \0wrong")
    gate.settle(merging)
    assert "Sentinel-Override: The scope was wrong" in gate.repo.git("log", "-1", "--format=%B")
    assert gate.repo.git("notes", "--ref=sentinel", "show").split("\n")[1].startswith("Override:")
    assert "by override" in entries("merge")[0].summary
    assert not entries("approval")


def test_an_override_lands_no_red_tree(gate):
    ticket, before = gate.lane("bad", verdict=Verdict.FAILED), gate.repo.tip()
    override(PERSON, ticket.audit, "I know better")
    gate.settle(merging)
    assert (gate.repo.tip(), fresh(ticket).state) == (before, "at_gate")


@pytest.mark.parametrize("take_back", [withdraw, reject])
def test_an_approval_can_be_taken_back_while_its_tree_is_tested(gate, while_testing, take_back):
    ticket, before = gate.lane("a"), gate.repo.tip()
    gate.allow(ticket)
    while_testing(lambda: take_back(PERSON, ticket, "No"))
    gate.settle(merging)
    assert (gate.repo.tip(), Approval.objects.get().outcome) == (before, "void")


@pytest.mark.parametrize("squash", [False, True])
def test_a_reopened_ticket_lands_only_its_new_work(shop, engine, squash):
    shop.set(squash=squash)
    script = "if told 'Needs a b'; then echo b >b.txt; else echo a >a.txt; fi; report"
    ticket = shop.wait_for_teardown(shop.merge(shop.start(script)))
    reopen(PERSON, ticket, "Needs a b")
    start_ticket(PERSON, ticket)
    shop.merge(ticket)
    assert [entry.paths for entry in entries("merge")] == [["a.txt"], ["b.txt"]]
