"""Caps on money for agents that tell only tokens, and a login that expires."""

import json
import os
import time

import pytest
from django.urls import reverse

from lanes.actions.fleet import change_fleet, spent_today
from ledger.actors import PERSON

START = {"type": "system", "subtype": "init", "session_id": "s", "model": "claude-sonnet-4-5"}
# Eighty cents' worth.
USAGE = {"input_tokens": 100_000, "output_tokens": 33_333}
REPLY = {"type": "assistant", "message": {"id": "m", "content": [], "usage": USAGE}}
REFUSED = {"type": "assistant", "error": "authentication_failed", "message": {"content": "401"}}
FOR_EVER = "while :; do sleep 1; done"


def printing(*records):
    return "".join(f"echo '{json.dumps(record)}'\n" for record in records)


class StandIn:
    """A script in the place of Claude Code, and a login for it."""

    def __init__(self, folder):
        self.folder = folder

    def does(self, script):
        (self.folder / "claude").write_text(f"#!/bin/sh\n{script}")
        (self.folder / "claude").chmod(0o755)

    def login_lasts(self, seconds):
        token = {"accessToken": "dummy", "expiresAt": (time.time() + seconds) * 1000}
        (self.folder / "new").write_text(json.dumps({"claudeAiOauth": token}))
        (self.folder / "new").replace(self.folder / "settings/.credentials.json")


@pytest.fixture
def claude(shop, tmp_path, monkeypatch, request):
    (folder := tmp_path / "stand-in").mkdir()
    (folder / "settings").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / "settings"))
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN", raising=False)
    monkeypatch.setattr("lanes.engine.holds.LOOK_AGAIN_SECONDS", 0.1)
    stand_in = StandIn(folder)
    stand_in.does(printing(START, REPLY) + FOR_EVER)
    stand_in.login_lasts(3600)
    shop.set(coder_agent="claude")
    request.getfixturevalue("engine")
    return stand_in


def test_the_cap_binds_an_estimate_and_the_page_calls_it_one(shop, claude, person):
    shop.set(max_dollars=0.75)
    ticket = shop.wait(shop.start(""), "halted")
    assert ticket.remark == "Going by its tokens, it spent more than the $0.75 that a run may."
    assert "about $0.80" in person.get(ticket.get_absolute_url()).text


def test_the_daily_budget_binds_an_estimate(shop, claude):
    change_fleet(PERSON, {"daily_dollars": 0.5})
    ticket = shop.start("")
    shop.wait_for(ticket, lambda: ticket.remark == "Today's budget of $0.5 is spent.")
    assert ticket.runs.get().ending == "interrupted"
    assert spent_today() == pytest.approx(0.8, abs=0.001)


def test_the_page_says_when_only_time_binds(shop, engine, person):
    ticket = shop.wait_for_output(shop.start("echo Working; await never"), "Working")
    assert "Only the time cap does: 120 minutes" in person.get(ticket.get_absolute_url()).text


def test_an_expired_login_needs_the_person_and_work_goes_on_once_it_is_renewed(
    shop, claude, person
):
    def needs_you():
        return person.get(reverse("needs-you")).text

    expiring = 'until [ -e "$CUES/expired" ]; do sleep 0.05; done\n'
    claude.does(printing(START, REPLY) + expiring + printing(REFUSED) + "exit 1")
    running = shop.wait_for_output(shop.start(""), "assistant")
    claude.login_lasts(0)
    shop.cue("expired")
    tickets = [running, shop.start("")]
    for ticket in tickets:
        shop.wait_for(ticket, lambda ticket=ticket: "login has expired" in ticket.remark)
    assert "2 jobs cannot start" in needs_you()
    assert "Send a message in <code>claude</code> to renew it" in needs_you()

    claude.does(printing(START) + FOR_EVER)
    claude.login_lasts(3600)
    for ticket in tickets:
        shop.wait(ticket, "working")
    assert running.last_run().resumes
    assert "cannot start" not in needs_you()
