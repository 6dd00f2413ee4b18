from datetime import timedelta
from threading import Event

import pytest

from lanes.actions.audits import acknowledge
from lanes.actions.steering import reject
from lanes.audit.verdict import Verdict
from lanes.engine import lookahead, merging
from lanes.models import Approval, Ticket
from ledger.actors import PERSON
from tests.lanes.gate.support import entries, fresh, states


def test_each_merge_has_its_own_run_and_a_note(gate):
    first, second = gate.lane("a"), gate.lane("b")
    gate.allow(first, second)
    gate.settle(merging)
    assert gate.tested() == [gate.tree("main^"), gate.tree()]
    assert gate.repo.git("log", "-1", "--format=%s|%an|%P") == (
        f"Merge T-2: b|Test|{fresh(first).merge_commit} {second.head}"
    )
    note = gate.repo.git("notes", "--ref=sentinel", "show")
    assert note.startswith(f"T-2 {second.head}")
    assert f"Tested before landing, at {gate.repo.tip()}" in note
    gate.look()
    assert not entries("outside")


@pytest.mark.parametrize("squash", [False, True])
def test_rehearsed_lanes_land_with_no_further_run(gate, squash):
    gate.set(squash=squash)
    tickets = [gate.lane(name) for name in "abc"]
    gate.settle(merging)
    assert len(gate.tested()) == 3
    for ticket in tickets:
        gate.allow(ticket)
        gate.settle(merging)
    assert (states(*tickets), len(gate.tested())) == (["merged"] * 3, 3)
    assert gate.repo.git("rev-list", "--count", "--merges", "main") == ("0" if squash else "3")


@pytest.mark.parametrize("is_acknowledged", [True, False])
def test_a_flagged_lane_is_rehearsed_at_no_cost_to_those_behind_it(gate, is_acknowledged):
    first, flagged, last = gate.lane("a"), gate.lane("b", verdict=Verdict.FLAGGED), gate.lane("c")
    gate.settle(merging)
    trees = [set(gate.repo.git("ls-tree", "--name-only", t).split()) for t in gate.tested()]
    assert ["".join(sorted(tree & set("abc"))) for tree in trees] == ["a", "ac", "ab", "abc"]
    if is_acknowledged:
        acknowledge(PERSON, flagged.audit, "Scope")
    for ticket in (first, flagged, last) if is_acknowledged else (first, last):
        gate.allow(ticket)
        gate.step(merging)
        assert fresh(ticket).state == "merged"
    assert len(gate.tested()) == 4


def foreseen(gate):
    forecast = lookahead.Forecast()
    lookahead.forecasting(fresh(gate.project), forecast).work(Event())
    return [car.tree for car in forecast.cars]


def test_workers_are_given_the_trees_that_are_rehearsed_here(gate):
    first, _, _ = gate.lane("a"), gate.lane("b", verdict=Verdict.FLAGGED), gate.lane("c")
    gate.lane("d", verdict=Verdict.UNKNOWN)
    trees = foreseen(gate)
    gate.settle(merging)
    assert (trees, len(trees)) == (gate.tested(), 4)
    gate.allow(first)
    assert foreseen(gate) == trees


def test_workers_test_nothing_behind_a_lane_that_conflicts_or_has_a_warning(gate):
    gate.lane("0002_a", {"0002_a": "", "same": "a"})
    gate.lane("0002_b")
    gate.lane("clash", {"same": "b"})
    gate.lane("last")
    gate.settle(merging)
    trees = [set(gate.repo.git("ls-tree", "--name-only", t).split()) for t in foreseen(gate)]
    assert [tree & {"0002_b", "last"} for tree in trees] == [set(), {"0002_b"}, {"last"}]


def test_a_flagged_lane_is_taken_from_its_reader_only_if_it_fails(gate):
    gate.set(test_command='[ ! -e bad ] && { [ ! -e flaky ] || ! mkdir "$CUES/once"; }')
    flaky, bad = (gate.lane(name, verdict=Verdict.FLAGGED) for name in ("flaky", "bad"))
    shown = flaky.audit
    gate.settle(merging)
    assert (gate.cues / "once").exists()
    assert (fresh(flaky).audit, fresh(bad).audit.verdict) == (shown, "failed")


def test_a_failure_on_lanes_ahead_is_a_warning_that_names_them(gate):
    first, second, third = gate.lane("0002_a"), gate.lane("0002_b"), gate.lane("c")
    gate.settle(merging)
    assert states(first, second, third) == ["at_gate"] * 3
    assert second.rehearsal["warning"].startswith("Green alone, but not on top of T-1")
    assert third.rehearsal["warning"] == ""
    reject(PERSON, first, "")
    gate.settle(merging)
    assert fresh(second).rehearsal["warning"] == ""


def test_the_second_migration_goes_back_to_its_coder_and_the_others_go_on(gate):
    first, second = gate.lane("0002_a"), gate.lane("0002_b", kind=Ticket.Kind.CHANGE)
    third = gate.lane("c")
    gate.allow(first, second, third)
    gate.settle(merging)
    assert states(first, second, third) == ["merged", "queued", "merged"]
    assert "Objecting to 0002_b" in second.inbox
    assert "0002_b" not in gate.files()


