from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from lanes.actions.audits import audit_again
from lanes.engine import auditing, deriving, merging, releasing
from lanes.gate import incidents, releases
from lanes.gate.approvals import approve, override
from lanes.gate.reverts import revert
from lanes.gate.suspects import Suspicion, relying_on
from lanes.models import Plan, Quarantine, Ticket
from ledger.actors import COMMAND_LINE, PERSON, SENTINEL, Refusal
from ledger.models import Entry
from tests.lanes.gate.support import fresh, states
from tests.support.shop import row


def listed(gate, **fields):
    found = relying_on(gate.project, Suspicion(**fields))
    return [item.release.name if item.release else item.audit.ticket.task for item in found]


@transaction.atomic
def note(ticket, kind, **data):
    ticket.record(SENTINEL, kind, kind, commit=ticket.head, **data)


def standings():
    return [incidents.standing_of(mark)[0] for mark in Quarantine.objects.all()]


def test_a_frozen_gate_lets_nothing_out(gate, while_testing):
    approved, waiting, before = gate.lane("a"), gate.lane("b"), gate.repo.tip()
    deploy = gate.define("Deploy", "deploy", "true")
    release = gate.release(deploy)
    gate.allow(approved)
    with pytest.raises(Refusal, match="signed-in person"):
        incidents.freeze(COMMAND_LINE, gate.project, "")
    while_testing(lambda: incidents.freeze(PERSON, gate.project, "Lint is blind"))
    gate.step(merging)
    gate.settle()
    assert (gate.repo.tip(), release.attempts.count()) == (before, 0)
    assert all("Lint is blind" in fresh(held).remark for held in (approved, release))
    for attempt in (lambda: approve(PERSON, waiting.audit), lambda: gate.release(deploy)):
        with pytest.raises(Refusal, match="frozen"):
            attempt()
    incidents.resume(PERSON, gate.project.incidents.get())
    gate.settle()
    assert states(approved, release) == ["merged", "done"]


def test_what_relied_on_a_check_a_reviewer_or_a_period(gate):
    deploy = gate.define("Deploy", "deploy", "true")
    gate.land("early")
    gate.release(gate.define("Tag", "other", "true"))
    gate.settle(releasing)
    middle = timezone.now()
    linted, reviewed = gate.lane("linted"), gate.lane("reviewed")
    note(linted, "check", name="Lint")
    note(reviewed, "review", reviewer="security")
    gate.allow(linted)
    gate.settle(merging)
    gate.release(deploy)
    gate.settle(releasing)

    assert listed(gate, check="Lint") == ["linted", "Deploy"]
    assert listed(gate, reviewer="security") == ["reviewed"]
    assert listed(gate, check="Suite") == ["early", "linted", "Tag", "Deploy"]
    assert listed(gate, check="Tag") == ["Tag"]
    assert listed(gate, since=middle.isoformat()) == ["linted", "Deploy", "reviewed"]
    assert listed(gate, until=middle.isoformat()) == ["early", "Tag", "Deploy"]
    assert listed(gate, since=(timezone.now() + timedelta(hours=1)).isoformat()) == []


def test_quarantine_derive_again_and_resume(gate):
    """The command stays the same, so only a fresh run can see that it has been mended."""
    gate.set(gate_commands='Lint: [ ! -e "$CUES/mended" ] || ! ls | grep ugly')
    good, ugly, waiting = (gate.branch(name, {name: ""}) for name in ("good", "ugly", "ugly2"))
    gate.settle()
    gate.allow(good, ugly)
    gate.settle()
    incident = incidents.freeze(PERSON, gate.project, "Lint is blind")
    kept = list(Entry.objects.values_list("seal"))
    incidents.quarantine(PERSON, incident, Suspicion("Lint"))
    with pytest.raises(Refusal, match="Derive 3 results again"):
        incidents.resume(PERSON, incident)

    gate.cue("mended")
    incidents.derive_again(PERSON, incident)
    gate.settle()
    assert standings() == ["passed", "failed", "not_applicable"]
    assert fresh(ugly).audit.verdict == "passed"
    assert fresh(waiting).audit.verdict == "failed"
    assert list(Entry.objects.values_list("seal"))[: len(kept)] == kept

    incidents.resume(PERSON, incident, "I will revert it")
    undoing = revert(PERSON, ugly.approvals.get(), "Ugly")
    gate.settle()
    gate.allow(undoing)
    gate.settle()
    assert standings()[1] == "not_applicable"


def test_a_paired_merge_is_derived_again_with_its_lint(gate):
    ticket = gate.land("ugly")
    Ticket.objects.update(kind="change", process="paired")
    ticket.plans.create(agreed_by="the person")
    gate.set(lint_command="! grep ugly {file}")
    incident = incidents.freeze(PERSON, gate.project, "Lint was blind")
    incidents.quarantine(PERSON, incident, Suspicion())
    incidents.derive_again(PERSON, incident)
    gate.settle(deriving)
    assert incidents.standing_of(Quarantine.objects.get()) == ("failed", "Failed: Segment lint")


