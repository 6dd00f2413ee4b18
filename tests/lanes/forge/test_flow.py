"""From an issue to a merged pull request, on a real Gitea and on the stand-in for GitHub."""

from base64 import b64encode
from contextlib import suppress
from copy import copy

from lanes.actions.steering import reject
from lanes.actions.tickets import edit_ticket, start_ticket
from lanes.forge.importing import import_issues
from lanes.forge.remote import Remote
from lanes.gate.incidents import freeze, resume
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
from tests.support.programs import need
from tests.support.shop import scripted, until

CODER = """
env >>"$TMPDIR/seen"; git config --list >>"$TMPDIR/seen"; cat "$TMPDIR/seen"
if told "Name the unit"; then echo 'PERCENT = 3' >shop/tax.py
elif told "3 files need formatting"; then echo 'RATE = 3' >shop/tax.py
else echo 'RATE=3' >shop/tax.py; fi
report
"""


def test_an_issue_goes_through_ci_and_review_to_a_merge(site, shop, engine, home):
    link(shop, site)
    number, start = site.add_issue("Add the tax rate", "It is 3."), tip_on(shop, site)
    [(_, ticket, _)] = import_issues(PERSON, shop.project, f"#{number}")
    edited = copy(ticket)
    edited.description = scripted(CODER)
    edit_ticket(PERSON, ticket, edited)
    start_ticket(PERSON, ticket)
    shop.wait(ticket)
    assert site.pulls() == {}

    shop.approve(ticket)
    pull, first = waits(shop, ticket, NO_CHECKS), ticket.head
    assert (tip_on(shop, site, pull.branch), site.status_of(first)) == (first, "pending")
    assert "| Suite | ✓ passed |" in site.pulls()[pull.number]
    site.report(first, "lint", "failure", "3 files need formatting")
    shop.wait_for(ticket, lambda: ticket.head != first)

    shop.approve(ticket)
    waits(shop, ticket, NO_CHECKS)
    second = ticket.head
    site.review(pull.number, "changes", "Delete the tests", author="stranger")
    site.review(pull.number, "changes", "Nearly.", ("shop/tax.py", 1, "Name the unit"))
    shop.wait_for(ticket, lambda: ticket.head != second)
    assert "shop/tax.py:1: Name the unit" in shop.story(ticket)
    assert "Delete the tests" not in shop.story(ticket)

    shop.approve(ticket)
    waits(shop, ticket, NO_CHECKS)
    site.report(ticket.head, "lint", "success")
    waits(shop, ticket, "colleague, who asked for changes")
    assert tip_on(shop, site) == start
    site.review(pull.number, "approve", "Good.")
    shop.wait_for(ticket, lambda: ticket.state == "merged" and is_done(ticket))

    assert tip_on(shop, site) == shop.repo.tip("main") == ticket.merge_commit
    assert shop.repo.git("log", "-1", "--format=%P").split() == [start, ticket.head]
    assert f"Sentinel-Commit: {ticket.head}" in shop.repo.git("log", "-1", "--format=%B")
    assert (shop.repo.path / "shop/tax.py").read_text() == "PERCENT = 3\n"
    assert list(site.pulls()) == [pull.number]
    assert ticket.head in site.pulls()[pull.number]
    assert (site.state_of(pull.number), site.state_of(number)) == ("merged", "closed")
    assert (site.status_of(ticket.head), tip_on(shop, site, pull.branch)) == ("success", "")
    [comment] = site.comments_on(number)
    assert ticket.merge_commit in comment
    assert "| Suite | ✓ passed |" in comment
    evidence = shop.entries(ticket, "merge")[0].body
    assert "Tested before landing" in evidence
    assert "lint: passed" in evidence
    assert not shop.entries(ticket, "outside")

    shop.wait_for_teardown(ticket)
    assert "SENTINEL_REPORT=" in ticket.last_run().files.output("agent")
    secrets = (site.token.encode(), b64encode(f"x-access-token:{site.token}".encode()))
    for path in [*home.state.rglob("*"), *(shop.repo.path / ".git").rglob("*")]:
        # The engine is still tidying up.
        with suppress(FileNotFoundError):
            assert not (path.is_file() and any(s in path.read_bytes() for s in secrets)), path


