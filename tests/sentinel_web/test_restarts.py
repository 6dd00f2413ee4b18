"""A day's queue, with the server killed on the way."""

import random
from itertools import combinations

import psutil

from lanes.gate.approvals import approve
from lanes.models import Lane, Run, Ticket
from ledger.actors import PERSON
from tests.support.shop import until


def test_killing_the_server_does_not_disturb_a_running_agent(shop, server):
    script = "echo ready; await go; sentinel lane progress alone; echo 1 >>a.txt; report"
    ticket = shop.wait_for_output(shop.start(script), "ready")
    server.kill()
    shop.cue("go")
    ticket.last_run().files.wait()
    assert shop.entries(ticket, "progress")[0].body == "alone"
    server.start()
    assert shop.wait(ticket).audit.verdict == "passed"
    assert ticket.runs.count() == 1


def test_twenty_tickets_land_in_a_valid_order_with_the_server_killed_twice(shop, server, home):
    shop.set(test_command="true", lane_slots=6)
    choices, tickets = random.Random(4), []
    for number in range(1, 21):
        file = f"part-{choices.randrange(8)}.txt"
        after = ", ".join(
            map(str, choices.sample(tickets, min(len(tickets), choices.randrange(3))))
        )
        tickets.append(
            shop.start(f"echo {number} >>{file}; report", touch=f"{file}, tests/", after=after)
        )

    for goal in (5, 12, 20):
        while (merged := Ticket.objects.filter(state="merged").count()) < goal:
            until(lambda: approve_all() or Ticket.objects.filter(state="merged").count() > merged)
        if goal < 20:
            server.kill()
            server.start()
    until(lambda: not Lane.objects.exists())

    lines = [n for file in shop.repo.path.glob("part-*") for n in file.read_text().split()]
    assert sorted(map(int, lines)) == list(range(1, 21))
    assert list(Run.objects.values_list("ending", flat=True)) == ["complete"] * 20
    began, landed = (
        {t: shop.entries(t, kind)[0].pk for t in tickets} for kind in ("launch", "merge")
    )
    for first, second in combinations(tickets, 2):
        if first in second.blockers.all():
            assert landed[first] < began[second]
        if first.touch == second.touch:
            assert landed[first] < began[second] or landed[second] < began[first]
    assert server.run("ledger", "verify").returncode == 0
    assert list(home.lanes.iterdir()) == []
    inside = [p for p in psutil.process_iter(["cwd"]) if str(home.root) in (p.info["cwd"] or "")]
    assert inside == []


def approve_all():
    return [approve(PERSON, ticket.audit) for ticket in Ticket.objects.filter(state="at_gate")]
