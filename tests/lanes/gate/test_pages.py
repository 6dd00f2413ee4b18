import re

import pytest
from django.test import Client
from django.urls import reverse

from lanes.gate import incidents
from lanes.gate.approvals import approve
from lanes.gate.releases import propose
from lanes.models import Action, Approval, Grant, Project, Release, Ticket
from ledger.actors import PERSON
from sentinel_web.summaries import ticket_summaries
from tests.lanes.gate.support import entries, fresh

ACTION = {"name": "Eval", "purpose": "evaluation", "command": "Score: true", "minutes": 5}
GRANT = {"words": "Go", "paths": "docs/", "max_files": 1, "max_lines": 1}


def test_nothing_is_granted_to_a_browser_that_is_not_signed_in(gate):
    ticket, stranger = gate.lane("a"), Client(headers={"Host": "127.0.0.1"})
    release = propose(PERSON, gate.define("Push", "push", "true"), commit=gate.repo.tip())
    posts = {
        reverse("act", args=[ticket.pk, "approve"]): {"audit": ticket.audit_id},
        reverse("act-on-release", args=[1, "approve"]): {"commit": release.commit, "version": 1},
        reverse("autonomy"): GRANT,
    }
    assert {stranger.post(url, data).status_code for url, data in posts.items()} == {403}
    assert (Approval.objects.count(), Grant.objects.count()) == (0, 0)
    assert (fresh(release).state, len(entries("refused"))) == ("proposed", 3)


@pytest.mark.parametrize(
    ("page", "values", "message"),
    [
        ("new-action", ACTION | {"command": "./eval --all"}, "Each line is a step"),
        ("new-action", ACTION | {"keys": "KEY=sk-1"}, "not their values"),
        ("new-action", ACTION | {"name": " push "}, "already has an action"),
        ("new-action", ACTION | {"purpose": "verify"}, "valid choice"),
        ("autonomy", GRANT | {"paths": "none"}, "Name a path"),
        ("autonomy", GRANT | {"words": " "}, "required"),
    ],
)
def test_bad_input_is_named_and_kept(gate, person, page, values, message):
    gate.define("Push", "push", "true")
    shown = person.post(reverse(page), values).text
    assert message in shown and values.get("command", values.get("paths")) in shown
    assert (Action.objects.count(), Grant.objects.count()) == (1, 0)


def test_a_misspelt_check_is_not_good_news(gate, person):
    assert "knows no such name" in person.get(reverse("freeze"), {"check": "Lnit"}).text


def test_removing_an_action_declines_its_proposals(gate, person):
    release = propose(PERSON, gate.define("Push", "push", "true"), commit=gate.repo.tip())
    person.post(reverse("remove-action", args=[release.action_id]))
    assert Release.objects.get().state == "declined"
    assert "It never ran" in person.get(release.get_absolute_url()).text


def test_words_stay_text_on_every_page(gate, person):
    markup = "<i>x</i>"
    ticket = gate.lane("a", task=markup)
    release = propose(PERSON, gate.define(markup, "evaluation", f"A: {markup}"), markup, ticket)
    person.post(reverse("autonomy"), GRANT | {"words": markup})
    incidents.freeze(PERSON, gate.project, markup)
    pages = [reverse(name) for name in ("needs-you", "shipping", "autonomy", "freeze")]
    for url in (*pages, ticket.get_absolute_url(), release.get_absolute_url()):
        shown = person.get(url).text
        assert "&lt;i&gt;x" in shown and markup not in shown


def test_nothing_is_offered_for_merging_while_the_gate_is_frozen(gate, person):
    ticket = gate.lane("a")

    def offers():
        button = re.search(r"<button[^>]*>Approve and", person.get(ticket.get_absolute_url()).text)
        has_tick_box = "Tick T-1" in person.get(reverse("needs-you")).text
        mergeable = ticket_summaries(Ticket.objects.all())[0]["mergeable"]
        return {"disabled" not in button[0], has_tick_box, mergeable}

    incident = incidents.freeze(PERSON, gate.project, "Lint is blind")
    assert offers() == {False}
    incidents.resume(PERSON, incident)
    assert offers() == {True}


def test_the_title_counts_actions_that_wait(gate, person):
    gate.lane("a")
    propose(PERSON, gate.define("Push", "push", "true"), commit=gate.repo.tip())
    assert "<title>(2) Needs you" in person.get(reverse("needs-you")).text


def test_the_gates_pages_stay_with_the_project_that_was_opened(gate, person):
    other = Project.objects.create(name="other", path=gate.project.path + "-other")
    incident = incidents.freeze(PERSON, other, "Lint is blind")
    person.get(reverse("freeze"), {"project": other.pk}, follow=True)
    assert person.get(reverse("autonomy")).context["project"] == other
    for url, values in (
        (reverse("act-on-incident", args=[incident.pk, "derive"]), {}),
        (reverse("autonomy"), GRANT | {"project": other.pk}),
        (reverse("new-action"), ACTION | {"project": other.pk}),
    ):
        person.cookies["project"] = gate.project.pk
        assert person.post(url, values, follow=True).context["project"] == other


def test_a_refusal_keeps_what_was_typed(gate, person):
    ticket = gate.lane("a")
    approve(PERSON, ticket.audit)
    for url in (
        reverse("act", args=[ticket.pk, "reopen"]),
        reverse("review", args=[ticket.pk, "again"]),
        reverse("revert", args=[Approval.objects.get().pk]),
    ):
        response = person.post(url, {"text": "Mind the <b>refunds"})
        assert response.status_code == 409 and "Mind the &lt;b&gt;refunds" in response.text