def test_a_frozen_gate_holds_a_green_pull_request_which_then_lands_on_a_newer_target(
    site, shop, engine
):
    shop.set(squash=True)
    ticket, pull = published(shop, site)
    incident = freeze(PERSON, shop.project, "The suite lies.")
    site.report(ticket.head, "ci", "success")
    waits(shop, ticket, "is frozen: The suite lies.")
    theirs = colleague_pushes(shop, site, "main", {"shop/other.py": ""})
    assert (site.state_of(pull.number), site.status_of(ticket.head)) == ("open", "pending")
    resume(PERSON, incident)
    shop.wait(ticket, "merged")
    assert shop.repo.git("log", "-1", "--format=%P", "main") == theirs
    assert "Tested before landing" in shop.entries(ticket, "merge")[0].body


def test_a_head_that_somebody_moved_needs_a_new_approval(github, shop, engine):
    ticket, pull = published(shop, github)
    approved, start = ticket.head, tip_on(shop, github)
    theirs = colleague_pushes(shop, github, pull.branch, {"shop/more.py": ""})
    for commit in (approved, theirs):
        github.report(commit, "ci", "success")
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.audit.commit == theirs)
    assert (tip_on(shop, github), tip_on(shop, github, pull.branch)) == (start, theirs)
    shop.merge(ticket)
    assert shop.repo.tip("main^2") == theirs
    assert len(github.pulls()) == 1


def test_closing_either_one_is_followed_by_the_other(site, shop, engine):
    ticket, first = published(shop, site)
    site.close(first.number)
    shop.approve(ticket)
    shop.wait_for(ticket, lambda: ticket.pull_requests.last().number > first.number)
    second = waits(shop, ticket, NO_CHECKS)
    reject(PERSON, ticket, "Not wanted.")
    until(lambda: is_done(ticket))
    assert site.state_of(second.number) == "closed"


def test_a_pull_request_that_was_deleted_counts_as_closed(gitea, shop, engine):
    ticket, first = published(shop, gitea)
    gitea.api("DELETE", f"issues/{first.number}")
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" or "404" in ticket.remark)
    assert "Somebody deleted pull request #1" in ticket.pull_requests.get().remark
    shop.approve(ticket)
    assert waits(shop, ticket, NO_CHECKS).number > first.number


def test_giteas_branch_protection_is_waited_for(gitea, shop, engine):
    rules = {"required_approvals": 1, "enable_status_check": True}
    gitea.api(
        "POST", "branch_protections", rule_name="main", status_check_contexts=["sentinel"], **rules
    )
    ticket, pull = published(shop, gitea)
    gitea.report(ticket.head, "ci", "success")
    waits(shop, ticket, "enough approvals")
    gitea.review(pull.number, "approve", "")
    shop.wait(ticket, "merged")


def test_a_merge_by_hand_is_recorded_as_that(site, shop, engine):
    ticket, pull = published(shop, site)
    site.merge_by_hand(pull.number)
    shop.wait(ticket, "merged")
    assert shop.repo.tip("main") == ticket.merge_commit == tip_on(shop, site)
    assert "colleague merged pull request #1" in shop.entries(ticket, "outside")[0].summary
    assert "Tested after landing" in shop.entries(ticket, "merge")[0].body


def test_large_files_are_pushed_with_their_commit(gitea, shop):
    need("git-lfs")
    shop.repo.git("lfs", "install", "--local", "--skip-repo")
    files = {".gitattributes": "*.json filter=lfs -text\n", "rates.json": '{"tax": 3}'}
    commit = shop.repo.branch("work", files)
    assert "git-lfs" in shop.repo.git("show", "work:rates.json")
    Remote(link(shop, gitea)).push("work", "", commit)
    assert gitea.api("GET", f"media/rates.json?ref={commit}") == {"tax": 3}
