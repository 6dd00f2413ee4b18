"""Eight lanes with a sleeping 10 s suite, from their audits to the last merge, on workers.

python -m bench workers
"""

import time

from bench.app import app
from tests.support.repos import QUICK_TEST

LANES, SUITE_SECONDS, MANY = 8, 10, 4
PATIENCE = 900


def seconds_to_land(shop, prefix: str) -> float:
    """Each lane is approved as soon as it reaches the gate."""
    from lanes.gate.approvals import approve
    from lanes.models import Ticket
    from ledger.actors import PERSON

    names = [f"{prefix}-{number}" for number in range(LANES)]
    for name in names:
        shop.repo.branch(name, {f"{name}.txt": name})
    started = time.perf_counter()
    tickets = [take(shop, name).pk for name in names]
    while waiting := Ticket.objects.filter(pk__in=tickets).exclude(state="merged"):
        assert time.perf_counter() - started < PATIENCE, [shop.story(each) for each in waiting]
        for ticket in waiting.filter(state="at_gate").order_by("changed_at"):
            approve(PERSON, ticket.audit)
        time.sleep(0.1)
    return time.perf_counter() - started


def take(shop, name: str):
    from lanes.actions.tickets import take_branch
    from lanes.models import Ticket
    from ledger.actors import PERSON

    return take_branch(PERSON, Ticket(project=shop.project, task=name), name, None)


def measure() -> list[dict]:
    with app() as (shop, server):
        from tests.support.shop import until
        from tests.support.workers import Farm

        with Farm(shop.repo.path.parent) as farm:
            server.variables |= farm.variables
            shop.set(variables="", test_command=f"sleep {SUITE_SECONDS}; {QUICK_TEST}")
            farm.start("first")
            server.start()
            until(lambda: shop.project.refresh_from_db() or shop.project.baseline)
            one = seconds_to_land(shop, "one")
            farm.start(*(f"further-{number}" for number in range(1, MANY)))
            many = seconds_to_land(shop, "many")
    return [{"name": f"{MANY} workers against 1", "ours": many, "peer": one}]
