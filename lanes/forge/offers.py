"""Landing the very commit that was tested, where a forge allows it.

A forge's own merge takes the target as it finds it. Sentinel's commit has the tested target as its
parent, so it lands as a fast-forward or not at all. Each such commit is an offer.
"""

from lanes.forge.desk import Desk, NotYetError
from lanes.forge.interface import Advance, ForgeError, Pull
from lanes.forge.wording import commit_message
from lanes.gate.cars import parents_of
from lanes.models import Approval, PullRequest

MOVED = "{} has moved, so the new tree is tested first."


def make_offer(desk: Desk, pull: PullRequest, approval: Approval, onto: str, tree: str) -> Advance:
    """Saved before it is sent. A retry makes no second, which would start CI and signing again."""
    project, head = desk.project, approval.audit.commit
    terms = {"approval": approval.pk, "head": head, "onto": onto, "squash": project.squash}
    commit = next((made for made, known in pull.offered.items() if known == terms), "")
    if not commit:
        parents, message = parents_of(project, onto, approval.audit), commit_message(approval)
        commit = project.repository.make_commit(tree, parents, message, as_user=True)
        project.repository.keep(str(approval.ticket), commit)
        pull.change(offered=pull.offered | {commit: terms})
    base = project.target_branch
    return Advance(pull.number, pull.branch, head, base, onto, commit, list(pull.offered))


def may_offer(desk: Desk, pull: PullRequest) -> bool:
    project = desk.project
    was_declined = any(offer.get("declined") for offer in pull.offered.values())
    return not was_declined and desk.forge.can_advance(project.target_branch, squash=project.squash)


def send_offer(desk: Desk, pull: PullRequest, offer: Advance) -> None:
    target = offer.base
    try:
        desk.forge.advance(desk.remote, offer)
    except ForgeError as error:
        if error.is_refusal:
            raise
        if desk.remote.tip(target) not in (offer.onto, offer.commit):
            raise NotYetError(MOVED.format(target)) from None
        # A rule that the API does not show, such as a hook. The forge's own merge is tried next.
        if "[remote rejected]" in str(error):
            pull.offered[offer.commit]["declined"] = True
            pull.change(offered=pull.offered)
        raise


def seen_through(desk: Desk, pull: PullRequest, shown: Pull) -> Pull:
    """An offer stands for the head that it merges, and has landed if the target has moved to it."""
    if offer := pull.offered.get(shown.head):
        shown = shown._replace(head=offer["head"])
    if pull.offered and shown.merge_commit not in pull.offered:
        target = desk.remote.fetch_target()
        for commit, offer in pull.offered.items():
            # Not as a second parent, which is where a merge by hand would put it.
            line = ("rev-list", "--first-parent", f"{offer['onto']}..{target}")
            if commit in desk.project.repository.git(*line).text.split():
                base = desk.project.target_branch
                return shown._replace(head=offer["head"], base=base, merge_commit=commit)
    return shown


def take_back_offer(desk: Desk, pull: PullRequest) -> None:
    """The branch is left at the lane's own commit."""
    if pull.offered and (tip := desk.remote.tip(pull.branch)) in pull.offered:
        desk.remote.swap({pull.branch: (tip, pull.offered[tip]["head"])})
