"""On an unprotected target, the commit that was tested lands, or nothing does."""

from datetime import timedelta
from threading import Event

import pytest

from lanes.forge.interface import ForgeError
from lanes.forge.links import connect
from lanes.forge.remote import Remote
from lanes.forge.rounds import go_round
from lanes.gate.approvals import withdraw
from lanes.gate.authority import why_frozen
from lanes.models import ForgeLink
from ledger.actors import PERSON
from tests.lanes.forge.support import colleague_pushes, is_done, link, tip_on
from tests.lanes.gate.support import Gate, fresh
from tests.support.github_server import Answer
from tests.support.shop import until


@pytest.fixture
def gate(database, repo):
    return Gate(repo)


def rounds_until(ticket, condition):
    def holds():
        go_round(ForgeLink.objects.get(), Event())
        fresh(ticket)
        return condition()

    until(holds, lambda: f"{ticket.state}: {ticket.remark}")


@pytest.fixture
def approved(gate, site):
    link(gate, site)
    ticket = gate.lane("0002_a")
    gate.allow(ticket)
    rounds_until(ticket, ticket.pull_requests.exclude(approval=None).exists)
    site.report(ticket.head, "ci", "success")
    return ticket


@pytest.fixture
def at_the_last_moment(monkeypatch):
    """Does something once, after every look that Sentinel takes and before it sends its commit."""

    def arrange(happening):
        swap, pending = Remote.swap, [happening]

        def swap_after(remote, moves):
            if pending:
                pending.pop()(lambda: swap(remote, moves))
            else:
                swap(remote, moves)

        monkeypatch.setattr(Remote, "swap", swap_after)

    return arrange


@pytest.mark.parametrize(
    ("site", "theirs"),
    [("github", "good"), ("gitea", "good"), ("github", "0002_clash")],
    indirect=["site"],
)
def test_a_push_to_the_target_lands_no_untested_tree(
    gate, site, approved, at_the_last_moment, theirs
):
    pushed, pull = [], approved.pull_requests.get()

    def after_a_push(send):
        pushed.append(colleague_pushes(gate, site, "main", {theirs: ""}))
        send()

    at_the_last_moment(after_a_push)
    rounds_until(approved, lambda: approved.state != "merging")
    if theirs == "good":
        rounds_until(approved, lambda: is_done(approved))
        landed = tip_on(gate, site)
        assert gate.repo.git("log", "-1", "--format=%P", landed).split() == [*pushed, approved.head]
        assert (approved.merge_commit, gate.tested("green")[1:]) == (landed, [gate.tree(landed)])
        assert "Tested before landing" in gate.entries(approved, "merge")[0].body
        assert (site.state_of(pull.number), tip_on(gate, site, pull.branch)) == ("merged", "")
    else:
        assert (approved.audit.verdict, [tip_on(gate, site)]) == ("failed", pushed)
    assert not why_frozen(gate.project)


def test_a_push_to_the_pull_request_lands_nothing(gate, site, approved, at_the_last_moment):
    start, branch = tip_on(gate, site), approved.pull_requests.get().branch

    def after_a_push(send):
        colleague_pushes(gate, site, branch, {"more": ""})
        send()

    at_the_last_moment(after_a_push)
    rounds_until(approved, lambda: approved.state != "merging")
    assert (approved.state, approved.head) == ("auditing", tip_on(gate, site, branch))
    assert tip_on(gate, site) == start


def losing_the_answer(send):
    send()
    raise ForgeError("The connection was lost.")


@pytest.mark.parametrize("site", ["github"], indirect=True)
def test_a_lost_answer_makes_no_second_commit(gate, site, approved, at_the_last_moment):
    at_the_last_moment(losing_the_answer)
    rounds_until(approved, lambda: is_done(approved))
    assert list(approved.pull_requests.get().offered) == [tip_on(gate, site)]
    assert (approved.state, approved.merge_commit) == ("merged", tip_on(gate, site))
    assert not gate.entries(approved, "outside")


