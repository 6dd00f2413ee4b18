"""Merged, pushed, deployed and verified are four states of a merge, each with its own proof."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import transaction

from lanes.actions.projects import change_settings
from lanes.gate.authority import merges_of
from lanes.models import Approval, Project, Purpose, Release, State, Ticket
from lanes.workspace.errors import WorkspaceError
from ledger.actors import SENTINEL, Actor, Refusal

UNVERIFIED = "Not done until it is verified."
# Each is a field of an approval.
STAGES: dict[str, str] = {
    Purpose.PUSH: "pushed",
    Purpose.DEPLOY: "deployed",
    Purpose.VERIFY: "verified",
}


class Stage(NamedTuple):
    name: str
    is_reached: bool
    # The release that proves it, if one does.
    release_id: int | None = None


def with_stages(project: Project, merges: Sequence[Approval]) -> list[tuple[Approval, list[Stage]]]:
    """Each merge with the stages that it has reached, and those that the project still has."""
    purposes = set(project.actions.values_list("purpose", flat=True))
    purposes |= {Purpose.VERIFY} if project.verify_command else set()
    pushed_by_hand = at_the_remote(project, [merge.landing["commit"] for merge in merges])

    def stages_of(merge: Approval) -> list[Stage]:
        stages = [Stage("merged", True)]
        for purpose, name in STAGES.items():
            proof = getattr(merge, f"{name}_id")
            is_reached = proof or (name == "pushed" and merge.landing["commit"] in pushed_by_hand)
            if is_reached or purpose in purposes:
                stages.append(Stage(name, bool(is_reached), proof))
        return stages

    return [(merge, stages_of(merge)) for merge in merges]


def at_the_remote(project: Project, commits: Sequence[str]) -> set[str]:
    """As far as the user's own remote-tracking branch knows."""
    with suppress(WorkspaceError):
        if commits and (remote := project.target.remote()):
            tracking = f"^refs/remotes/{remote}/{project.target_branch}"
            unpushed = project.repository.git("rev-list", *commits, tracking).text.split()
            return set(commits) - set(unpushed)
    return set()


def stage_to_verify(project: Project) -> str:
    """The last that the project has, since only then is there anything to verify."""
    purposes = set(project.actions.values_list("purpose", flat=True))
    return next((STAGES[p] for p in (Purpose.DEPLOY, Purpose.PUSH) if p in purposes), "merged")


def history_of(release: Release) -> set[str]:
    return set(release.project.repository.git("rev-list", release.commit, check=False).text.split())


def note_shipped(release: Release, history: Collection[str]) -> None:
    """Every merge in the history of a release that succeeded has reached its stage."""
    project, stage = release.project, STAGES.get(release.purpose)
    if stage is None or (stage == "verified" and release.quarantines.exists()):
        return
    if stage == "verified":
        dismiss_failed_verifications(project)
    merges = merges_of(project).filter(**{stage: None}).select_related("ticket")
    if stage == "verified" and (earlier := stage_to_verify(project)) != "merged":
        merges = merges.exclude(**{earlier: None})
    for merge in merges:
        if merge.landing["commit"] in history:
            setattr(merge, stage, release)
            merge.save()
            summary = f"{merge.ticket} is {stage}, by {release}"
            merge.ticket.record(SENTINEL, stage, summary, commit=release.commit, release=release.pk)
            if stage == "verified":
                same = Ticket.objects.filter(state=State.MERGED, audit=merge.audit_id)
                same.update(remark="")
    verify_after(project, stage, release.commit)


def doubt_verification(release: Release) -> None:
    """Its tickets are no longer done, until another verification passes."""
    merges = Approval.objects.filter(verified=release)
    tickets = Ticket.objects.filter(state=State.MERGED, audit__in=merges.values("audit"))
    tickets.update(remark=UNVERIFIED)
    merges.update(verified=None)


@transaction.atomic
def set_verify_command(actor: Actor, project: Project, command: str) -> None:
    change_settings(actor, project, {"verify_command": command})
    if not command:
        project.tickets.filter(state=State.MERGED, remark=UNVERIFIED).update(remark="")


def verify_after(project: Project, stage: str, commit: str) -> None:
    if project.verify_command and stage == stage_to_verify(project):
        queue_verification(SENTINEL, project, commit)


@transaction.atomic
def verify_again(actor: Actor, project: Project) -> Release:
    actor.must_be_person("run the verify command")
    if not project.verify_command:
        raise Refusal(f"{project} has no verify command.")
    stage = stage_to_verify(project)
    if stage == "merged":
        return queue_verification(actor, project, project.target.tip())
    purpose = next(purpose for purpose in STAGES if STAGES[purpose] == stage)
    done = project.releases.filter(purpose=purpose, state=Release.State.DONE)
    if last := done.order_by("changed_at").last():
        return queue_verification(actor, project, last.commit)
    raise Refusal(f"Nothing has been {stage} yet, so there is nothing to verify.")


def queue_verification(actor: Actor, project: Project, commit: str) -> Release:
    """One that has not begun is brought up to date, so that a run of merges is verified once."""
    dismiss_failed_verifications(project)
    earlier = project.releases.filter(purpose=Purpose.VERIFY)
    release = earlier.filter(state=Release.State.APPROVED, has_checkout=False).first()
    release = release or Release(project=project, name="Verification", purpose=Purpose.VERIFY)
    release.proposer, release.commit, release.minutes = actor.name, commit, project.check_minutes
    release.steps = [*setup_steps(project), ["Verify", project.verify_command]]
    release.move(Release.State.APPROVED)
    release.record(actor, f"Queued the verification of {commit[:7]}", project.verify_command)
    return release


def dismiss_failed_verifications(project: Project) -> None:
    """A later one speaks for them."""
    failed = project.releases.filter(state__in=(Release.State.FAILED, Release.State.UNKNOWN))
    failed.filter(purpose=Purpose.VERIFY).update(is_dismissed=True)


def setup_steps(project: Project) -> list[list[str]]:
    return [["Setup", project.setup_command]] if project.setup_command else []
