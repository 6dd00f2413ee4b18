"""A suspect reviewer is run afresh on work that is already merged."""

from datetime import timedelta
from threading import Event

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from lanes.actions.fleet import change_fleet, set_paused
from lanes.actions.steering import reject, reopen, send_message
from lanes.actions.tickets import start_ticket
from lanes.engine import deriving, driver, merging, reviewing, scheduler
from lanes.engine.outcome import Outcome
from lanes.engine.prompting import first_prompt
from lanes.gate import derivations, incidents
from lanes.gate.record import record_of
from lanes.gate.suspects import Suspicion, relying_on
from lanes.models import Ending, Finding, Incident, Quarantine, QuotaStop, Review, Run, Ticket
from lanes.review import course
from lanes.review.briefings import review_prompt
from lanes.review.findings import end_verification, rule_on
from lanes.review.reviews import end_review
from lanes.review.standing import Standing
from ledger.actors import COMMAND_LINE, PERSON, SENTINEL, Refusal
from tests.lanes.gate.support import entries, fresh
from tests.lanes.review.support import finding, give, labels, object_with

APPROVED = "## Verdict\nAPPROVED"
REAL, INVENTED = finding("It is ugly.", "test ! -e ugly"), finding("It is gone.", "test -e ugly")
CHANGES = f"## Verdict\nCHANGES\n## Findings\n{REAL}".replace("\\n", "\n")


@transaction.atomic
def passed_by(ticket, name, kind="adversarial", **fields):
    audit = ticket.audit
    course.submit(ticket, audit)
    place = {"commit": audit.commit, "base": audit.base, "tree": audit.submission.tree}
    ticket.record(SENTINEL, "review", name, commit=audit.commit, reviewer=name, outcome="passed")
    said = {"outcome": "passed", "verdict": "approved"}
    return ticket.reviews.create(kind=kind, name=name, **said | place | fields)


@pytest.fixture
def merged(gate):
    ticket = gate.lane("ugly")
    passed_by(ticket, "correctness")
    gate.allow(ticket)
    gate.settle(merging)
    give(gate, "reviewer", object_with(REAL, INVENTED))
    return fresh(ticket)


def suspect(gate, reviewer="correctness", check=""):
    """Its checks are taken as passed, since other tests derive those."""
    incident = incidents.freeze(PERSON, gate.project, "The reviewer was asleep")
    incidents.quarantine(PERSON, incident, Suspicion(check, reviewer))
    derive(incident)
    return incident


def derive(incident):
    incidents.derive_again(PERSON, incident)
    derivations.note_checked(incident.quarantines.get(), [])


def answer(gate, report=None, ending=Ending.COMPLETE, end=end_review, **fields):
    """Stands in for the agent."""
    gate.settle(reviewing)
    end(Run.objects.get(ended_at=None), Outcome(ending, report=report, **fields))
    gate.settle(reviewing, deriving)


def standing():
    return incidents.standing_of(Quarantine.objects.last())


def test_a_reviewer_finds_a_defect_in_merged_work(gate, merged, person, home):
    gate.repo.git("rm", "-q", "ugly")
    gate.repo.commit({"later": ""})
    old = Review.objects.values().get()
    incident = incidents.freeze(PERSON, gate.project, "The reviewer was asleep")
    incidents.quarantine(PERSON, incident, Suspicion(reviewer="correctness"))
    incidents.derive_again(PERSON, incident)
    gate.settle(reviewing)
    assert not Run.objects.exists()
    gate.settle(deriving)
    assert standing() == ("running", "Being reviewed again: correctness")
    with pytest.raises(Refusal, match="Derive 1 result again"):
        incidents.resume(PERSON, incident)

    gate.settle(reviewing)
    # The server goes down once the agent is launched, and the next one finds it.
    gone = Event()
    gone.set()
    driver.drive(Run.objects.get().pk, gone)
    gate.settle(reviewing, driver, deriving)

    assert labels(merged) == ["confirmed", "refuted"]
    assert standing() == ("failed", "Reviewed again, with open findings: F-1")
    assert [entry.data["verdict"] for entry in entries("derived")] == ["failed"]
    assert (fresh(merged).state, Review.objects.values().first()) == ("merged", old)
    assert "Suite: passed" in Run.objects.get().prompt_file.read_text()
    assert not list(home.lanes.iterdir())
    assert (Standing(merged).findings, record_of(gate.project).caught) == ([], 0)
    for address in (reverse("freeze"), merged.get_absolute_url()):
        page = person.get(address, follow=True).text
        assert "with open findings: F-1" in page and "It is ugly." in page
        assert "overridden" not in page
    assert "Its evidence is now in doubt" in page and "checks hold" not in page


def test_a_merge_that_passes_again_lets_the_gate_open(gate, merged):
    incident = suspect(gate)
    answer(gate, APPROVED)
    assert standing() == ("passed", "It holds, reviewed again: correctness")
    incidents.resume(PERSON, incident)


