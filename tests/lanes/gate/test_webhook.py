import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from django.conf import settings
from django.urls import reverse

from lanes.actions.fleet import change_fleet
from lanes.engine import webhook
from lanes.gate.approvals import withdraw
from lanes.gate.grants import give_grant
from lanes.gate.releases import propose
from lanes.models import Delivery, Grant
from ledger.actors import PERSON


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(gate, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.heard, server.status = [], 204
        Thread(target=server.serve_forever, args=(0.01,)).start()
        change_fleet(PERSON, {"webhook": f"http://127.0.0.1:{server.server_port}/hook-secret"})
        yield server
        server.shutdown()


def test_each_wait_is_told_once(gate, receiver):
    ticket = gate.lane("a", task="Tell <!channel>")
    gate.settle(webhook)
    (told,) = receiver.heard
    assert (told["id"], told["title"], told["verdict"]) == ("T-1", ticket.task, "passed")
    assert told["text"] == f"shop: T-1 Tell &lt;!channel&gt; (At the gate) {told['url']}"
    assert settings.PRIVATE_PATH not in told["url"]

    gate.allow(ticket)
    withdraw(PERSON, ticket)
    propose(PERSON, gate.define("Push", "push", "true"), commit=gate.repo.tip())
    gate.settle(webhook)
    assert [told["kind"] for told in receiver.heard] == ["ticket", "ticket", "action"]
    assert Delivery.objects.count() == 2


def test_what_a_grant_covers_is_not_told(gate, receiver):
    give_grant(PERSON, Grant(project=gate.project, words="Go", paths="a", max_files=1, max_lines=1))
    gate.lane("a"), gate.lane("b")
    gate.settle(webhook)
    assert [told["id"] for told in receiver.heard] == ["T-2"]


@pytest.mark.parametrize("status", [302, 500])
def test_a_failure_is_tried_a_few_times_and_then_shown(gate, receiver, person, status):
    receiver.status = status
    gate.lane("a")
    for _ in range(6):
        gate.step(webhook)
    assert len(receiver.heard) == 4
    page = person.get(reverse("needs-you")).text
    assert f"It answered {status}." in page and "hook-secret" not in page