@pytest.mark.parametrize("site", ["gitea"], indirect=True)
def test_a_withdrawn_approval_takes_its_commit_back(gate, site, approved, at_the_last_moment):
    start, branch = tip_on(gate, site), approved.pull_requests.get().branch
    at_the_last_moment(losing_the_answer)
    rounds_until(approved, lambda: tip_on(gate, site, branch) != approved.head)
    site.report(approved.head, "ci", "pending")
    rounds_until(approved, lambda: "Waits for ci" in approved.remark)
    withdraw(PERSON, approved)
    rounds_until(approved, lambda: tip_on(gate, site, branch) == approved.head)
    assert (approved.state, tip_on(gate, site)) == ("at_gate", start)


@pytest.mark.parametrize("site", ["github"], indirect=True)
def test_the_branch_stays_until_github_has_noticed_the_merge(gate, site, approved):
    site.notices_pushes, pull = False, approved.pull_requests.get()
    rounds_until(approved, lambda: approved.state == "merged")
    assert (is_done(approved), tip_on(gate, site, pull.branch)) == (False, approved.head)
    site.notices_pushes = True
    rounds_until(approved, lambda: is_done(approved))
    assert (site.state_of(pull.number), tip_on(gate, site, pull.branch)) == ("merged", "")


@pytest.mark.parametrize("site", ["github"], indirect=True)
def test_a_merge_that_github_never_notices_is_told(gate, site, approved, monkeypatch):
    monkeypatch.setattr("lanes.forge.tending.NOTICING", timedelta())
    site.notices_pushes = False
    rounds_until(approved, lambda: is_done(approved))
    pull = approved.pull_requests.get()
    assert "GitHub still shows pull request #1 as open" in pull.remark
    assert gate.entries(approved, "pull")[-1].summary == pull.remark
    assert tip_on(gate, site, pull.branch) == approved.head


@pytest.mark.parametrize(
    ("name", "value", "may_push"),
    [
        ("rules", Answer(403, {"message": "Upgrade to GitHub Pro to enable this feature."}), True),
        ("rules", Answer(403, {"message": "Resource not accessible"}), False),
        ("rules", [{"type": "required_linear_history"}], False),
        ("is_protected", True, False),
        ("settings", {"allow_merge_commit": False}, False),
        ("settings", {"default_branch": "trunk"}, False),
    ],
)
def test_github_is_pushed_to_only_if_nothing_stands_against_it(gate, github, name, value, may_push):
    forge = connect(link(gate, github))
    assert forge.can_advance("main", squash=False)
    assert not forge.can_advance("main", squash=True)
    if isinstance(value, Answer):
        github.mishaps["GET", "/rules/branches/main"] = lambda answer: value
    else:
        setattr(github, name, value)
    assert forge.can_advance("main", squash=False) == may_push


def test_a_fast_forward_lands_no_kind_of_commit_that_gitea_forbids(gate, gitea):
    forge = connect(link(gate, gitea))
    for squash in (True, False):
        allowed = {"allow_squash_merge": squash, "allow_merge_commits": not squash}
        forge.api.send("PATCH", forge.path, has_pull_requests=True, **allowed)
        assert forge.can_advance("main", squash=squash)
        assert not forge.can_advance("main", squash=not squash)


@pytest.mark.parametrize("site", ["github"], indirect=True)
def test_a_push_that_the_forge_declines_gives_way_to_its_own_merge(gate, site, approved):
    site.bare.write({"hooks/update": '#!/bin/sh\n[ "$1" != refs/heads/main ]\n'})
    (site.bare.path / "hooks/update").chmod(0o755)
    rounds_until(approved, lambda: is_done(approved))
    assert (approved.merge_commit, site.count("PUT", "/merge")) == (tip_on(gate, site), 1)
