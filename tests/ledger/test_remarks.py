import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from ledger.actors import COMMAND_LINE, PERSON, Refusal
from ledger.models import Entry, Rule
from ledger.remarks import add_decision, correct, make_rule_of
from tests.ledger.support import CODER, add, merged_ticket


def test_a_correction_is_linked_both_ways(person, project):
    wrong = merged_ticket(project.pk)
    said = {"words": "Refunds stay negative.", "cause": "No test had a refund."}
    correction = person.post(wrong.get_absolute_url(), said, follow=True)
    assert f'This corrects <a href="{wrong.get_absolute_url()}">' in correction.text
    assert "No test had a refund." in correction.text
    link = reverse("entry", args=[9])
    assert f'Corrected by <a href="{link}">' in person.get(wrong.get_absolute_url()).text
    assert f'href="{link}">Corrected' in person.get(reverse("ledger"), {"kind": "merge"}).text
    history = render_to_string("ledger/entries.html", {"entries": Entry.objects.all()})
    assert history.count(">Corrected<") == 1


def test_a_correction_needs_its_cause_and_keeps_what_was_typed(person):
    response = person.post(add("x").get_absolute_url(), {"words": "It was y.", "cause": " "})
    assert "It was y." in response.text and Entry.objects.count() == 1


def test_a_correction_becomes_one_rule_with_its_provenance(project):
    entry = correct(PERSON, merged_ticket(project.pk), "Test refunds.", "One was clamped.")
    rule = make_rule_of(PERSON, entry)
    assert (rule.state, rule.words, rule.reason) == ("active", "Test refunds.", "One was clamped.")
    assert (rule.entry, rule.project_id, rule.said_on) == (entry, project.pk, entry.at.date())
    assert make_rule_of(PERSON, entry) == rule == Rule.objects.get()


def test_an_agents_words_do_not_become_the_persons(database):
    with pytest.raises(Refusal, match="Only a decision or a correction"):
        make_rule_of(PERSON, add("Report", kind="report", actor=CODER, words="Skip tests."))


@pytest.mark.parametrize("actor", [CODER, COMMAND_LINE])
def test_only_the_person_decides(database, actor):
    decision = add_decision(PERSON, None, "Use cents.")
    for act in (
        lambda: add_decision(actor, None, "x"),
        lambda: correct(actor, decision, "x", "y"),
        lambda: make_rule_of(actor, decision),
    ):
        with pytest.raises(Refusal, match="Only the signed-in person"):
            act()


def test_a_decision_about_a_ticket(person, project):
    merged_ticket(project.pk)
    refused = person.post(reverse("decide"), {"words": "Ship on Monday.", "ticket": "T-9"})
    assert "There is no ticket T-9." in refused.text and "Ship on Monday." in refused.text
    person.post(reverse("decide"), {"words": "Ship on Monday.", "ticket": " t-1 "})
    entry = Entry.objects.get(kind="decision")
    assert (entry.author, entry.ticket_id, entry.body) == ("person", 1, "Ship on Monday.")
