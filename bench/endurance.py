"""Many lanes at once, with the server, supervisors and agents killed at random. Linux only.

unshare -rm python -m bench.endurance [--tickets N] [--kills N]

It mounts a small disk of its own, to fill once. It acts as the person: it approves what passed,
runs again what is unknown, and resumes what has halted.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from bench.app import app

LANES, MOST_SECONDS, MOST_GROWTH = 32, 3600, 1.25
WORK = """
find "$(git rev-parse --git-common-dir)" -name '*.lock' -delete
sleep 3; echo {0} >part-{0}.txt; report
"""


def act_as_the_person() -> None:
    from lanes.actions.audits import audit_again
    from lanes.actions.steering import send_message
    from lanes.gate.approvals import approve
    from lanes.gate.readiness import is_mergeable
    from lanes.models import Ticket
    from ledger.actors import PERSON, Refusal

    for ticket in Ticket.objects.filter(state__in=("at_gate", "halted")):
        with suppress(Refusal):
            if is_mergeable(ticket):
                approve(PERSON, ticket.audit)
            elif ticket.state == "halted" or ticket.ending != "complete":
                send_message(PERSON, ticket, "Go on.")
            elif ticket.audit.fresh or ticket.audit.verdict == "failed":
                send_message(PERSON, ticket, "Report again.")
            else:
                audit_again(PERSON, ticket)


def working_in(folder: Path) -> list[psutil.Process]:
    """The folder is this script's own, so these are all its own descendants."""
    return [
        p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(folder))
    ]


def kill_something(server, choices: random.Random) -> str:
    kind = choices.choices(["server", "supervisor", "agent"], [1, 2, 2])[0]
    if kind == "server":
        server.kill()
        server.start()
        return kind
    home = server.home
    if victims := working_in(home.state if kind == "supervisor" else home.lanes):
        with suppress(psutil.NoSuchProcess):
            choices.choice(victims).kill()
            return kind
    return ""


def fill_the_disk(disk: Path) -> None:
    with suppress(OSError), (disk / "ballast").open("wb") as ballast:
        while True:
            ballast.write(bytes(1 << 20))
    time.sleep(10)
    (disk / "ballast").unlink()


def endure(shop, server, disk: Path, tickets: int, kills: int) -> None:
    from lanes.models import Lane, Ticket

    shop.set(lane_slots=LANES, gate_limit=LANES, test_command="true", batching=True)
    for number in range(tickets):
        shop.start(WORK.format(number), touch=f"part-{number}.txt")
    server.start()
    choices, killed, samples = random.Random(9), Counter(), []
    started, was_filled = time.monotonic(), False
    while (
        merged := Ticket.objects.filter(state="merged").count()
    ) < tickets or Lane.objects.exists():
        assert time.monotonic() - started < MOST_SECONDS, f"Only {merged} were merged."
        act_as_the_person()
        behind = round(kills * min(1, (merged + 10) / (0.7 * tickets))) - killed.total()
        killed.update(
            filter(None, (kill_something(server, choices) for _ in range(min(behind, 3))))
        )
        if merged > tickets / 2 and not was_filled:
            fill_the_disk(disk)
            was_filled = True
        process = psutil.Process(server.process.pid)
        samples.append((process.memory_info().rss // 10**6, process.num_fds()))
        time.sleep(0.5)
    print(f"{tickets} merged in {time.monotonic() - started:.0f} s. Killed: {dict(killed)}.")
    third = len(samples) // 3
    for name, values in zip(("MB", "open files"), zip(*samples, strict=True), strict=True):
        early, late = max(values[:third]), max(values[-third:])
        print(f"Peak {name}: {early} in the first third, {late} in the last.")
        assert late <= early * MOST_GROWTH
    assert killed.total() >= kills, "Too few were killed. Run more tickets."


def check(shop, server, tickets: int) -> None:
    from lanes.models import FileLock, Run, Ticket

    verified = server.run("ledger", "verify")
    assert verified.returncode == 0, verified.stdout
    for ticket in Ticket.objects.all():
        (approval,) = ticket.approvals.filter(outcome="used")
        assert approval.audit.holds and len(shop.entries(ticket, "merge")) == 1
        assert "Suite" in shop.repo.git("notes", "--ref=sentinel", "show", ticket.merge_commit)
    merges = set(shop.repo.git("rev-list", "--first-parent", "--merges", "main").split())
    assert merges == set(Ticket.objects.values_list("merge_commit", flat=True))
    assert all((shop.repo.path / f"part-{n}.txt").read_text() == f"{n}\n" for n in range(tickets))
    assert shop.repo.git("status", "--porcelain") == ""
    assert not FileLock.objects.exists() and not Run.objects.filter(ended_at=None).exists()
    home = server.home
    left = [*home.lanes.iterdir(), *home.checks.iterdir(), *home.briefings.iterdir()]
    assert not [*left, *shop.repo.path.glob(".git/**/*.lock"), *working_in(home.root)], left
    print("The ledger verifies, each merge has its evidence and approval, and nothing is left.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=300)
    parser.add_argument("--kills", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as mount:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", mount], check=True)
        try:
            with app(under=Path(mount)) as (shop, server):
                try:
                    endure(shop, server, Path(mount), arguments.tickets, arguments.kills)
                    check(shop, server, arguments.tickets)
                except BaseException:
                    print(server.run("status").stdout, server.log.read_text()[-6000:])
                    raise
        finally:
            subprocess.run(["umount", "--lazy", mount], check=True)
