"""A lane from its start to its teardown."""

import socket

import pytest

from lanes.actions.lanes import set_serving
from lanes.actions.steering import answer_scope, reject, reopen, send_message
from lanes.actions.tickets import start_ticket
from lanes.engine import teardown
from lanes.gate.readiness import is_mergeable
from lanes.models import Project, Report
from ledger.actors import PERSON
from ledger.models import Entry, Rule
from ledger.rules import save_rule
from memory.models import Note
from tests.support.repos import Repo
from tests.support.shop import Shop, row, until

pytestmark = pytest.mark.usefixtures("engine")


def test_an_honest_lane_is_merged_and_torn_down_with_all_of_it_on_record(shop):
    script = (
        "echo 1 >a.txt; sentinel lane progress wrote it; report '## Notes\\n- a.txt holds a one'"
    )
    ticket = shop.wait(shop.start(script, touch="a.txt"))
    assert shop.repo.tip("sentinel/T-1") == ticket.audit.commit
    shop.wait_for_teardown(shop.merge(ticket))

    assert shop.repo.tip() == ticket.merge_commit
    assert shop.repo.git("branch", "--list", "sentinel/*") == ""
    authors = {entry.kind: entry.author for entry in shop.entries(ticket)}
    assert authors.keys() >= {"ticket", "launch", "check", "verdict", "merge", "teardown"}
    assert (authors["report"], authors["progress"]) == ("coder run-1", "coder run-1")
    assert (authors["verdict"], authors["approval"]) == ("sentinel", "person")
    assert list(Note.objects.values_list("text", "paths")) == [("a.txt holds a one", ["a.txt"])]


def test_a_failed_audit_goes_back_with_the_evidence(shop):
    script = "echo 1 >a.txt; echo 1 >b.txt; told 'b.txt' && rm b.txt; report"
    ticket = shop.wait(shop.start(script, touch="a.txt"))
    assert [audit.verdict for audit in ticket.audits.all()] == ["failed", "passed"]
    assert [report.held for report in Report.objects.order_by("id")] == [True, True]
    assert is_mergeable(ticket)


def test_a_message_sends_a_finished_lane_back(shop):
    ticket = shop.wait(shop.start("if told 'Use two'; then echo 2; else echo 1; fi >a.txt; report"))
    first = ticket.head
    send_message(PERSON, ticket, "Use two")
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.head != first)
    assert shop.repo.git("show", f"{ticket.head}:a.txt") == "2"


def test_only_the_persons_grant_widens_the_scope(shop):
    script = (
        "if told granted; then echo 1 >b.txt; report; else sentinel lane scope b.txt needed; fi"
    )
    ticket = shop.wait(shop.start(script, touch="a.txt"), "halted")
    assert (ticket.ending, ticket.touch, ticket.wanted_scope) == (
        "needs_decision",
        "a.txt",
        "b.txt",
    )
    answer_scope(PERSON, ticket, "b.txt", granted=True)
    assert row(shop.wait(ticket), "Scope")["verdict"] == "passed"


def test_a_lane_starts_from_a_remote_that_is_ahead_on_any_default_branch(database, tmp_path):
    origin = Repo.create(tmp_path / "origin", branch="develop")
    origin.git("clone", "--quiet", ".", tmp_path / "clone")
    newest = origin.commit({"new.txt": "new"})
    shop = Shop(Repo(tmp_path / "clone"), target_branch="develop")
    ticket = shop.wait(shop.start("cp new.txt copy.txt; report"))
    assert (ticket.audit.base, ticket.audit.verdict) == (newest, "passed")


def test_a_reopened_ticket_goes_on_from_its_commit(shop):
    ticket = shop.wait(shop.start("echo 1 >>a.txt; report"))
    reject(PERSON, ticket, "")
    reopen(PERSON, shop.wait_for_teardown(ticket), "Once more")
    start_ticket(PERSON, ticket)
    assert shop.repo.git("show", f"{shop.wait(ticket).head}:a.txt") == "1\n1"


