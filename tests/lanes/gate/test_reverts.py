import pytest

from lanes.actions.steering import reject
from lanes.gate.reverts import revert
from ledger.actors import COMMAND_LINE, PERSON, Refusal
from tests.lanes.gate.support import fresh


def undo(ticket, actor=PERSON):
    return revert(actor, ticket.approvals.get(), "It broke the shop")


@pytest.mark.parametrize("squash", [False, True])
def test_a_revert_is_a_ticket_through_the_same_gate(gate, squash):
    gate.set(squash=squash)
    merged = gate.land("a")
    before = gate.repo.commit({"later": ""})
    ticket = undo(merged)
    gate.settle()
    assert (fresh(ticket).state, ticket.title) == ("at_gate", "Revert T-1: a")
    assert gate.repo.tip() == before
    gate.allow(ticket)
    gate.settle()
    assert gate.files() == {"shop", "tests", "later"}
    assert gate.tree() in gate.tested("green")


def test_a_merge_has_one_revert_at_a_time(gate):
    merged = gate.land("a")
    with pytest.raises(Refusal, match="signed-in person"):
        undo(merged, COMMAND_LINE)
    first = undo(merged)
    with pytest.raises(Refusal, match="T-2 already reverts T-1"):
        undo(merged)
    reject(PERSON, first, "")
    gate.repo.commit({"a": None})
    with pytest.raises(Refusal, match="no longer has any change"):
        undo(merged)


def test_a_revert_that_conflicts_goes_to_a_coder(gate):
    merged = gate.land("a")
    gate.repo.commit({"a": "built upon\n"})
    ticket = undo(merged)
    assert (fresh(ticket).state, "resolve: a." in ticket.inbox) == ("queued", True)
    reject(PERSON, ticket, "")
    gate.set(coder_agent="")
    ticket = undo(merged)
    gate.settle()
    assert (fresh(ticket).state, ticket.audit.verdict) == ("at_gate", "failed")


def test_a_fix_can_be_reverted_with_its_test(shop, engine):
    test = "import unittest\n\nclass New(unittest.TestCase):\n    def test_it(self):\n"
    files = {"shop/new.py": "", "tests/test_new.py": f"{test}        import shop.new\n"}
    ticket = shop.wait(undo(shop.merge(shop.branch("fix", files))))
    assert ticket.audit.verdict == "flagged", shop.story(ticket)
    assert not ticket.runs.exists()
