"""A pull request is merged at the approved head, with green checks, and on a tested tree."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from django.utils import timezone

from lanes.audit.verdict import Check, Verdict, some_of
from lanes.engine.bell import announce
from lanes.forge.desk import Desk, NotYetError
from lanes.forge.feedback import objectors, pass_on_reviews, return_failures
from lanes.forge.interface import CiCheck, ForgeError
from lanes.forge.offers import (
    MOVED,
    make_offer,
    may_offer,
    seen_through,
    send_offer,
    take_back_offer,
)
from lanes.forge.publishing import push, refuse_unless_free, trial_merge
from lanes.forge.tending import tend
from lanes.forge.wording import commit_message
from lanes.gate.approvals import waiting_approvals
from lanes.gate.cars import Car, check_tree, objections
from lanes.gate.derail import derail
from lanes.gate.merges import note_landing
from lanes.gate.rehearsal import was_accepted
from lanes.gate.train import left_as_moved, note_waiting
from lanes.models import Approval, PullRequest

# A quick check can pass before a slow one has shown up at all.
SETTLING = timedelta(seconds=10)


def merge_if_ready(desk: Desk, approval: Approval) -> None:
    pull = PullRequest.objects.filter(approval=approval, state=PullRequest.State.OPEN).first()
    refuse_unless_free(desk, approval)
    if pull is None or green_checks(desk, pull, approval) is None:
        return
    onto, car = trial_merge(desk, approval)
    if car is None:
        return
    project, audit = desk.project, approval.audit
    tested = check_tree(project, car.commit, onto, desk.cancel)
    if desk.cancel.is_set():
        return
    if (found := objections(tested)) and not was_accepted(audit, onto, found):
        derail(audit, onto, found)
        return
    refuse_unless_free(desk, approval)
    how = "Did not pass; approved by override" if approval.override else "Approved"
    status = f"{how}, and green when merged with {project.target_branch} at {onto[:7]}."
    desk.set_status(pull, audit.commit, True, status)
    # The suite may have run for a long while, so everything is looked at once more.
    if (passed := green_checks(desk, pull, approval)) is None or left_as_moved(approval.ticket):
        return
    if obstacle := desk.forge.pull(pull.number).obstacle:
        raise NotYetError(f"{desk.link} would not merge {pull} yet. {obstacle}")
    if desk.remote.tip(project.target_branch) != onto:
        raise NotYetError(MOVED.format(project.target_branch))
    theirs = [Check(f"{desk.link}: {check.name}", Verdict.PASSED, "passed") for check in passed]
    commit, send = way_to_land(desk, pull, approval, onto, car)
    note_landing(project, [approval], [onto, commit], [*tested, *theirs])
    merge(desk, pull, approval, send)


def way_to_land(
    desk: Desk, pull: PullRequest, approval: Approval, onto: str, car: Car
) -> tuple[str, Callable[[], None]]:
    """The commit that is meant to land, and the request that lands it."""
    if may_offer(desk, pull):
        offer = make_offer(desk, pull, approval, onto, car.tree)
        return offer.commit, partial(send_offer, desk, pull, offer)
    take_back_offer(desk, pull)
    asked = pull.number, approval.audit.commit, commit_message(approval)
    return car.commit, partial(desk.forge.merge, *asked, squash=desk.project.squash)


def merge(desk: Desk, pull: PullRequest, approval: Approval, send: Callable[[], None]) -> None:
    """If the answer is lost, the landing stays noted until `tend` has seen how it went."""
    try:
        send()
    except ForgeError as error:
        if error.is_refusal:
            waiting_approvals(desk.project).filter(pk=approval.pk).update(landing={})
        if error.status in (405, 409):
            raise NotYetError(f"{desk.link} would not merge {pull} yet. {error}") from None
        raise
    note_waiting([approval], "")
    tend(desk, pull)


def green_checks(desk: Desk, pull: PullRequest, approval: Approval) -> list[CiCheck] | None:
    """None if the lane has left the train. While it has to wait, this raises."""
    commit, target = approval.audit.commit, desk.project.target_branch
    shown = seen_through(desk, pull, desk.forge.pull(pull.number))
    if shown.merge_commit or not shown.is_open:
        tend(desk, pull)
        return None
    if shown.head != commit:
        if push(desk, pull, approval):
            raise NotYetError(f"Waits for {desk.link} to show {commit[:7]} in {pull}.")
        return None
    if shown.base != target:
        raise NotYetError(f"Somebody has aimed {pull} at {shown.base}. Aim it at {target} again.")
    checks, reviews = desk.forge.checks(commit, target), desk.forge.reviews(pull.number)
    note_checks(pull, checks)
    if failed := [check for check in checks if check.state == "failed"]:
        return_failures(desk, pull, approval, failed)
        return None
    if pass_on_reviews(desk, pull, reviews):
        return None
    if why := why_not_green(desk, pull, checks):
        raise NotYetError(why)
    if names := objectors(reviews):
        raise NotYetError(f"Waits for {some_of(names)}, who asked for changes, to approve {pull}.")
    return [check for check in checks if check.state == "passed"]


def why_not_green(desk: Desk, pull: PullRequest, checks: Sequence[CiCheck]) -> str:
    if waiting := [check.name for check in checks if check.state == "waiting"]:
        return f"Waits for {some_of(waiting)} on {desk.link}."
    if not any(check.state == "passed" for check in checks):
        return f"No check has passed on {desk.link}, and no checks is not green."
    if timezone.now() < pull.checks_since + SETTLING:
        return "Waits for any late checks, and then for a test of the tree that would land."
    return ""


def note_checks(pull: PullRequest, checks: Sequence[CiCheck]) -> None:
    """For the page. The ledger gets them when they fail, or with the merge."""
    rows = [
        {"name": name, "state": state, "url": url if url.startswith(("https:", "http:")) else ""}
        for name, state, url in sorted((check.name, check.state, check.url) for check in checks)
    ]
    if rows != pull.checks:
        pull.change(checks=rows, checks_since=timezone.now())
        announce()
