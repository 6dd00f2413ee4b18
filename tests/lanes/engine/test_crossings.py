"""The person's word crosses a run's start or end. These tick by hand, so no agent runs."""

import time
from datetime import timedelta
from threading import Event

import pytest
from django.utils import timezone

from lanes.actions import runs
from lanes.actions.coding import begin_coding, end_coding
from lanes.actions.declarations import ask_for_scope
from lanes.actions.fleet import set_paused
from lanes.actions.locks import lock_for_writing
from lanes.actions.steering import answer_scope, reject, send_message, stop_ticket
from lanes.engine import coder
from lanes.engine.driver import drive
from lanes.engine.outcome import Outcome
from lanes.models import Ending, QuotaStop, Run
from ledger.actors import PERSON, Refusal

CRASH = Outcome(Ending.CRASHED, "It was killed.", may_restart=True)
HANDOFF = Outcome(Ending.HANDED_OFF, may_restart=True)
HALTING = (
    "blocked",
    "needs_decision",
    "cap_reached",
    "stalled",
    "crashed",
    "setup_failed",
    "internal_error",
)


def working(shop, **fields):
    return begin_coding(shop.start("", **fields), [])


def end(run, outcome):
    end_coding(run, outcome, "", "")
    run.ticket.refresh_from_db()
    return run.ticket


@pytest.mark.parametrize("ending", HALTING)
def test_a_message_that_crosses_an_ending_is_read_once(shop, ending):
    run = working(shop)
    send_message(PERSON, run.ticket, "Use euros")
    assert end(run, Outcome(Ending(ending))).state == "queued"
    following = begin_coding(run.ticket, [])
    assert "Use euros" in following.message
    assert end(following, Outcome(Ending(ending))).state == "halted"


def test_a_grant_that_comes_before_the_lane_has_stopped_is_read(shop):
    run = working(shop, touch="a.txt")
    ask_for_scope(run, "b.txt", "needed")
    answer_scope(PERSON, run.ticket, "b.txt", granted=True)
    assert end(run, Outcome(Ending.NEEDS_DECISION)).state == "queued"
    assert "granted" in run.ticket.inbox


@pytest.mark.parametrize(
    "outcome",
    [CRASH, HANDOFF, Outcome(Ending.INTERRUPTED), Outcome(Ending.COMPLETE, has_finished=True)],
)
def test_stop_holds_though_the_outcome_had_been_read(shop, outcome):
    run = working(shop)
    stop_ticket(PERSON, run.ticket)
    ticket = end(run, outcome)
    assert (ticket.state, ticket.ending, ticket.remark) == ("halted", "stopped", "You stopped it.")


def test_of_a_stop_and_a_message_the_later_counts(shop):
    stopped, told = working(shop), working(shop)
    runs.order_ending(stopped, Ending.CAP_REACHED, "Too many turns.")
    send_message(PERSON, stopped.ticket, "Go on")
    stop_ticket(PERSON, stopped.ticket)
    assert end(stopped, Outcome(Ending.CAP_REACHED)).state == "halted"
    stop_ticket(PERSON, told.ticket)
    send_message(PERSON, told.ticket, "Go on")
    assert end(told, Outcome(Ending.STOPPED)).state == "queued"


def test_an_agent_that_cannot_remember_gets_its_question_with_the_answer(shop):
    ticket = end(working(shop), Outcome(Ending.NEEDS_DECISION, "Cents or euros?"))
    send_message(PERSON, ticket, "The latter")
    assert ticket.inbox.index("Cents or euros?") < ticket.inbox.index("The latter")


def test_pause_all_reaches_an_agent_that_is_still_starting_but_spares_a_command(shop):
    starting, command = working(shop), working(shop)
    Run.objects.filter(pk=starting.pk).update(agent="claude")
    set_paused(PERSON, True)
    orders = dict(Run.objects.values_list("pk", "ordered_ending"))
    assert orders == {starting.pk: "interrupted", command.pk: ""}


def test_a_write_that_crosses_a_rejection_locks_nothing(shop):
    ticket = working(shop).ticket
    reject(PERSON, ticket, "")
    with pytest.raises(Refusal, match="Rejected"):
        lock_for_writing(ticket, ["a.txt"])
    assert not ticket.locks.exists()


def test_a_lane_that_may_change_anything_cannot_ask_its_way_into_less(shop):
    with pytest.raises(Refusal, match="any file"):
        ask_for_scope(working(shop), "b.txt", "needed")


def test_handoffs_and_crashes_each_have_their_own_allowance(shop):
    ticket = shop.start("")
    outcomes = [HANDOFF] * 4 + [CRASH, HANDOFF] * 3 + [CRASH]
    states = [end(begin_coding(ticket, []), outcome).state for outcome in outcomes]
    assert states == ["queued"] * 10 + ["halted"]


def test_a_lane_that_only_hands_off_halts_and_says_so(shop):
    ticket = shop.start("")
    for _ in range(11):
        ticket = end(begin_coding(ticket, []), HANDOFF)
    assert (ticket.state, "too often" in ticket.remark) == ("halted", True)


def test_no_two_lanes_get_one_port(shop, monkeypatch):
    monkeypatch.setattr(runs, "free_port", iter([5000, 5000, 5001]).__next__)
    assert [working(shop).ticket.lane.port for _ in range(2)] == [5000, 5001]


def wait_after(shop, resets_at):
    end(working(shop), Outcome(Ending.OUT_OF_QUOTA, resets_at=resets_at))
    return QuotaStop.objects.get().until - timezone.now()


def test_a_reset_time_that_proved_wrong_is_not_tried_every_few_seconds(shop):
    passed = time.time() - 600
    assert wait_after(shop, passed) <= timedelta(seconds=5)
    assert wait_after(shop, passed) > timedelta(minutes=10)


def test_an_absurd_reset_time_still_ends_the_run(shop):
    assert timedelta(days=7) < wait_after(shop, 1e18) < timedelta(days=40)


def test_a_launch_that_breaks_in_any_way_halts_with_the_cause(shop, monkeypatch):
    monkeypatch.setattr(coder, "assign", lambda run: int("no number"))
    run = working(shop)
    drive(run.pk, Event())
    run.ticket.refresh_from_db()
    assert (run.ticket.ending, "no number" in run.ticket.remark) == ("internal_error", True)
