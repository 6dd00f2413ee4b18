import os
import select
import subprocess
import sys
import time
from collections import deque

import psutil
import pytest

from lanes.workspace import doorbell, launcher, processes, supervised
from lanes.workspace.steps import How, Step
from lanes.workspace.supervised import Order, Supervised
from tests.lanes.workspace.support import PATH, eventually

# Prints the id of each sleeper. The last has left its session, its parent and its variables.
SLEEPERS = """
sleep 999 & echo $!
setsid sleep 999 & echo $!
(env -i setsid /bin/sleep 999 & echo $!)
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs setsid and a subreaper")


@pytest.fixture
def job(home):
    job = Supervised(home.state / "runs" / "1")
    yield job
    job.stop()
    job.wait()


@pytest.fixture
def order(tmp_path):
    def order(*steps, time_limit=60, **options):
        steps = [Step.shell("agent", step) if isinstance(step, str) else step for step in steps]
        return Order(steps, tmp_path, PATH, None, time_limit, **options)

    return order


def printed_processes(job, count):
    eventually(lambda: job.output("agent").count("\n") == count)
    return [psutil.Process(int(pid)) for pid in job.output("agent").split()]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_steps_run_in_order_until_one_fails(job, order):
    steps = [Step("setup", ["cat"], stdin="é" * 100_000), "echo bad >&2; exit 3"]
    ended = job.run(order(*steps, Step.shell("later", "true")))
    assert (ended.how, ended.step, ended.status, ended.slept) == (How.EXITED, "agent", 3, 0)
    assert (job.output("setup"), job.output("agent")) == ("é" * 100_000, "bad\n")
    assert not job.started("later")


def test_a_missing_program_is_named(job, order):
    assert job.run(order(Step("agent", ["no-such-program"]))).status == 127
    assert "Could not start no-such-program" in job.output("agent")


def test_a_secret_is_in_no_environment_and_no_file(job, order):
    step = Step("agent", ["bash", "-c", "env; tr a-z A-Z <&$KEY"], secrets={"KEY": "hunter2"})
    assert job.run(order(step)).succeeded
    assert job.output("agent").endswith("HUNTER2")
    assert not any(b"hunter2" in f.read_bytes() for f in job.folder.iterdir() if f.is_file())


def test_endless_output_keeps_its_start_and_end(job, order):
    job.run(order("seq 200000", output_limit=1000))
    output = job.output("agent")
    assert output.startswith("1\n2\n") and output.endswith("\n200000\n")
    assert "Sentinel left out" in output and len(output) < 70_000


@linux_only
def test_stop_ends_every_descendant_and_nothing_else(job, order, home):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        job.start(order(f"{SLEEPERS} wait"), home.doorbell, "")
        sleepers = printed_processes(job, 3)
        assert job.is_alive()
        Supervised(job.folder).stop()
        assert job.wait().how == How.STOPPED
        assert all(map(is_gone, sleepers))
        assert not job.is_alive()
        assert bystander.poll() is None


def test_a_stopped_shell_does_not_go_on_to_its_next_command(job, order, home):
    job.start(order("sh -c 'echo $$; exec sleep 999'; echo onward"), home.doorbell, "")
    [sleeper] = printed_processes(job, 1)
    job.stop()
    job.wait()
    assert job.output("agent") == f"{sleeper.pid}\n"


@linux_only
def test_servers_left_behind_end_with_the_run(job, order):
    assert job.run(order(SLEEPERS)).succeeded
    assert not any(psutil.pid_exists(int(pid)) for pid in job.output("agent").split())


def test_one_that_ignores_the_request_is_killed(job, order, home):
    job.start(order("trap '' TERM; echo $$; exec sleep 999"), home.doorbell, "")
    [stubborn] = printed_processes(job, 1)
    job.stop()
    job.wait()
    assert is_gone(stubborn)


@linux_only
def test_a_killed_supervisor_is_a_lost_run_that_leaves_no_process(job, order, home):
    job.start(order(f"echo $PPID; {SLEEPERS} wait"), home.doorbell, "")
    supervisor, *sleepers = printed_processes(job, 4)
    supervisor.kill()
    eventually(lambda: not job.is_alive())
    assert not any(map(is_gone, sleepers))
    assert job.wait().how == How.LOST
    assert all(map(is_gone, sleepers))
    assert processes.find(job.marker, None) == set()


@pytest.mark.parametrize(
    ("call", "survives"), [("run(order)", False), ("start(order, here, '')", True)]
)
def test_only_a_started_run_outlives_its_caller(job, call, survives):
    code = (
        "from lanes.workspace.supervised import *; from lanes.workspace.steps import Step;"
        f"from pathlib import Path; here = Path({str(job.folder)!r});"
        "order = Order([Step.shell('agent', 'echo $$; exec /bin/sleep 999')], here, {}, None, 60);"
        f"Supervised(here).{call}; input()"
    )
    argv = [sys.executable, "-c", code]
    with subprocess.Popen(argv, cwd=supervised.PACKAGES, stdin=subprocess.PIPE) as caller:
        [agent] = printed_processes(job, 1)
        caller.kill()
    if survives:
        time.sleep(0.1)
        assert job.is_alive() and not is_gone(agent)
    else:
        assert job.wait().how == How.STOPPED and is_gone(agent)


def test_the_time_limit_covers_all_steps_however_chatty(job, order):
    assert job.run(order("while sleep 0.02; do echo; done", time_limit=0.2)).how == How.TIMED_OUT


def test_only_silence_in_the_last_step_is_a_stall(job, order):
    chatter = "for n in $(seq 17); do sleep 0.1; echo $n; done; exec sleep 99"
    ended = job.run(order(Step.shell("setup", "sleep 1.6"), chatter, silence_limit=1.5))
    assert (ended.how, ended.step) == (How.STALLED, "agent")
    assert job.output("agent").endswith("17\n")


def test_a_sleep_is_recorded_and_counts_against_no_limit(job, order, monkeypatch):
    # To a process, a suspension is the wall clock jumping while the monotonic one does not.
    jump = (
        "import os, time; wall = time.time;"
        "time.time = lambda: wall() + 3600 * os.path.exists('agent.log');"
    )
    monkeypatch.setattr(launcher, "BOOT", jump + launcher.BOOT)
    monkeypatch.setattr(launcher, "spares", deque())
    ended = job.run(order("sleep 0.1", silence_limit=30))
    assert ended.succeeded
    assert ended.slept == pytest.approx(3600, abs=1)


def test_rings_are_thinned_but_nothing_goes_unannounced(job, order, home, tmp_path):
    pipe = doorbell.open_pipe(home.doorbell)
    os.mkfifo(tmp_path / "go")
    rings = []

    def ring_until(condition):
        while True:
            assert select.select([pipe], [], [], 20)[0]
            rings.extend(os.read(pipe, 1 << 16).split())
            if condition():
                return

    began = time.monotonic()
    chatter = "read a < go; for n in $(seq 100); do /bin/echo $n; done; echo last; read a < go"
    job.start(order(Step.shell("setup", "true"), f"{chatter}; true"), home.doorbell, "run-1")
    ring_until(lambda: job.started("agent"))
    (tmp_path / "go").write_text("\n")
    ring_until(lambda: job.output("agent").endswith("last\n"))
    (tmp_path / "go").write_text("\n")
    ring_until(lambda: not job.is_alive())
    os.close(pipe)
    assert set(rings) == {b"run-1"}
    assert len(rings) <= (time.monotonic() - began) / 0.03 + 2


def test_a_run_that_never_started_is_not_alive(job):
    assert not job.is_alive()
    assert job.wait().how == How.LOST


def test_a_warm_interpreter_serves_one_run_and_a_dead_one_none(job, order, monkeypatch):
    monkeypatch.setattr(launcher, "spares", deque())
    for is_killed in (False, True):
        launcher.warm_up()
        launcher.warm_up()
        [spare] = launcher.spares
        if is_killed:
            spare.process.kill()
            spare.process.wait()
        assert job.run(order("true")).succeeded
        assert not launcher.spares
        assert spare.process.returncode == (-9 if is_killed else 0)


def test_an_interpreter_that_gets_no_order_ends_with_its_caller():
    spare = launcher.Interpreter()
    spare.close()
    assert spare.process.returncode == 0


def test_a_supervisor_that_cannot_start_says_why(job, order, monkeypatch):
    monkeypatch.setattr(launcher, "spares", deque())
    monkeypatch.setattr(launcher, "BOOT", "import no_such_module")
    launcher.warm_up()
    launcher.spares[0].process.wait()
    assert job.run(order("true")).how == How.LOST
    assert "no_such_module" in job.output("supervisor")


def test_a_step_holds_none_of_the_supervisors_descriptors(job, order):
    code = "import os; print([n for n in range(3, 64) if os.path.exists(f'/dev/fd/{n}')])"
    job.run(order(Step("agent", [sys.executable, "-ISc", code])))
    assert job.output("agent") == "[]\n"
