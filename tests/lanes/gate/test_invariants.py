"""Whatever happens, and wherever a crash falls, git and the ledger tell one story."""

import os
import random
from collections import Counter
from contextlib import suppress
from itertools import count

import pytest

from lanes.actions.steering import reject
from lanes.audit.verdict import Check, Verdict
from lanes.engine import merging
from lanes.gate.approvals import approve, withdraw
from lanes.models import Approval, Audit, Ticket
from ledger.actors import PERSON, Refusal
from tests.lanes.gate.support import crash_at, entries, fresh

SEEDS = range(int(os.environ.get("SENTINEL_SEEDS", 4)))


def test_a_crash_at_any_write_lands_the_lane_exactly_once(gate, monkeypatch):
    gate.set(squash=True)
    for number in count():
        ticket, before = gate.lane(f"lane{number}"), gate.repo.tip()
        gate.allow(ticket)
        with crash_at(monkeypatch, number) as writes:
            gate.step(merging)
        gate.look()
        gate.settle(merging)
        assert (fresh(ticket).merge_commit, gate.repo.tip("main^")) == (gate.repo.tip(), before)
        assert gate.repo.git("notes", "--ref=sentinel", "show").startswith(f"{ticket} ")
        if len(writes) <= number:
            break
    assert number > 8
    assert (len(entries("merge")), entries("outside")) == (number + 1, [])


class World:
    """People, agents and power cuts, acting at random."""

    def __init__(self, gate, seed, monkeypatch, while_testing):
        self.gate, self.repo, self.chance = gate, gate.repo, random.Random(seed)
        self.monkeypatch, self.while_testing = monkeypatch, while_testing
        self.numbers, self.shown = count(), []
        self.outside, self.pinned = {self.repo.tip()}, set()

    def change(self):
        number = next(self.numbers)
        name = self.chance.choice([f"file{number}"] * 5 + ["shared", f"0002_{number}", "bad"])
        return {name: f"{number}\n"}

    def some(self, *states):
        tickets = list(Ticket.objects.filter(state__in=states).order_by("id"))
        return self.chance.sample(tickets, min(len(tickets), 1))

    def new_lane(self, files=None):
        ticket = self.gate.lane(f"lane{next(self.numbers)}", files or self.change())
        self.shown.append(ticket.audit)

    def approve(self):
        """From any page that was ever opened."""
        for audit in self.chance.sample(self.shown, len(self.shown)):
            with suppress(Refusal):
                if self.chance.random() < 0.7:
                    approve(PERSON, audit)

    def reject(self):
        for ticket in self.some("at_gate", "merging"):
            reject(PERSON, ticket, "")

    def withdraw(self):
        for ticket in self.some("merging"):
            withdraw(PERSON, ticket)

    def push_to_lane(self):
        for ticket in self.some("at_gate", "merging"):
            self.repo.branch(ticket.branch, self.change())

    def commit_outside(self):
        self.outside.add(self.repo.commit({self.chance.choice(["shared", "mine"]): "outside\n"}))

    def audit(self):
        """It passes everything, so that only the train stands between a lane and the target."""
        self.gate.look()
        for ticket in Ticket.objects.filter(state="auditing"):
            base = self.repo.git("merge-base", "main", ticket.head)
            checks = [vars(Check("Scope", Verdict.PASSED, ""))]
            found = {"commit": ticket.head, "base": base, "verdict": "passed", "checks": checks}
            Audit.objects.filter(pk=ticket.audit_id).update(**found)
            fresh(ticket).move("at_gate")
            self.shown.append(ticket.audit)

    def train(self):
        if Ticket.objects.filter(state="merging").exists():
            self.gate.step(merging)

    def race(self):
        rivals = [self.reject, self.withdraw, self.push_to_lane, self.commit_outside]
        self.while_testing(self.chance.choice(rivals))
        self.train()

    def crash(self):
        with crash_at(self.monkeypatch, self.chance.randrange(12)):
            self.train()

    def act(self):
        weights = {self.new_lane: 5, self.approve: 5, self.train: 3, self.crash: 4, self.race: 2}
        weights |= {self.reject: 1, self.push_to_lane: 1, self.commit_outside: 1, self.audit: 2}
        with suppress(Refusal):
            self.chance.choices(list(weights), list(weights.values()))[0]()
        self.pinned |= set(Ticket.objects.values_list("head", flat=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_histories(gate, seed, monkeypatch, while_testing):
    squash, repo = seed % 2 == 1, gate.repo
    gate.set(squash=squash, batching=seed % 4 > 1)
    world = World(gate, seed, monkeypatch, while_testing)
    # Every history has a lane that is red, and two that are red only together.
    for name in ("0002_one", "0002_other", "bad"):
        world.new_lane({name: ""})
    for _ in range(30):
        world.act()
    world.approve()
    while Ticket.objects.filter(state="merging").exists():
        world.train()

    visited = [line.split() for line in repo.git("reflog", "--format=%H %T", "main").split("\n")]
    ours = {tree for commit, tree in visited if commit not in world.outside}
    assert ours and ours <= set(gate.tested("green"))
    history = set(repo.git("rev-list", "main").split())
    assert {commit for commit, _ in visited} | world.outside <= history

    used = Approval.objects.filter(outcome="used")
    trailers = repo.git("log", "--format=%(trailers:key=Sentinel-Commit,valueonly)", "main").split()
    assert Counter(trailers) == Counter(approval.audit.commit for approval in used)
    assert sorted(entry.data["approval"] for entry in entries("merge")) == [a.pk for a in used]
    merged = Ticket.objects.filter(state="merged")
    assert [ticket.pk for ticket in merged.order_by("id")] == sorted(a.ticket_id for a in used)
    assert {ticket.merge_commit for ticket in merged} <= history
    assert repo.git("status", "--porcelain") == ""

    repo.git("branch", "-D", *Ticket.objects.values_list("branch", flat=True))
    assert world.pinned <= set(repo.git("rev-list", "--all").split())
