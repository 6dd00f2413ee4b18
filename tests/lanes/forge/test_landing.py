"""What can go wrong on the way to a merge. The stand-in can lose an answer at a chosen moment."""

from datetime import timedelta

from lanes.forge.importing import import_issues
from lanes.gate.approvals import override, withdraw
from lanes.gate.authority import why_frozen
from lanes.gate.incidents import freeze
from lanes.models import ImportedIssue
from ledger.actors import PERSON
from tests.lanes.forge.support import (
    NO_CHECKS,
    colleague_pushes,
    is_done,
    link,
    published,
    tip_on,
    waits,
)
from tests.support.github_server import Answer
from tests.support.shop import row, until

# Green alone, and red together with the `published` branch.
AGAINST_TAX = {
    "tests/test_free.py": (
        "import os\nimport unittest\n\n\nclass Free(unittest.TestCase):\n"
        "    def test_no_tax(self):\n        self.assertFalse(os.path.exists('shop/tax.py'))\n"
    )
}


def losing_the_answer(answer):
    answer()


def test_lost_answers_repeat_nothing(github, shop, engine):
    number, github.is_protected = github.add_issue("Add the tax rate"), True
    for request in (("POST", "/pulls"), ("PUT", "/merge"), ("POST", "/comments")):
        github.mishaps[request] = losing_the_answer
    ticket, pull = published(shop, github)
    ImportedIssue.objects.create(ticket=ticket, repository_url=github.url, number=number)
    github.report(ticket.head, "ci", "success")
    shop.wait_for(ticket, lambda: ticket.state == "merged" and is_done(ticket))
    assert not github.mishaps
    assert list(github.pulls()) == [pull.number]
    assert (github.count("PUT", "/merge"), len(github.comments_on(number))) == (1, 1)
    assert github.state_of(number) == "closed"
    assert "Tested before landing" in shop.entries(ticket, "merge")[0].body


def test_each_of_several_is_tested_on_those_that_landed_before_it(github, shop, engine):
    slow, _ = published(shop, github)
    quick = shop.branch("free", AGAINST_TAX)
    shop.approve(quick)
    github.report(quick.head, "ci", "success")
    shop.wait(quick, "merged")
    github.report(slow.head, "ci", "success")
    shop.wait(slow, "at_gate")
    assert row(slow, "Merged with main")["verdict"] == "failed"
    assert tip_on(shop, github) == quick.merge_commit


def test_a_push_beside_the_lanes_own_is_never_overwritten(github, shop, engine):
    ticket, pull = published(shop, github)
    withdraw(PERSON, ticket)
    theirs = colleague_pushes(shop, github, pull.branch, {"shop/theirs.py": ""})
    ours = shop.repo.branch("work", {"shop/ours.py": ""})
    shop.wait_for(ticket, lambda: ticket.head == ours)
    shop.approve(ticket)
    shop.wait(ticket, "at_gate")
    assert "while the lane went another way" in ticket.pull_requests.get().remark
    assert (ticket.head, tip_on(shop, github, pull.branch)) == (ours, theirs)


def test_a_protected_target_that_moves_during_the_merge_is_tested_after(github, shop, engine):
    github.is_protected = True
    ticket, _ = published(shop, github)

    def after_a_push(answer):
        colleague_pushes(shop, github, "main", AGAINST_TAX)
        return answer()

    github.mishaps["PUT", "/merge"] = after_a_push
    github.report(ticket.head, "ci", "success")
    shop.wait(ticket, "merged")
    assert "main moved just as pull request #1 was merged" in why_frozen(shop.project)
    assert "Tested after landing" in shop.entries(ticket, "merge")[0].body


def test_a_head_that_moves_during_the_merge_is_not_merged(github, shop, engine):
    github.is_protected = True
    ticket, pull = published(shop, github)
    start, approved = tip_on(shop, github), ticket.head

    def after_a_push(answer):
        colleague_pushes(shop, github, pull.branch, {"shop/more.py": ""})
        return answer()

    github.mishaps["PUT", "/merge"] = after_a_push
    github.report(ticket.head, "ci", "success")
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.head != approved)
    assert tip_on(shop, github) == start


