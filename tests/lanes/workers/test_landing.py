"""Audits and merges through real workers."""

import platform

from django.urls import reverse

from lanes.engine.lookahead import forecasts
from lanes.engine.loop import Engine
from lanes.gate.approvals import approve_together
from lanes.workers.placement import the_pool
from ledger.actors import PERSON
from ledger.models import Entry
from tests.support.shop import row, until


def busy_worker():
    return until(lambda: next((w for w in the_pool().roster().workers if w.jobs), None))


def wait_for_baseline(shop):
    until(lambda: shop.project.refresh_from_db() or shop.project.baseline)


def test_a_worker_killed_mid_job_loses_nothing(own_farm, shop, commands, person):
    own_farm.start("ash", "birch")
    commands.variables |= own_farm.variables
    commands.start()
    wait_for_baseline(shop)
    until(lambda: not any(worker.jobs for worker in the_pool().roster().workers))
    shop.cue("hold")
    ticket = shop.branch("lane", {"new.txt": "new"})
    until(lambda: len(shop.started()) == 2)
    victim = busy_worker().name
    (survivor,) = own_farm.workers.keys() - {victim}

    own_farm.workers[victim].process.kill()

    until(lambda: len(shop.started()) == 3)
    ticket.refresh_from_db()
    assert ticket.state == "auditing"
    assert f"Worker {victim} fell silent" in Entry.objects.get(kind="worker_lost").summary
    shop.release()
    shop.merge(ticket)
    assert shop.repo.git("show", "main:new.txt") == "new"
    suite = row(ticket, "Suite")
    assert suite["verdict"] == "passed"
    assert f"worker {survivor}, {platform.system()}" in suite["measured"]
    page = person.get(reverse("check-output", args=suite["runs"])).text
    assert f"<strong>{survivor}</strong>, {platform.system()}" in page
    assert "test_discount" in page


def test_two_audits_run_at_once(farm, shop, engine):
    wait_for_baseline(shop)
    shop.cue("hold")
    tickets = [shop.branch(name, {name: name}) for name in "ab"]

    until(lambda: len(shop.started()) == 3)

    shop.release()
    assert [shop.wait(ticket).audit.verdict for ticket in tickets] == ["passed", "passed"]


def test_a_lane_that_breaks_a_test_fails_by_name(farm, shop, engine):
    ticket = shop.wait(shop.branch("lane", {"shop/prices.py": "def discount(a, b): return 0\n"}))

    assert ticket.audit.verdict == "failed"
    assert "test_discount" in row(ticket, "Suite")["measured"]


def test_the_train_tests_its_candidates_at_once_and_each_tree_once(farm, shop):
    def with_engine(work):
        engine = Engine()
        engine.start(lambda topics: None)
        try:
            work()
        finally:
            engine.stop()
            # As the end of a real server's process would.
            forecasts.clear()

    tickets = [shop.branch(name, {name: name}) for name in "abc"]
    with_engine(lambda: [shop.wait(ticket) for ticket in tickets])
    # The target moves, so that no tree of the train has been seen.
    shop.repo.commit({"moved": ""})
    until(lambda: not the_pool().claims)
    before = len(shop.started())
    shop.cue("hold")
    approve_together(PERSON, [ticket.audit for ticket in tickets])

    def land():
        until(lambda: len(shop.started()) == before + 2)
        shop.release()
        shop.wait(tickets[-1], "merged")

    with_engine(land)

    landed = [shop.repo.tip(f"main~{back}^{{tree}}") for back in range(3)]
    assert sorted(shop.started()[before:]) == sorted(landed)


def test_a_lane_that_is_red_only_behind_another_does_not_land(farm, shop, engine):
    shop.set(gate_commands="One: ! ls a b")
    _, second, third = tickets = [shop.branch(name, {name: name}) for name in "abc"]
    approve_together(PERSON, [shop.wait(ticket).audit for ticket in tickets])

    shop.wait(third, "merged")

    assert shop.repo.git("ls-tree", "--name-only", "main", "a", "b", "c").split() == ["a", "c"]
    assert shop.wait(second).audit.verdict == "failed"
