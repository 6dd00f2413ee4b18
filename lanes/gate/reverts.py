"""Undoing a merge is a ticket like any other, and passes the same gate."""

from django.db import transaction

from lanes.actions.audits import begin_audit
from lanes.actions.tickets import add_ticket, start_ticket
from lanes.gate.merges import one_line
from lanes.models import Approval, State, Ticket
from ledger.actors import Actor, Refusal


def revert(actor: Actor, merge: Approval, reason: str) -> Ticket:
    actor.must_be_person("revert a merge")
    if not (reason := reason.strip()):
        raise Refusal("Say what went wrong. It goes into the revert's commit message.")
    refuse_if_not_revertible(merge)
    original, project = merge.ticket, merge.ticket.project
    task = f"Revert {original}: {one_line(original.title)}"
    undoes = f"This reverts commit {merge.landing['commit']}."
    head, conflicts = reverting_commit(merge, f"{task}\n\n{undoes}\n\n{one_line(reason)}\n")
    has_coder = bool(project.coder_agent)
    ticket = Ticket(project=project, task=task, description=undoes, head=head)
    ticket.kind = Ticket.Kind.CHANGE if has_coder else Ticket.Kind.ELSEWHERE
    # What it does is settled, so it needs no plan.
    ticket.process = Ticket.Process.DIRECT
    ticket.tell(f"The person's reason for the revert:\n\n{reason}")
    if conflicts:
        ticket.tell(
            f"Your lane starts from a commit that undoes {original}. Merge "
            f"{project.target_branch} into it, and resolve: {', '.join(conflicts)}."
        )
    with transaction.atomic():
        refuse_if_not_revertible(merge)
        add_ticket(actor, ticket)
        project.repository.keep(str(ticket), head)
        merge.revert = ticket
        merge.save()
        summary = f"Asked for {original} to be reverted, in {ticket}"
        original.record(actor, "revert", summary, reason, merge.landing["commit"], escaped=True)
        if conflicts and has_coder:
            start_ticket(actor, ticket)
        else:
            begin_audit(actor, ticket, head, None)
    return ticket


def refuse_if_not_revertible(merge: Approval) -> None:
    merge.refresh_from_db()
    if objection := why_not_revertible(merge):
        raise Refusal(objection)


def why_not_revertible(merge: Approval) -> str:
    if merge.outcome != Approval.Outcome.USED:
        return f"{merge.ticket} has not been merged."
    if merge.revert and merge.revert.state != State.REJECTED:
        return f"{merge.revert} already reverts {merge.ticket}."
    if merge.landing["before"] == merge.landing["commit"]:
        return f"{merge.ticket} was merged outside Sentinel, so revert it there too."
    return ""


def reverting_commit(merge: Approval, message: str) -> tuple[str, tuple[str, ...]]:
    """On top of the target if it applies there. Otherwise on the merge, with the conflicts."""
    project, commit = merge.ticket.project, merge.landing["commit"]
    repository, target = project.repository, project.target.newest()
    if not repository.contains(target, commit):
        raise Refusal(f"{project.target_branch} no longer holds {commit[:7]}.")
    tree = repository.tree_of(merge.landing["before"])
    applied = repository.merge(target, repository.make_commit(tree, [commit], message))
    if not applied.conflicts and applied.tree == repository.tree_of(target):
        raise Refusal(f"{project.target_branch} no longer has any change of {merge.ticket}.")
    tree, parent = (tree, commit) if applied.conflicts else (applied.tree, target)
    return repository.make_commit(tree, [parent], message, as_user=True), applied.conflicts
