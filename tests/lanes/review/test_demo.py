"""The demo's reviewer is scripted, but what becomes of its findings is not."""

from lanes.models import Finding, Ticket
from lanes.review import findings
from ledger.actors import PERSON
from sentinel_web.demo import stage
from tests.lanes.review.support import labels, objection


def test_the_demo_shows_a_confirmed_and_a_refuted_finding(shop, engine, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "SCRIPTS", [script for script in stage.SCRIPTS if script.findings])
    stage.set_the_stage(tmp_path / "demo")
    ticket = Ticket.objects.get()
    assert "disputes" in objection(shop, ticket)
    assert labels(ticket) == ["confirmed, disputed", "refuted"]
    findings.rule_on(PERSON, Finding.objects.first(), Finding.Ruling.UPHELD)
    findings.send_back(PERSON, ticket)
    assert objection(shop, ticket) == ""
    assert labels(ticket) == ["fixed", "refuted"]
