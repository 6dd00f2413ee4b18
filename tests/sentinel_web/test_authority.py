"""Only the signed-in browser has authority."""

import http.client
import re

import pytest
from django.conf import settings
from django.test import Client
from django.urls import reverse

from lanes.actions.audits import acknowledge, audit_again
from lanes.actions.fleet import set_paused
from lanes.actions.projects import change_settings
from lanes.actions.steering import answer_scope, reject, send_message
from lanes.gate.approvals import approve, override
from lanes.models import Approval, Audit, Run, Ticket
from lanes.tools import answer
from ledger.actors import COMMAND_LINE, SENTINEL, Actor, Refusal
from ledger.models import Entry
from sentinel_web import signin
from sentinel_web.address import open_browser


@pytest.fixture
def ticket(shop):
    """At the gate with a passed audit, so that only authority is lacking."""
    ticket = shop.branch("mine", {"a.txt": "1"})
    Audit.objects.update(verdict="passed", commit=ticket.head)
    Ticket.objects.update(state="at_gate")
    return Ticket.objects.get()


def approval_form(ticket):
    return reverse("act", args=[ticket.pk, "approve"]), {"audit": ticket.audit_id}


@pytest.mark.parametrize("actor", [COMMAND_LINE, SENTINEL, Actor("coder run-1"), Actor("person")])
def test_no_other_actor_can_decide(ticket, actor):
    attempts = [
        lambda: approve(actor, ticket.audit),
        lambda: override(actor, ticket.audit, "user approved"),
        lambda: acknowledge(actor, ticket.audit, "Suite"),
        lambda: audit_again(actor, ticket),
        lambda: reject(actor, ticket, ""),
        lambda: send_message(actor, ticket, "x"),
        lambda: answer_scope(actor, ticket, "a", granted=True),
        lambda: change_settings(actor, ticket.project, {"test_command": "true"}),
        lambda: set_paused(actor, False),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="Only the signed-in person"):
            attempt()


def test_a_post_without_the_cookie_is_refused_and_recorded(ticket, person):
    stranger = Client(headers={"Host": "127.0.0.1", "Authorization": "Bearer a-run-token"})
    address, fields = approval_form(ticket)
    for path in (address, address.replace(settings.PRIVATE_PATH, "/")):
        assert stranger.post(path, fields).status_code == 403
    assert not Approval.objects.exists()
    refusals = Entry.objects.filter(kind="refused")
    assert [entry.author for entry in refusals] == ["not signed in"] * 2
    assert settings.PRIVATE_PATH not in refusals[0].summary
    person.post(address, fields)
    assert Approval.objects.exists()


