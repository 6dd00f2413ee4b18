"""A push that did not go through the gate. Git's remote-tracking branch is the proof of it."""

from django.db import transaction
from django.db.models import Q

from lanes.gate.authority import merges_of
from lanes.gate.releases import UNDER_WAY
from lanes.gate.shipping import history_of, note_shipped, queue_verification, stage_to_verify
from lanes.models import Project, Purpose, Release
from ledger.actors import SENTINEL

# By the project's path: the remote's tip and the newest merge, when its history was last read.
looked_at: dict[str, tuple[str, int]] = {}


def look_for_a_push(project: Project) -> None:
    """Only where something follows from one. Elsewhere the pages ask git when they are shown."""
    if not project.verify_command and not project.actions.filter(purpose=Purpose.PUSH).exists():
        return
    unpushed = merges_of(project).filter(pushed=None).order_by("landed_at")
    if not (newest := unpushed.last()) or not (remote := project.target.remote()):
        return
    repository = project.repository
    tip = repository.resolve(f"refs/remotes/{remote}/{project.target_branch}")
    if not tip or looked_at.get(project.path) == (tip, newest.pk):
        return
    # What others have pushed on top is not run until the target has it too.
    commit = repository.git("merge-base", tip, project.target.ref, check=False).text
    push = Release(project=project, name="Push", purpose=Purpose.PUSH, commit=commit)
    if not commit or note_push(push, remote, history_of(push)):
        looked_at[project.path] = tip, newest.pk


@transaction.atomic
def note_push(push: Release, remote: str, history: set[str]) -> bool:
    """False while an action may be making the push, or a verification may be too early for it."""
    project = push.project
    pushing = Q(purpose=Purpose.PUSH, state=Release.State.RUNNING)
    if project.releases.filter(pushing | Q(purpose=Purpose.VERIFY, state__in=UNDER_WAY)).exists():
        return False
    unpushed = merges_of(project).filter(pushed=None)
    if not (pushed := [merge for merge in unpushed if merge.landing["commit"] in history]):
        return True
    push.proposer = SENTINEL.name
    push.reason = f"Seen in {remote}/{project.target_branch}. Sentinel did not see it being made."
    push.move(Release.State.DONE)
    push.record(SENTINEL, f"Noticed a push of {push.commit[:7]} to {remote}", push.reason)
    note_shipped(push, history)
    # Its merges were verified as they landed, which fails if the push is what puts them live.
    is_owed = stage_to_verify(project) == "merged" and not all(m.verified_id for m in pushed)
    if project.verify_command and is_owed:
        queue_verification(SENTINEL, project, push.commit)
    return True