def test_what_it_waits_for_is_said_and_no_merge_is_tried(github, shop, engine, monkeypatch):
    ticket, _ = published(shop, github)
    github.required = ["build"]
    github.runs[ticket.head] = [{"name": "docs", "status": "completed", "conclusion": "skipped"}]
    waits(shop, ticket, "Waits for build on GitHub")
    github.required = []
    waits(shop, ticket, NO_CHECKS)
    monkeypatch.setattr("lanes.forge.merging.SETTLING", timedelta(hours=1))
    github.mergeable_state = "blocked"
    github.report(ticket.head, "ci", "success")
    waits(shop, ticket, "any late checks")
    monkeypatch.setattr("lanes.forge.merging.SETTLING", timedelta())
    waits(shop, ticket, "Branch protection blocks it")
    assert github.status_of(ticket.head) == "success"
    freeze(PERSON, shop.project, "")
    waits(shop, ticket, "frozen")
    until(lambda: github.status_of(ticket.head) == "pending")
    assert github.count("PUT", "/merge") == 0


def test_a_withdrawn_approval_takes_its_status_back(github, shop, engine):
    ticket, pull = published(shop, github)
    github.mergeable_state = "blocked"
    github.report(ticket.head, "ci", "success")
    waits(shop, ticket, "Branch protection")
    withdraw(PERSON, ticket)
    until(lambda: github.status_of(ticket.head) == "pending")

    github.merge_by_hand(pull.number)
    shop.wait(ticket, "finished")
    assert "which had no approval here" in ticket.remark
    assert not shop.entries(ticket, "merge")


def test_no_override_merges_past_a_failed_check(github, shop, engine):
    ticket, pull = published(shop, github)
    github.report(ticket.head, "ci", "error", "The runner died")
    shop.wait(ticket, "at_gate")
    assert row(ticket, "GitHub: ci")["measured"] == "The runner died"
    override(PERSON, ticket.audit, "It is flaky.")
    shop.wait(ticket, "at_gate")
    assert "approved by override" in github.pulls()[pull.number]
    assert "No override merges past that" in ticket.pull_requests.get().remark
    assert github.state_of(pull.number) == "open"


def test_the_users_own_commits_and_files_are_left_alone(github, shop, engine):
    link(shop, github)
    shop.repo.commit({"private.txt": "Not for publishing yet.\n"})
    ticket = shop.branch("work", {"shop/tax.py": ""})
    shop.approve(ticket)
    waits(shop, ticket, "Your main has 1 commit that GitHub lacks")
    assert github.bare.git("branch", "--format=%(refname:short)") == "main"
    shop.repo.git("push", "--quiet", github.git_url, "main")
    waits(shop, ticket, NO_CHECKS)
    shop.repo.write({"shop/tax.py": "MINE = 1\n"})
    github.report(ticket.head, "ci", "success")
    waits(shop, ticket, "would overwrite your uncommitted shop/tax.py")
    shop.repo.write({"shop/tax.py": None})
    shop.wait(ticket, "merged")


def test_a_refused_token_is_shown_and_got_over(github, shop, engine, monkeypatch):
    ticket, _ = published(shop, github)
    monkeypatch.setenv(github.variable, "test_0ld")
    waits(shop, ticket, "401: Bad credentials. The token is wrong, or has expired.")
    github.is_protected = True
    github.mishaps["PUT", "/merge"] = lambda answer: Answer(502, b"<html>")
    github.report(ticket.head, "ci", "success")
    monkeypatch.setenv(github.variable, github.token)
    shop.wait_for(ticket, lambda: ticket.state == "merged" and is_done(ticket))
    until(lambda: not ticket.pull_requests.get().problem)


def test_a_link_for_issues_alone_lands_locally_and_sends_nothing(github, shop, engine):
    link(shop, github, lands=False)
    github.add_issue("Add the tax rate")
    import_issues(PERSON, shop.project, "1")
    shop.merge(shop.branch("work", {"shop/tax.py": ""}))
    assert {seen.verb for seen in github.seen} == {"GET"}


def test_a_push_that_was_approved_is_not_overwritten_either(github, shop, engine):
    ticket, pull = published(shop, github)
    theirs = colleague_pushes(shop, github, pull.branch, {"shop/theirs.py": ""})
    shop.wait_for(ticket, lambda: ticket.head == theirs)
    shop.approve(ticket)
    waits(shop, ticket, NO_CHECKS)
    withdraw(PERSON, ticket)
    ours = shop.repo.branch("work", {"shop/ours.py": ""})
    shop.wait_for(ticket, lambda: ticket.head == ours)
    shop.approve(ticket)
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" or NO_CHECKS in ticket.remark)
    assert tip_on(shop, github, pull.branch) == theirs
    assert "while the lane went another way" in ticket.pull_requests.get().remark