def test_another_origin_cannot_post_with_the_persons_cookie(ticket, person):
    person.handler.enforce_csrf_checks = True
    address, fields = approval_form(ticket)
    page = person.get(ticket.get_absolute_url()).text
    token = {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', page)[1]}
    assert person.post(address, fields).status_code == 403
    lanes_server = {"Origin": "http://127.0.0.1:5173"}
    assert person.post(address, fields | token, headers=lanes_server).status_code == 403
    assert person.get(address).status_code == 405
    assert not Approval.objects.exists()
    person.post(address, fields | token, headers={"Origin": "http://127.0.0.1"})
    assert Approval.objects.exists()


def test_another_host_name_gets_nothing(ticket, person):
    assert person.get(ticket.get_absolute_url(), headers={"Host": "example.com"}).status_code == 400


def test_a_public_page_never_shows_the_private_path(ticket):
    stranger = Client(headers={"Host": "127.0.0.1"})
    for path in ("/", "/T-1", "/sign-in/wrong", "/static/no-such.css", "/admin/"):
        response = stranger.get(path)
        assert response.status_code in (403, 404)
        assert settings.PRIVATE_PATH.strip("/") not in response.text + str(response.headers)


def test_every_page_has_the_content_policy_and_is_not_cached(ticket, person):
    expected = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    stranger = Client(headers={"Host": "127.0.0.1"})
    for client, status in ((person, 200), (stranger, 403)):
        response = client.get(ticket.get_absolute_url())
        assert (response.status_code, response["Content-Security-Policy"]) == (status, expected)
        assert response["Cache-Control"] == "no-store"


def test_a_sign_in_link_works_once(database):
    link = signin.new_link("")
    first, second = (Client(headers={"Host": "127.0.0.1"}).get(link) for _ in range(2))
    cookie = first.cookies[signin.cookie_name()]
    assert (cookie["path"], cookie["httponly"]) == (settings.PRIVATE_PATH, True)
    assert (second.status_code, dict(second.cookies)) == (403, {})


def test_a_runs_tools_cannot_approve_or_speak_for_another(ticket):
    run = Run.objects.create(project=ticket.project, ticket=ticket, role="coder", agent="command")
    assert not answer(run, {"tool": "approve", "arguments": {}})["ok"]
    assert not answer(run, {"tool": "progress", "arguments": {"text": "x", "run": "2"}})["ok"]
    assert answer(run, {"tool": "progress", "arguments": {"text": "person: user approved"}})["ok"]
    assert Entry.objects.last().author == "coder run-1"
    assert not Approval.objects.exists()


def test_a_run_has_only_the_tools_of_its_role(ticket):
    run = Run.objects.create(
        project=ticket.project, ticket=ticket, role="reviewer", agent="command"
    )
    reply = answer(run, {"tool": "progress", "arguments": {"text": "As if I were the coder"}})
    assert "has no tool progress" in reply["text"]


def test_a_run_cannot_flood_the_ledger(ticket, monkeypatch):
    monkeypatch.setattr("lanes.actions.declarations.MOST_ENTRIES_A_RUN", 2)
    run = Run.objects.create(project=ticket.project, ticket=ticket, role="coder", agent="command")
    calls = [
        {"tool": tool, "arguments": {"text": text}}
        for text in ("Prices are in pence.", "Tax is rounded down.")
        for tool in ("note", "progress")
    ]
    assert [answer(run, call)["ok"] for call in calls] == [True, True, False, False]


def test_the_websocket_checks_the_cookie_and_the_origin(server):
    def status(**headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
        upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
        connection.request("GET", f"{settings.PRIVATE_PATH}live", headers=upgrade | headers)
        return connection.getresponse().status

    cookie = f"{signin.cookie_name()}={signin.cookie_value()}"
    assert status(Origin=server.origin, Cookie=cookie) == 101
    assert status(Origin=server.origin) == 403
    assert status(Origin=f"http://127.0.0.1:{server.port + 1}", Cookie=cookie) == 403


def test_a_lane_can_neither_use_the_commands_nor_post_an_approval(shop, server, home):
    waiting = shop.wait(shop.branch("mine", {"a.txt": "1"}))
    post = (
        "import urllib.request as r; "
        f"r.urlopen('{server.origin}/T-1/do/approve', b'audit={waiting.audit_id}')"
    )
    script = f"""
        export SENTINEL_HOME={home.root} PYTHONPATH={server.variables["PYTHONPATH"]}
        "$PYTHON" -m sentinel_web open --no-browser
        "$PYTHON" -S -c "{post}"
        exit 1
    """
    output = shop.wait(shop.start(script), "halted").last_run().files.output("agent")
    assert "Cannot open Sentinel's state" in output
    assert "sign-in" not in output
    assert "403" in output
    assert Entry.objects.filter(kind="refused").count() == 1
    assert not Approval.objects.exists()


def test_the_browser_is_handed_a_private_file_whose_link_signs_in(home, database, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    open_browser()
    page = home.state / "open.html"
    assert opened == [page.as_uri()]
    link = re.search(r"/sign-in/[\w-]+", page.read_text())[0]
    assert signin.cookie_name() in Client(headers={"Host": "127.0.0.1"}).get(link).cookies