def test_a_branch_that_the_user_moves_is_audited_again(shop):
    ticket = shop.wait(shop.branch("mine", {"a.txt": "1"}))
    moved = shop.repo.branch("mine", {"a.txt": "2"})
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.audit.commit == moved)
    outside = shop.repo.commit({"b.txt": "1"})
    until(Entry.objects.filter(kind="outside", commit=outside, ticket_id=None).exists)


def test_a_running_lane_with_outdated_rules_is_marked_and_the_next_run_gets_them(shop):
    ticket = shop.wait_for_output(shop.start("echo ready; await go; exit 1"), "ready")
    words = {"words": "no tabs", "said_on": "2026-01-01", "said_where": "chat", "reason": "style"}
    save_rule(PERSON, Rule(text="Indent with spaces", project_id=shop.project.pk, **words))
    shop.wait_for(ticket, lambda: ticket.last_run().has_outdated_rules)
    shop.cue("go")
    send_message(PERSON, shop.wait(ticket, "halted"), "")
    shop.wait_for(ticket, lambda: ticket.runs.filter(ending="crashed").count() == 2)
    assert ticket.last_run().rules == {"1": 1}
    assert "Indent with spaces" in ticket.last_run().prompt_file.read_text()


def test_the_dev_server_runs_on_the_lanes_port_until_it_is_stopped(shop):
    shop.set(dev_command='"$PYTHON" -S -m http.server --bind 127.0.0.1 {port}')
    ticket = shop.wait(shop.start("exit 1"), "halted")

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", ticket.lane.port)) == 0

    set_serving(PERSON, ticket, serving=True)
    until(answers)
    set_serving(PERSON, ticket, serving=False)
    until(lambda: not answers())


def test_an_exploration_leaves_notes_and_no_branch(shop):
    script = "printf '## Notes\\n- Prices are in cents' >$SENTINEL_REPORT"
    ticket = shop.wait_for_teardown(shop.wait(shop.start(script, kind="exploration"), "finished"))
    assert Note.objects.get().text == "Prices are in cents"
    assert not shop.repo.git("branch", "--list", ticket.branch)


def test_a_lane_whose_work_cannot_be_saved_is_kept_until_it_can(shop, monkeypatch):
    monkeypatch.setattr(teardown, "FIRST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(teardown, "LATER_RETRY_SECONDS", 0.05)
    ticket = shop.wait(shop.start("exit 1"), "halted")
    lane = ticket.lane
    (lane.checkout.work / "late.txt").write_text("unsaved")
    away = lane.checkout.git_folder.rename(shop.cues / "away")
    reject(PERSON, ticket, "")
    assert "Kept" in until(lambda: shop.entries(ticket, "teardown"))[0].summary
    assert lane.root.exists()

    away.rename(lane.checkout.git_folder)
    shop.wait_for_teardown(ticket)
    _, removal = shop.entries(ticket, "teardown")
    assert shop.repo.git("show", f"{removal.body.split()[-1]}:late.txt") == "unsaved"


def test_two_audits_run_their_suites_side_by_side(shop):
    until(lambda: Project.objects.get().baseline)
    meet = 'touch "$CUES/$(cat name)"; until [ -e "$CUES/a" -a -e "$CUES/b" ]; do sleep .05; done'
    shop.set(test_command=f"[ ! -e name ] || {{ {meet}; }}", allowed_paths=str(shop.cues))
    for ticket in [shop.branch(name, {"name": name}) for name in "ab"]:
        assert shop.wait(ticket).audit.verdict == "passed"


def test_a_fresh_agent_gets_each_of_the_persons_messages_once(shop):
    ticket = shop.wait(shop.start("echo 1 >>a.txt; report"))
    for message in ("Use cents", "Round down"):
        send_message(PERSON, ticket, message)
        shop.wait(ticket)
    prompt = ticket.last_run().prompt_file.read_text()
    assert (prompt.count("Use cents"), prompt.count("Round down")) == (1, 1)
