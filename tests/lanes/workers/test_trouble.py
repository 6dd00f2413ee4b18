"""Whatever happens to a worker or the broker, a job ends with a real result or as unknown."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import psutil

from lanes.audit.execution import CANCELLED
from lanes.workers import flights, line, remote
from lanes.workers.broker import Card, Roster
from lanes.workers.placement import the_pool
from lanes.workers.pool import Claim
from ledger.models import Entry
from tests.support.shop import until


def ask(shop, cancel=None):
    return shop.project.checker(cancel).run(shop.repo.tip(), shop.project.test_command)


def test_equal_jobs_run_once_and_outlive_the_first_asker(farm, shop, monkeypatch):
    monkeypatch.setattr(flights, "GRACE_SECONDS", 0)
    shop.cue("hold")
    cancel = Event()
    with ThreadPoolExecutor() as threads:
        first = threads.submit(ask, shop, cancel)
        until(shop.started)
        others = [threads.submit(ask, shop) for _ in range(2)]
        (flight,) = the_pool().flights.under_way.values()
        until(lambda: flight.askers == 3)
        cancel.set()
        until(lambda: flight.askers == 2)
        shop.release()

    assert first.result().problem == CANCELLED
    assert others[0].result().green
    assert others[0].result().id == others[1].result().id == ask(shop).id
    assert len(shop.started()) == 1


def test_a_job_that_nobody_wants_is_stopped_on_its_worker(farm, shop, monkeypatch):
    monkeypatch.setattr(flights, "GRACE_SECONDS", 0)
    shop.cue("hold")
    cancel = Event()
    with ThreadPoolExecutor() as threads:
        threads.submit(ask, shop, cancel)
        until(lambda: shop.started() and any(w.jobs for w in the_pool().roster().workers))
        cancel.set()

    until(lambda: not any(worker.jobs for worker in the_pool().roster().workers))
    assert not Entry.objects.filter(kind="worker_lost").exists()


def test_a_result_is_not_reused_once_its_toolchain_is_gone(farm, shop, monkeypatch):
    first, pool = ask(shop), the_pool()
    upgraded = Roster(tuple(replace(w, toolchain="new") for w in pool.roster().workers))
    monkeypatch.setattr(pool, "roster", lambda: upgraded)

    assert ask(shop).id != first.id
    assert len(shop.started()) == 2


def test_a_run_whose_supervisor_is_killed_is_run_again(farm, shop):
    shop.cue("hold")
    with ThreadPoolExecutor() as threads:
        running = threads.submit(ask, shop)
        until(shop.started)
        (log,) = farm.folder.glob("*/home/state/results/*/test.log")
        processes = psutil.process_iter(["cwd"])
        (supervisor,) = (p for p in processes if p.info["cwd"] == str(log.parent))
        supervisor.kill()
        until(lambda: len(shop.started()) == 2 or running.done())
        shop.release()

    assert running.result().green
    assert Entry.objects.filter(kind="worker_lost").count() == 1


def test_the_time_limit_holds_on_a_worker(farm, shop):
    run = replace(shop.project.checker(), time_limit=0.2).run(shop.repo.tip(), "sleep 60")

    assert run.worker and "time limit" in run.problem


def test_a_job_that_no_worker_finishes_is_unknown(own_farm, shop, monkeypatch):
    monkeypatch.setattr(line, "SILENCE_SECONDS", 0.1)
    mute = Roster((Card("0", "mute", "Linux", "", slots=1, cores=1),))
    monkeypatch.setattr(the_pool(), "roster", lambda: mute)

    run = ask(shop)

    assert not run.green and "No worker finished it: mute fell silent" in run.problem
    assert Entry.objects.filter(kind="worker_lost").count() == remote.MOST_ATTEMPTS


def test_a_job_outlasts_a_restart_of_the_broker_and_then_of_its_worker(own_farm, shop):
    (worker,) = own_farm.start("ash")
    shop.cue("hold")
    cancel = Event()
    with ThreadPoolExecutor() as threads:
        try:
            running = threads.submit(ask, shop, cancel)
            until(shop.started)
            own_farm.stop_redis()
            trouble = until(lambda: the_pool().roster().trouble)
            own_farm.start_redis()
            until(lambda: len(shop.started()) == 2, worker.said)

            worker.process.terminate()
            assert worker.process.wait(30) == 0
            assert the_pool().broker.roster() == Roster()
            shop.release()
            own_farm.start("ash")
            assert running.result(60).green
        finally:
            cancel.set()

    assert str(own_farm.port) in trouble and own_farm.password not in trouble


def test_a_worker_takes_no_more_than_its_slots_or_the_project_allows(own_farm):
    pool = the_pool()
    workers = (Card("1", "big", "", "", slots=3, cores=1), Card("2", "small", "", "", 1, 1))
    pool.claims = [Claim(project, 1) for project in "aaabcd"]

    with pool.changed:
        pool.seat_all(workers)

    seats = [claim.worker and claim.worker.name for claim in pool.claims]
    assert seats == ["big", "small", None, "big", "big", None]