def test_a_dead_reviewer_clears_no_merge_and_can_be_asked_again(gate, merged, person):
    incident = suspect(gate)
    answer(gate, ending=Ending.CRASHED, may_restart=True)
    assert standing()[0] == "running"
    answer(gate, APPROVED, Ending.CRASHED, may_restart=True)
    assert standing() == ("unknown", "No usable review, which is never a pass: correctness")
    incidents.resume(PERSON, incident, "In a hurry")
    address = reverse("act-on-incident", args=[incident.pk, "review-again"])
    assert address in person.get(reverse("freeze")).text
    person.post(address)
    answer(gate, APPROVED)
    assert standing()[0] == "passed"
    with pytest.raises(Refusal, match="No review of a merge is missing"):
        derivations.review_again(PERSON, incident)


def test_a_merge_that_an_earlier_release_left_unreviewed_is_unknown(gate, merged):
    incident = suspect(gate)
    Review.objects.exclude(quarantine=None).delete()
    Quarantine.objects.update(state="derived")
    assert standing()[0] == "unknown"
    derivations.review_again(PERSON, incident)
    answer(gate, APPROVED)
    assert standing()[0] == "passed"


def test_no_missing_review_is_paid_for_once_its_merge_is_reverted(gate, merged):
    incident = suspect(gate)
    answer(gate, "I ran out of ideas.")
    merged.approvals.update(revert=gate.lane("undo", state="merged"))
    with pytest.raises(Refusal, match="No review of a merge is missing"):
        derivations.review_again(PERSON, incident)


def test_a_reviewer_that_is_gone_is_missing(gate, merged):
    incident = suspect(gate)
    gate.set(reviewer_agent="")
    gate.settle(reviewing, deriving)
    assert standing()[0] == "unknown"
    gate.set(reviewer_agent="command")
    Quarantine.objects.update(reviewers=["removed"])
    derive(incident)
    gate.settle(reviewing, deriving)
    assert (standing()[0], Run.objects.exists()) == ("unknown", False)
    assert "no reviewer named removed" in Review.objects.last().problem


def test_it_waits_for_the_pause_the_budget_the_quota_and_the_sandbox(gate, merged, monkeypatch):
    def is_held_by(words):
        gate.settle(reviewing)
        return standing()[0] == "waiting" and words in standing()[1] and not Run.objects.exists()

    suspect(gate)
    set_paused(PERSON, True)
    assert is_held_by("paused")
    set_paused(PERSON, False)
    change_fleet(PERSON, {"daily_dollars": 0})
    assert is_held_by("budget")
    change_fleet(PERSON, {"daily_dollars": 10})
    with monkeypatch.context() as patch:
        patch.setattr("lanes.engine.holds.why_no_sandbox", lambda: "There is no sandbox.")
        assert is_held_by("no sandbox")
    account = reviewing.Holds().billing("command", False).account
    QuotaStop(account, timezone.now() + timedelta(hours=1)).save()
    assert is_held_by("Out of quota")
    QuotaStop.objects.all().delete()
    gate.settle(reviewing)
    assert (standing()[0], Run.objects.count(), fresh(merged).remark) == ("running", 1, "")


def test_an_agents_finding_goes_to_a_verifier(gate, merged):
    suspect(gate)
    gate.settle(reviewing)
    Run.objects.update(agent="acp")
    answer(gate, CHANGES)
    assert (labels(merged), standing()[0]) == (["being verified"], "running")
    answer(gate, "## Verdict\nNOT A DEFECT\n## Reason\nAs asked.", end=end_verification)
    assert (labels(merged), standing()[0]) == (["not a defect"], "passed")


def test_only_the_person_clears_a_confirmed_finding(gate, merged):
    incident = suspect(gate)
    answer(gate, CHANGES)
    derive(incident)
    answer(gate, APPROVED)
    assert standing()[0] == "failed"
    with pytest.raises(Refusal, match="signed-in person"):
        rule_on(COMMAND_LINE, Finding.objects.get(), Finding.Ruling.DISMISSED)
    rule_on(PERSON, Finding.objects.get(), Finding.Ruling.DISMISSED)
    assert (standing()[0], fresh(merged).state) == ("passed", "merged")


def test_what_was_dismissed_before_the_merge_is_not_raised_again(gate, merged):
    Review.objects.get().findings.create(reproduction="test ! -e ugly", ruling="dismissed")
    suspect(gate)
    answer(gate, CHANGES)
    assert (labels(merged), standing()[0]) == (["dismissed"], "passed")


def test_a_review_that_is_stopped_or_overtaken_counts_for_nothing(gate, merged):
    incident = suspect(gate)
    gate.settle(reviewing)
    derive(incident)
    end_review(Run.objects.get(ordered_ending="stopped"), Outcome(Ending.COMPLETE, report=APPROVED))
    gate.settle(reviewing, deriving)
    assert standing()[0] == "running"
    with pytest.raises(Refusal, match="signed-in person"):
        derivations.stop_reviews(COMMAND_LINE, incident)
    derivations.stop_reviews(PERSON, incident)
    assert Run.objects.get(ended_at=None).ordered_ending == "stopped"
    answer(gate, APPROVED)
    assert standing()[0] == "unknown"


