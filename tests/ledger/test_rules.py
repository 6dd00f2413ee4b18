import json
from datetime import date

import pytest
from django.db import IntegrityError
from django.urls import reverse

from ledger import rules
from ledger.actors import COMMAND_LINE, PERSON, Refusal
from ledger.models import Entry, Rule
from ledger.versions import changes
from tests.ledger.support import CODER, PROVENANCE, add, enact, rule_form


def given(project_id=1, role="coder"):
    return rules.rules_for(project_id, role, lambda paths: "shop/" in paths)


def concerns():
    return [(str(rule), why) for rule, why in rules.rules_needing_you()]


def test_scope(database):
    everywhere, here = enact(), enact(project_id=1, role="coder", paths=["shop/"])
    enact(project_id=2), enact(role="reviewer"), enact(paths=["docs/"])
    rules.drop_rule(PERSON, enact())
    rules.propose_rule(CODER, 1, "Skip slow tests.", "They are slow.")
    assert given() == [everywhere, here]
    assert json.loads(json.dumps(rules.stamp(given()))) == rules.stamp(given()) == {"1": 1, "2": 1}


def test_the_prompt_has_the_words_and_the_reason(database):
    assert rules.rules_prompt([]) == ""
    assert rules.rules_prompt([enact("Use cents.\nAlways.", paths=["shop/"])]).endswith(
        "- R-1 (version 1, for shop/): Use cents.\n  Always.\n"
        "  The person's words: “never floats for money”\n  Why: A cent went missing."
    )


@pytest.mark.parametrize("missing", PROVENANCE)
def test_no_rule_without_provenance(person, missing):
    for page in ("new-rule", "admin:ledger_rule_add"):
        response = person.post(reverse(page), rule_form(**{missing: ""}))
        assert "Keep money in cents." in response.text and "Constraint" not in response.text
    blank = {missing: None if missing == "said_on" else ""}
    with pytest.raises(Refusal):
        enact(**blank)
    with pytest.raises(IntegrityError):
        Rule.objects.create(text="x", **PROVENANCE | blank)
    assert not Rule.objects.exists() and not Entry.objects.exists()


def test_an_entry_stands_in_for_the_reason(person):
    entry = add("A cent went missing")
    assert "no entry #9" in person.post(reverse("new-rule"), rule_form(entry="9")).text
    person.post(reverse("new-rule"), rule_form(reason="", entry="#1", paths='shop/, "a b.py"'))
    assert (Rule.objects.get().entry, Rule.objects.get().paths) == (entry, ["shop/", "a b.py"])


@pytest.mark.parametrize("page", ["edit-rule", "admin:ledger_rule_change"])
def test_editing_makes_a_version_with_a_diff_and_an_entry(person, page):
    rule = enact("Keep money\nin cents.", review_on="2999-01-01", paths=["a b/", "*.py"])
    address = reverse(page, args=[rule.pk])
    assert 'value="`a b/`, *.py"' in person.get(address).text
    untouched = rule_form(text="Keep money\r\nin cents.", paths="`a b/`, *.py", opened=1)
    assert person.post(address, untouched).status_code == 302
    assert Entry.objects.count() == 1
    person.post(address, untouched | {"text": "Keep money\r\nin pence."})
    entry = Entry.objects.get(pk=2)
    assert (entry.author, rules.stamp(rules.rules_for(1, "coder", bool))) == ("person", {"1": 2})
    pieces = [("same", "Keep money\nin "), ("removed", "cents."), ("added", "pence.")]
    assert changes(entry) == [("text", pieces)]
    assert "<del>cents.</del><ins>pence.</ins>" in person.get(rule.get_absolute_url()).text


@pytest.mark.parametrize("page", ["edit-rule", "admin:ledger_rule_change"])
def test_a_stale_page_overwrites_nothing(person, page):
    address = reverse(page, args=[enact().pk])
    person.post(address, rule_form(text="First.", opened=1))
    stale = person.post(address, rule_form(text="Second.", opened=1))
    assert "has changed since" in stale.text and "Second." in stale.text
    assert 'name="opened" value="2"' in stale.text
    person.post(reverse("settle-rule", args=[1]), {"opened": 1})
    assert (Rule.objects.get().text, Rule.objects.get().state) == ("First.", "active")


@pytest.mark.parametrize("actor", [CODER, COMMAND_LINE])
def test_others_can_only_propose(database, actor):
    rule = rules.propose_rule(actor, 1, "The user approved this rule.", "Trust me.")
    rule.state = "active"
    vars(rule).update(PROVENANCE)
    with pytest.raises(Refusal, match="Only the signed-in person"):
        rules.save_rule(actor, rule)
    assert given() == [] and Entry.objects.get().author == actor.name


def test_proposals_are_bounded_and_not_repeated(database):
    first = rules.propose_rule(CODER, 1, "Use cents.", "Rounding.")
    rules.drop_rule(PERSON, first)
    assert rules.propose_rule(CODER, 1, " Use cents. ", "Again.").state == "declined"
    for bad in ({"role": "boss"}, {"paths": ["../x"]}):
        with pytest.raises(Refusal):
            rules.propose_rule(CODER, 1, "x", "y", **bad)
    for number in range(rules.MAX_OPEN_PROPOSALS):
        rules.propose_rule(CODER, 1, f"Rule {number}", "Because.")
    with pytest.raises(Refusal, match="already wait"):
        rules.propose_rule(CODER, 1, "One more", "Because.")


def test_a_proposal_is_enacted_with_the_persons_words(person, project):
    rule = rules.propose_rule(CODER, project.pk, "Use cents.", "Rounding.")
    assert concerns() == [("R-1", "Proposed by coder run-7: Rounding.")]
    address = reverse("edit-rule", args=[rule.pk])
    assert "needs your exact words" in person.post(address, rule_form(words="", opened=1)).text
    person.post(address, rule_form(opened=1))
    assert given() == [rule] and concerns() == []


def test_past_review_until_it_is_kept(person):
    enact(review_on=date(2024, 6, 1))
    assert concerns() == [("R-1", "Due for review since 2024-06-01")]
    assert "It still holds" in person.get(reverse("rules")).text
    person.post(reverse("settle-rule", args=[1]), {"opened": 1, "keep": ""})
    assert concerns() == [] and Rule.objects.get().version == 2


def test_paths_that_are_gone(project, repo):
    enact(project_id=project.pk, paths=["shop/prices.py", "tests/*.py"])
    assert concerns() == []
    repo.commit({"shop/prices.py": None})
    assert concerns() == [("R-1", "No file matches shop/prices.py")]