def test_conflicting_work_made_elsewhere_stays_at_the_gate(gate):
    ticket = gate.lane("a", {'naïve "file".txt': "lane\n"})
    before = gate.repo.commit({'naïve "file".txt': "main\n"})
    gate.allow(ticket)
    gate.settle(merging)
    assert (gate.repo.tip(), fresh(ticket).state) == (before, "at_gate")
    assert ticket.audit.rows("failed")[0]["details"] == ['naïve "file".txt']


def test_a_batch_is_tested_once(gate):
    gate.set(batching=True)
    tickets = [gate.lane(name) for name in "abcd"]
    gate.allow(*tickets)
    gate.settle(merging)
    assert (states(*tickets), gate.tested()) == (["merged"] * 4, [gate.tree()])
    assert [entry.paths for entry in entries("merge")] == [["a"], ["b"], ["c"], ["d"]]


def test_a_red_batch_is_bisected(gate):
    gate.set(batching=True)
    tickets = [gate.lane(name) for name in ("a", "b", "bad", "c")]
    gate.allow(*tickets)
    gate.settle(merging)
    assert states(*tickets) == ["merged", "merged", "at_gate", "merged"]
    visited = gate.repo.git("reflog", "--format=%T", "main").split()[:-1]
    assert set(visited) <= set(gate.tested("green"))


def test_a_late_approval_does_not_restart_a_batch(gate):
    gate.set(batching=True)
    first, second = gate.lane("a"), gate.lane("b")
    gate.allow(first)
    Approval.objects.update(given_at=Approval.objects.get().given_at - timedelta(minutes=1))
    (before,) = merging.due()
    gate.allow(second)
    assert [job.aim for job in merging.due()] == [before.aim]


def test_a_moved_target_needs_only_a_new_run(gate, while_testing):
    ticket = gate.lane("a")
    gate.allow(ticket)
    while_testing(lambda: gate.repo.commit({"theirs": "x"}))
    gate.settle(merging)
    assert fresh(ticket).state == "merged"
    assert {"a", "theirs"} <= gate.files()
    assert gate.tested()[1:] == [gate.tree()]
    assert [entry.commit for entry in entries("outside")] == [gate.repo.tip("main^")]


def test_a_moved_lane_needs_a_new_approval(gate, while_testing):
    ticket, before = gate.lane("a"), gate.repo.tip()
    gate.allow(ticket)
    while_testing(lambda: gate.repo.branch("a", {"a": "later\n"}))
    gate.settle()
    assert (gate.repo.tip(), fresh(ticket).state) == (before, "at_gate")
    assert Approval.objects.get().outcome == "void"


def test_a_gate_command_added_during_the_run_is_not_skipped(gate, while_testing):
    ticket, before = gate.lane("a"), gate.repo.tip()
    gate.allow(ticket)
    while_testing(lambda: gate.set(gate_commands="No a: test ! -e a"))
    gate.step(merging)
    gate.settle(merging)
    assert gate.repo.tip() == before
    assert fresh(ticket).audit.rows("failed")[0]["name"] == "Merged with main: No a"


def test_a_commit_that_the_target_dropped_does_not_come_back_unseen(gate):
    gate.repo.commit({"secret": "x"})
    ticket = gate.lane("a")
    gate.repo.git("reset", "--hard", "--quiet", "HEAD^")
    gate.allow(ticket)
    gate.settle()
    assert "secret" not in gate.files()
    assert (fresh(ticket).state, ticket.audit.base) == ("at_gate", gate.repo.tip())


def test_a_suite_that_cannot_run_lands_nothing(gate):
    gate.set(test_command="no-such-runner")
    ticket, before = gate.lane("a"), gate.repo.tip()
    gate.allow(ticket)
    gate.settle(merging)
    assert (gate.repo.tip(), fresh(ticket).audit.verdict) == (before, "unknown")


def test_a_flaky_tree_lands_only_once_that_is_acknowledged(gate):
    gate.set(test_command='[ ! -e a ] || ! mkdir "$CUES/once"')
    ticket = gate.lane("a")
    gate.allow(ticket)
    gate.settle(merging)
    assert (fresh(ticket).state, ticket.audit.verdict) == ("at_gate", "flagged")
    acknowledge(PERSON, ticket.audit, "Merged with main")
    gate.allow(ticket)
    gate.settle(merging)
    assert fresh(ticket).state == "merged"


def test_a_lane_that_is_in_already_leaves_the_other_note_alone(gate):
    inner = gate.lane("a")
    gate.repo.git("branch", "b", "a")
    gate.land("b")
    before = gate.repo.tip()
    gate.allow(inner)
    gate.settle(merging)
    assert (fresh(inner).state, gate.repo.tip()) == ("merged", before)
    assert gate.repo.git("notes", "--ref=sentinel", "show").startswith("T-2 ")


def test_a_note_that_cannot_be_written_is_written_later(gate):
    gate.repo.write({".git/refs/notes/sentinel.lock": ""})
    tickets = [gate.land("a"), gate.land("b")]
    assert "The git note could not be written" in entries("merge")[0].body
    assert gate.repo.git("notes", "--ref=sentinel", "list") == ""
    (gate.repo.path / ".git/refs/notes/sentinel.lock").unlink()
    gate.settle(merging)
    for ticket in tickets:
        note = gate.repo.git("notes", "--ref=sentinel", "show", ticket.merge_commit)
        assert note.startswith(f"{ticket} {ticket.head}\nApproved on this evidence:")
    assert entries("state")[-1].summary == "Wrote the git note of T-2"
    assert list(merging.due()) == []