def test_reopening_the_ticket_does_not_disturb_the_review(gate, merged):
    suspect(gate)
    gate.settle(reviewing)
    end_review(Run.objects.get(), Outcome(Ending.COMPLETE, report=CHANGES))
    audit = merged.audit
    reopen(PERSON, merged, "It is ugly")
    with transaction.atomic():
        course.submit(merged, audit)
    gate.settle(reviewing, deriving)
    assert (standing()[0], fresh(merged).state) == ("failed", "draft")


def test_a_second_freeze_clears_no_finding_of_the_first(gate, merged):
    incident = suspect(gate)
    answer(gate, CHANGES)
    incidents.resume(PERSON, incident, "In a hurry")
    suspect(gate)
    answer(gate, APPROVED)
    assert standing() == ("failed", "Reviewed again, with open findings: F-1")
    rule_on(PERSON, Finding.objects.get(), Finding.Ruling.DISMISSED)
    derive(Incident.objects.last())
    answer(gate, CHANGES)
    assert (labels(merged), standing()[0]) == (["dismissed"], "passed")


def test_a_later_freeze_hides_no_doubt_on_the_ticket(gate, merged, person):
    incident = suspect(gate)
    answer(gate, "I ran out of ideas.")
    incidents.resume(PERSON, incident, "In a hurry")
    suspect(gate, reviewer="", check="Suite")
    assert standing() == ("passed", "It holds")
    assert "No usable review" in person.get(merged.get_absolute_url(), follow=True).text


def test_deriving_again_does_not_drop_a_finding_that_went_untried(gate, merged):
    incident = suspect(gate)
    gate.settle(reviewing)
    end_review(Run.objects.get(), Outcome(Ending.COMPLETE, report=CHANGES))
    derive(incident)
    answer(gate, APPROVED)
    assert (labels(merged), standing()[0]) == (["confirmed"], "failed")


def test_a_reopened_ticket_neither_waits_for_the_review_nor_stops_it(gate, merged):
    suspect(gate)
    gate.settle(reviewing)
    Run.objects.update(session="under way")
    reopen(PERSON, merged, "It is ugly")
    start_ticket(PERSON, merged)
    assert scheduler.waiting_tickets() == [merged]
    Ticket.objects.update(state="working")
    send_message(PERSON, merged, "Hurry")
    reject(PERSON, merged, "Never mind")
    assert Run.objects.get().ordered_ending == ""


def test_the_coder_of_a_reopened_ticket_is_told_what_was_confirmed(gate, merged, person):
    suspect(gate)
    answer(gate, f"{CHANGES}\n{INVENTED}".replace("\\n", "\n"))
    reopen(PERSON, merged, "Mend it")
    assert "for its earlier merge" in person.get(merged.get_absolute_url(), follow=True).text
    prompt = first_prompt(merged, [])
    assert "test ! -e ugly" in prompt and "It is gone." not in prompt
    rule_on(PERSON, Finding.objects.first(), Finding.Ruling.DISMISSED)
    assert "test ! -e ugly" not in first_prompt(merged, [])


def test_a_later_round_does_not_rely_on_a_review_of_the_merge(gate, merged):
    since, audit = timezone.now().isoformat(), merged.audit
    suspect(gate)
    answer(gate, APPROVED)
    Ticket.objects.update(state="at_gate", audit=audit)
    assert relying_on(gate.project, Suspicion(reviewer="correctness", since=since)) == []


def test_the_reviewers_of_a_paired_merge_each_get_their_own_task(gate):
    ticket = gate.lane("ugly")
    segments = [{"title": "Paint it", "files": ["ugly"], "done": "It is painted"}]
    plan = ticket.plans.create(agreed_by="its reviewer", segments=segments, approvals=[{}])
    passed_by(ticket, "plan", "plan", plan=plan, commit=ticket.audit.base, tree="")
    passed_by(ticket, "segment 1", "segment")
    passed_by(ticket, "final", "final")
    gate.allow(ticket)
    gate.settle(merging)
    Ticket.objects.update(kind="change", process="paired")
    give(gate, "reviewer", "")
    suspect(gate, reviewer="")
    gate.settle(reviewing)
    final, of_plan, segment = Review.objects.exclude(quarantine=None)
    assert "1. It is painted" in review_prompt(final.run, final, [])
    assert "later segments are rightly there" in review_prompt(segment.run, segment, [])
    assert (of_plan.plan, of_plan.commit) == (plan, ticket.audit.base)

    criteria = "\n## Criteria\n1. MET: I looked.\n2. MET: I looked.\n## Description\nPainted."
    objection = "## Verdict\nCHANGES\n## Objections\n- It forgets the door."
    for review, text in ((final, APPROVED + criteria), (of_plan, objection), (segment, APPROVED)):
        end_review(review.run, Outcome(Ending.COMPLETE, report=text))
    gate.settle(deriving)
    assert standing() == ("flagged", "Reviewed again, with objections to its plan")
    assert (fresh(ticket).state, fresh(plan).objections) == ("merged", "")
