"""Defining, proposing and approving outward actions. Anybody may propose; a person approves."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q, QuerySet

from lanes.gate.authority import why_frozen
from lanes.gate.shipping import history_of, note_shipped, setup_steps
from lanes.models import Action, Project, Purpose, Release, State, Ticket
from lanes.models.project import pairs
from lanes.models.ticket import NEEDS_THE_PERSON
from ledger.actors import Actor, Refusal
from ledger.chain import record

UNSETTLED = (Release.State.FAILED, Release.State.UNKNOWN)
UNDER_WAY = (Release.State.APPROVED, Release.State.RUNNING)


@transaction.atomic
def define_action(actor: Actor, action: Action, values: Mapping[str, object]) -> Action:
    actor.must_be_person("define an action")
    if action.pk:
        action.refresh_from_db()
        action.version += 1
    for name, value in values.items():
        setattr(action, name, value)
    if action.project.actions.filter(name__iexact=action.name).exclude(pk=action.pk).exists():
        raise Refusal(f"{action.project} already has an action named {action}.")
    action.save()
    proposals = action.releases.filter(state=Release.State.PROPOSED)
    proposals.update(name=action.name, purpose=action.purpose)
    body = f"{action.purpose}: {action.command}\n{action.keys}".strip()
    record(actor, "settings", f"Defined the action {action}", body, project_id=action.project_id)
    return action


@transaction.atomic
def remove_action(actor: Actor, action: Action) -> None:
    actor.must_be_person("remove an action")
    for release in action.releases.filter(state=Release.State.PROPOSED):
        decline(actor, release)
    record(actor, "settings", f"Removed the action {action}", project_id=action.project_id)
    action.delete()


@transaction.atomic
def propose(
    actor: Actor, action: Action, reason: str = "", ticket: Ticket | None = None, commit: str = ""
) -> Release:
    """For a ticket or for a commit. Asking twice gives the same proposal."""
    release, is_new = Release.objects.get_or_create(
        project=action.project,
        action=action,
        ticket=ticket,
        commit=commit,
        state=Release.State.PROPOSED,
        defaults={
            "name": action.name,
            "purpose": action.purpose,
            "proposer": actor.name,
            "reason": reason.strip(),
        },
    )
    if is_new:
        release.record(actor, f"Proposed {release}", release.reason)
    return release


def commit_for(release: Release) -> str:
    """Only an evaluation, which is sandboxed, may run on a ticket that has not been merged."""
    ticket = release.ticket
    if release.commit or ticket is None:
        return release.commit
    is_testable = release.purpose == Purpose.EVALUATION and ticket.state in NEEDS_THE_PERSON
    return ticket.merge_commit or (ticket.head if is_testable else "")


def steps_of(project: Project, action: Action) -> list[list[str]]:
    setup = [] if action.purpose == Purpose.PUSH else setup_steps(project)
    if action.purpose == Purpose.EVALUATION:
        return [*setup, *map(list, pairs(action.command, ":").items())]
    return [*setup, [action.name, action.command]]


def why_stopped_by_freeze(release: Release) -> str:
    """Verifying, and deriving a quarantined evaluation again, are part of ending a freeze."""
    repeats = Release.objects.filter(quarantines__repeat=release, purpose=Purpose.EVALUATION)
    is_exempt = release.purpose == Purpose.VERIFY or repeats.exists()
    return "" if is_exempt else why_frozen(release.project)


def why_not_releasable(release: Release) -> str:
    project, commit = release.project, commit_for(release)
    if not commit:
        moment = "at the gate" if release.purpose == Purpose.EVALUATION else "merged"
        return f"It can be approved once {release.ticket} is {moment}."
    if not release.is_sandboxed and not project.repository.contains(project.target.ref, commit):
        return f"It runs with your credentials, and {project.target_branch} lacks {commit[:7]}."
    return why_stopped_by_freeze(release)


@transaction.atomic
def approve_release(actor: Actor, release: Release, commit: str, version: int) -> None:
    """`commit` and `version` are the ones that the person was shown."""
    actor.must_be_person("approve an outward action")
    release.expect(Release.State.PROPOSED)
    project, action = release.project, release.action
    if objection := why_not_releasable(release):
        raise Refusal(f"{release} cannot be approved. {objection}")
    if action is None or (commit, version) != (commit_for(release), action.version):
        raise Refusal(f"{release} has changed since this page was opened. Look at it again.")
    project.repository.keep(f"release-{release.pk}", commit)
    release.commit, release.steps = commit, steps_of(project, action)
    release.keys, release.minutes = action.keys, action.minutes
    release.move(Release.State.APPROVED)
    release.record(actor, f"Approved {release}", "\n".join(map(": ".join, release.steps)))


@transaction.atomic
def decline(actor: Actor, release: Release) -> None:
    actor.must_be_person("decline an outward action")
    release.expect(Release.State.PROPOSED, Release.State.APPROVED)
    release.move(Release.State.DECLINED)
    release.record(actor, f"Declined {release}")


@transaction.atomic
def stop(actor: Actor, release: Release) -> None:
    actor.must_be_person("stop an outward action")
    release.expect(Release.State.RUNNING)
    release.move(Release.State.RUNNING, "You stopped it.")
    release.record(actor, f"Stopped {release}")


@transaction.atomic
def resume(actor: Actor, release: Release) -> None:
    """At the first unfinished step. Any other action needs a new approval to run again."""
    actor.must_be_person("resume an evaluation")
    release.expect(*UNSETTLED)
    if release.purpose != Purpose.EVALUATION or release.is_dismissed:
        raise Refusal(f"The approval of {release} has been used. Propose it again.")
    if release.quarantines.exists():
        raise Refusal(f"{release} is quarantined, so it cannot go on. Propose it again.")
    release.move(Release.State.APPROVED)
    release.record(actor, f"Resumed {release}")


@transaction.atomic
def dismiss(actor: Actor, release: Release) -> None:
    actor.must_be_person("dismiss an outward action")
    release.expect(*UNSETTLED)
    release.is_dismissed = True
    release.save()
    release.record(actor, f"Dismissed {release}, which stays {release.state}")


def attest(actor: Actor, release: Release) -> None:
    """The person has looked, and an action that was cut off did take effect."""
    actor.must_be_person("say what became of an outward action")
    history = history_of(release)
    with transaction.atomic():
        release.expect(Release.State.UNKNOWN)
        if release.is_sandboxed:
            raise Refusal(f"Only its own result can pass {release}. Run it again.")
        release.move(Release.State.DONE, "On your word. Sentinel did not see it end.")
        release.record(actor, f"Said that {release} took effect", release.remark)
        note_shipped(release, history)


def releases_needing_you() -> QuerySet[Release]:
    is_ripe = Q(ticket=None) | ~Q(commit="") | Q(ticket__state=State.MERGED)
    is_ripe |= Q(purpose=Purpose.EVALUATION, ticket__state__in=NEEDS_THE_PERSON)
    wanted = Q(is_ripe, state=Release.State.PROPOSED) | Q(state__in=UNSETTLED, is_dismissed=False)
    return Release.objects.filter(wanted).select_related("project", "ticket")
