"""What starts when. These tick by hand, so no agent runs."""

import pytest
from django.utils import timezone

from lanes.actions.fleet import change_fleet, set_paused
from lanes.actions.locks import lock_for_writing
from lanes.actions.steering import reject, reopen
from lanes.actions.tickets import drop_blocker, edit_ticket, start_ticket
from lanes.engine import holds
from lanes.engine.scheduler import start_what_is_ready
from lanes.models import Run, Ticket
from ledger.actors import PERSON, Refusal


def tick():
    start_what_is_ready()
    return {str(t): t.remark or t.state for t in Ticket.objects.filter(state__in=LIVE)}


LIVE = ("queued", "working", "halted")


def become(ticket, state):
    Run.objects.filter(ticket=ticket).update(ended_at=timezone.now())
    Ticket.objects.filter(pk=ticket.pk).update(state=state)


def test_a_ticket_waits_until_its_blockers_are_merged_or_finished(shop):
    first, second = shop.draft(""), shop.draft("", kind="exploration")
    shop.start("", after="T-1 and T-2")
    assert tick() == {"T-3": "Waits for T-1, T-2."}
    become(first, "at_gate")
    become(second, "finished")
    assert tick() == {"T-3": "Waits for T-1."}
    become(first, "merged")
    assert tick() == {"T-3": "working"}


def test_the_person_decides_when_a_blocker_is_rejected_or_is_no_ticket(shop):
    first, waiter = shop.draft(""), shop.start("", after="T-1, #12")
    reject(PERSON, first, "")
    assert tick() == {"T-2": "It depends on T-1, which you rejected."}
    drop_blocker(PERSON, waiter, "T-1")
    assert tick() == {"T-2": "Waits for #12."}
    drop_blocker(PERSON, waiter, "#12")
    assert tick() == {"T-2": "working"}


def test_a_lane_that_halted_by_itself_keeps_its_reason_when_a_blocker_is_dropped(shop):
    ticket = shop.draft("", after="#12")
    ticket.ending = "blocked"
    ticket.move("halted", "It needs a key.")
    drop_blocker(PERSON, ticket, "#12")
    ticket.refresh_from_db()
    assert (ticket.state, ticket.remark, ticket.outside_blockers) == (
        "halted",
        "It needs a key.",
        [],
    )


def test_unknown_ids_and_cycles_are_refused_by_name(shop):
    with pytest.raises(Refusal, match="T-9, but shop has no such ticket"):
        shop.draft("", after="T-9")
    first = shop.draft("")
    second = shop.draft("", after=str(first))
    with pytest.raises(Refusal, match=f"{first} → {second} → {first}"):
        edit_ticket(PERSON, first, Ticket(task="x", description=f"**Blocked by** {second}"))
    assert not first.blockers.exists()


def test_tickets_that_name_one_file_run_in_order_and_folders_lock_nothing(shop):
    first = shop.start("", touch="shop/prices.py, tests")
    shop.start("", touch="./shop/prices.py")
    shop.start("", touch="tests, shop/*.py")
    held = "Waits for T-1, which holds shop/prices.py."
    assert tick() == {"T-1": "working", "T-2": held, "T-3": "working"}
    become(first, "at_gate")
    assert tick()["T-2"] == held
    reject(PERSON, first, "")
    assert tick()["T-2"] == "working"


def test_other_files_are_locked_on_first_write_and_the_loser_is_told_who_holds_them(shop):
    first, second = shop.start("", touch="tests/"), shop.start("", touch="tests/")
    tick()
    lock_for_writing(first, ["tests/a.py"])
    lock_for_writing(first, ["tests/a.py"])
    with pytest.raises(Refusal, match=r"T-1 holds tests/a\.py"):
        lock_for_writing(second, ["tests/b.py", "tests/a.py"])
    with pytest.raises(Refusal, match="outside TOUCH"):
        lock_for_writing(second, ["shop/prices.py"])
    assert not second.locks.exists()


def test_a_reopened_ticket_waits_for_the_files_that_it_names(shop):
    first = shop.start("", touch="a.txt")
    shop.start("", touch="a.txt")
    tick()
    become(first, "at_gate")
    Ticket.objects.filter(pk=first.pk).update(head=shop.repo.tip())
    reject(PERSON, first, "")
    tick()
    reopen(PERSON, first, "Once more")
    start_ticket(PERSON, first)
    assert tick() == {"T-1": "Waits for T-2, which holds a.txt.", "T-2": "working"}


def test_a_ticket_that_waits_for_another_holds_no_file_that_the_other_needs(shop):
    first = shop.draft("", touch="a.txt")
    second = shop.start("", touch="a.txt", after="T-1")
    become(first, "merged")
    tick()
    reopen(PERSON, first, "It broke something")
    start_ticket(PERSON, first)
    become(second, "queued")
    assert tick() == {"T-1": "working", "T-2": "Waits for T-1."}


def test_slots_go_by_priority_and_a_full_gate_holds_new_starts(shop):
    shop.set(lane_slots=1, gate_limit=1)
    shop.start("")
    urgent = shop.start("", priority=5)
    assert tick() == {"T-1": "Waits for one of the 1 lanes to come free.", "T-2": "working"}
    become(urgent, "at_gate")
    assert "at the gate" in tick()["T-1"]


def test_the_pause_switch_and_the_budget_hold_everything(shop):
    shop.start("")
    set_paused(PERSON, True)
    assert tick() == {"T-1": "All lanes are paused."}
    set_paused(PERSON, False)
    change_fleet(PERSON, {"daily_dollars": 2})
    Run.objects.create(project=shop.project, role="planner", dollars=2, ended_at=timezone.now())
    assert tick() == {"T-1": "Today's budget of $2 is spent."}
    change_fleet(PERSON, {"daily_dollars": 3})
    assert tick() == {"T-1": "working"}


def test_without_a_sandbox_nothing_starts_until_the_person_accepts_that(shop, monkeypatch):
    monkeypatch.setattr(holds, "why_no_sandbox", lambda: "No Landlock.")
    shop.start("")
    assert tick()["T-1"].startswith("No Landlock. No agent starts until you accept")
    shop.set(may_run_unsandboxed=True)
    assert tick() == {"T-1": "working"}


def test_a_ticks_queries_do_not_grow_with_the_queue(shop, django_assert_max_num_queries):
    shop.set(lane_slots=1)
    for _ in range(30):
        shop.start("")
    tick()
    with django_assert_max_num_queries(8):
        start_what_is_ready()
