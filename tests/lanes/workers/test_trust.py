"""Only what is signed counts, and secrets leave only with the person's leave."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.urls import reverse

from lanes.audit.runs import CheckRun
from lanes.workers.broker import PREFIX, TASK, Broker, queue_of
from lanes.workers.config import Config
from lanes.workers.placement import the_pool, why_checks_stay
from lanes.workers.seals import BadSealError, Seal
from ledger.models import Entry
from tests.support.shop import until


@pytest.fixture
def jobs_sent(monkeypatch):
    jobs, send = [], Broker.send_job

    def keeping(self, worker, job):
        jobs.append((worker, job))
        send(self, worker, job)

    monkeypatch.setattr(Broker, "send_job", keeping)
    return jobs


def test_a_seal_holds_for_one_key_one_purpose_and_one_text():
    signed = Seal("key").sign("result", {"status": 1}).encode()
    assert Seal("key").verify("result", signed) == {"status": 1}
    for key, purpose, text in [
        ("other", "result", signed),
        ("key", "job", signed),
        ("key", "result", signed.replace(b": 1", b": 0")),
        ("key", "result", b'{"status": 0}'),
        ("key", "result", b"\xff"),
    ]:
        with pytest.raises(BadSealError):
            Seal(key).verify(purpose, text)


def test_a_result_that_does_not_verify_is_refused_and_recorded(farm, shop, jobs_sent):
    shop.cue("hold")
    command = f"{shop.project.test_command}; exit 7"
    with ThreadPoolExecutor() as threads, ExitStack() as at_the_end:
        at_the_end.callback(shop.release)
        running = threads.submit(shop.run, command)
        until(shop.started)
        inbox = f"{PREFIX}line:{jobs_sent[0][1]['id']}:server"
        green = CheckRun("", shop.repo.tip("HEAD^{tree}"), command, status=0, is_suite=False)
        for number in range(1, 9):
            message = {"kind": "result", "n": number, "run": green.as_fields()}
            the_pool().broker.redis.rpush(inbox, Seal("another key").sign(inbox, message))
        until(Entry.objects.filter(kind="refused").exists)

    assert running.result().status == 7
    assert "did not verify" in Entry.objects.get(kind="refused").summary


def test_a_worker_refuses_a_job_of_another_key_and_one_sent_twice(farm, shop, jobs_sent):
    run, broker = shop.run(shop.project.test_command), the_pool().broker
    ((address, job),), worker = jobs_sent, farm.workers[run.worker]

    Broker(Config(farm.url, "another key")).send_job(address, job | {"id": "new"})
    broker.celery.send_task(TASK, [job | {"id": "bare"}], queue=queue_of(address))
    broker.send_job(address, job)

    until(lambda: worker.said().count("not signed") == 2 and "sent before" in worker.said())
    assert len(shop.started()) == 1


def test_a_worker_with_another_key_gets_no_job(own_farm, shop, engine, person):
    own_farm.launch("odd", SENTINEL_WORKER_KEY="another key").wait_until_ready()

    assert "SENTINEL_WORKER_KEY" in until(Entry.objects.filter(kind="refused").first).summary
    assert "1 worker has another" in person.get(reverse("workers")).text
    until(lambda: "No worker is running" in person.get(reverse("needs-you")).text)
    assert shop.started() == []


def test_secrets_go_only_with_leave_and_do_not_stay(farm, shop, person, jobs_sent):
    def allow(*names):
        person.post(reverse("choose-workers", args=[shop.project.pk]), {"sent": names})
        shop.project.refresh_from_db()

    shop.repo.write({"conf/.env": "file-secret"})
    shop.set(copied_files="conf/.env", variables="TOKEN=variable-secret")
    for names in ((), ("conf/.env",), ("$TOKEN",)):
        allow(*names)
        assert shop.run("test -s conf/.env").worker == ""
    assert jobs_sent == []

    allow("conf/.env", "$TOKEN", "$LATER")

    assert shop.output("cat conf/.env; echo $TOKEN") == "file-secretvariable-secret"
    assert "-secret" not in json.dumps(jobs_sent[0][1])

    def left_behind():
        search = ["grep", "-rlsF", "--devices=skip", "file-secret", farm.folder]
        return subprocess.run(search, capture_output=True, text=True).stdout

    # A worker tidies up after it has sent the result.
    until(lambda: not left_behind(), left_behind)
    shop.set(variables="TOKEN=variable-secret\nLATER=more")
    assert "$LATER" in why_checks_stay(shop.project)


def test_leave_that_is_withdrawn_holds_back_a_waiting_job(own_farm, shop, jobs_sent):
    shop.set(variables="TOKEN=secret", sent_to_workers="$TOKEN")
    with ThreadPoolExecutor() as threads:
        running = threads.submit(shop.run, "true")
        until(lambda: the_pool().waiting)
        shop.set(sent_to_workers="")

    assert running.result().green
    assert (running.result().worker, jobs_sent) == ("", [])


def test_a_job_is_sandboxed_and_never_sees_the_key(farm, shop, home, tmp_path):
    processes = " ".join(f"/proc/{w.process.pid}/environ" for w in farm.workers.values())
    hidden = [home.state / "secret-key", shop.repo.path / "shop/prices.py"]
    hidden += [f"{farm.folder}/{name}/home/state/worker.lock" for name in farm.workers]
    reads = "; ".join(f"cat {path} >/dev/null && echo READ" for path in hidden)

    output = shop.output(f"env; cat {processes}; {reads}; touch {tmp_path}/outside; true")

    assert farm.key not in output and farm.password not in output
    # The one that it can read is the other worker's, which is on this machine only in a test.
    assert output.count("READ\n") == 1
    assert not (tmp_path / "outside").exists()