def in_two_segments(gate):
    """The second has gone back to the file of the first."""
    first = gate.repo.branch("first", {"one": "1"})
    ticket = gate.lane("work", {"one": "2", "two": "2"}, kind="change", process="paired")
    segments = [{"title": name, "files": [name], "done": name} for name in ("one", "two")]
    ticket.plans.create(agreed_by="the person", segments=segments, approvals=[{"commit": first}])
    audit_again(PERSON, ticket)
    gate.settle(auditing)
    assert row(fresh(ticket), "Segment 2")["details"] == ["one"]
    assert len(Plan.objects.get().approvals) == 2
    return ticket


def test_a_merges_segment_row_is_derived_again(gate):
    ticket = in_two_segments(gate)
    override(PERSON, ticket.audit, "In a hurry")
    gate.settle(merging)
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Segment 2"))
    incidents.derive_again(PERSON, incident)
    gate.settle(deriving)
    assert incidents.standing_of(Quarantine.objects.get()) == ("flagged", "Flagged: Segment 2")


def test_a_waiting_lanes_segment_row_is_derived_again(gate):
    ticket = in_two_segments(gate)
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Segment 2"))
    incidents.derive_again(PERSON, incident)
    gate.settle(auditing)
    assert ticket.audit != fresh(ticket).audit
    assert [flag["name"] for flag in ticket.audit.open_flags] == ["Segment 2"]


def test_no_approval_or_cached_run_survives_a_quarantine(gate):
    ticket = gate.lane("a")
    note(ticket, "check", name="Suite")
    gate.settle(merging)
    gate.allow(ticket)
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Suite"))
    assert (fresh(ticket).state, ticket.approvals.get().outcome) == ("at_gate", "void")
    assert not list((gate.project.recipe.home.state / "known").iterdir())
    incidents.resume(PERSON, incident, "In a hurry")
    assert (fresh(ticket).state, ticket.audit.fresh) == ("auditing", True)


def test_a_lane_that_was_audited_during_the_freeze_is_not_let_through(gate):
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Lint"))
    late = gate.lane("a")
    note(late, "check", name="Lint")
    with pytest.raises(Refusal, match="Derive 1 result again"):
        incidents.resume(PERSON, incident)
    assert standings() == ["flagged"]
    later = gate.lane("b")
    note(later, "check", name="Lint")
    incidents.resume(PERSON, incident, "In a hurry")
    assert states(late, later) == ["auditing"] * 2


def test_what_is_audited_once_the_check_is_mended_is_trusted(gate):
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Lint"))
    incidents.derive_again(PERSON, incident)
    ticket = gate.lane("a")
    note(ticket, "check", name="Lint")
    incidents.resume(PERSON, incident)
    assert (standings(), fresh(ticket).state) == ([], "at_gate")


def test_a_suspect_evaluation_is_only_proposed_again(gate):
    first = gate.release(gate.define("Eval", "evaluation", "Score: true"))
    gate.settle(releasing)
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Eval"))
    incidents.derive_again(PERSON, incident)
    gate.settle(releasing)
    repeat = Quarantine.objects.get().repeat
    assert (states(first, repeat), standings()) == (["done", "proposed"], ["waiting"])
    assert gate.release(first.action) == repeat
    gate.settle(releasing)
    assert standings() == ["passed"]


def test_a_ticket_is_not_done_on_a_suspect_verification(gate):
    gate.set(verify_command="true")
    ticket = gate.land("a")
    gate.settle(releasing)
    assert fresh(ticket).remark == ""
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Verification"))
    gate.set(verify_command="false")
    incidents.derive_again(PERSON, incident)
    gate.settle(releasing)
    assert (standings(), ticket.approvals.get().verified) == (["failed"], None)
    assert fresh(ticket).remark == "Not done until it is verified."


def quarantine_in_mid_step(gate, release):
    attempt = releasing.start(release.pk)
    incident = incidents.freeze(PERSON, gate.project, "")
    incidents.quarantine(PERSON, incident, Suspicion("Suite"))
    attempt.files.wait()
    return incident


def test_an_action_that_is_quarantined_during_its_setup_goes_no_further(gate):
    gate.land("a")
    gate.set(setup_command="true")
    release = gate.release(gate.define("Deploy", "deploy", f"touch {gate.cues}/deployed"))
    incident = quarantine_in_mid_step(gate, release)
    gate.settle(releasing)
    incidents.resume(PERSON, incident, "In a hurry")
    gate.settle(releasing)
    assert (fresh(release).state, (gate.cues / "deployed").exists()) == ("declined", False)


def test_a_verification_that_is_quarantined_as_it_runs_proves_nothing(gate):
    gate.set(verify_command="true")
    ticket = gate.land("a")
    quarantine_in_mid_step(gate, gate.project.releases.get())
    gate.settle(releasing)
    assert (gate.project.releases.get().state, ticket.approvals.get().verified) == ("done", None)


def test_a_quarantined_evaluation_is_not_resumed(gate):
    release = gate.release(gate.define("Eval", "evaluation", "Score: false"))
    gate.settle(releasing)
    incidents.quarantine(PERSON, incidents.freeze(PERSON, gate.project, ""), Suspicion("Eval"))
    with pytest.raises(Refusal, match="quarantined"):
        releases.resume(PERSON, release)
