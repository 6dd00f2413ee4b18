"""The record of a merge, in the ledger and in git. They agree, wherever a crash falls."""

from collections.abc import Sequence
from textwrap import indent
from threading import Lock

from django.db import transaction
from django.utils import timezone

from lanes.audit.verdict import Check
from lanes.gate.approvals import waiting_approvals
from lanes.gate.authority import is_in_force, refuse_if_frozen
from lanes.gate.cars import parents_of
from lanes.gate.shipping import UNVERIFIED, verify_after
from lanes.models import Approval, Project, State
from lanes.review.paired import description_of
from lanes.workspace.changes import changes_between, touched_paths
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.repository import SENTINEL_IDENTITY
from ledger import chain
from ledger.actors import SENTINEL, Refusal
from ledger.models.entry import storable
from memory.notes import mark_stale

NOTES_REF = "refs/notes/sentinel"
# Of two notes that are added at once, git keeps only one.
NOTING = Lock()


def make_merge_commits(
    project: Project, approvals: Sequence[Approval], onto: str, trees: Sequence[str]
) -> list[str]:
    """As the user, with the trees that were tested. A lane that is in already needs none."""
    repository, top, commits = project.repository, onto, []
    for approval, tree in zip(approvals, trees, strict=True):
        if not repository.contains(top, approval.audit.commit):
            message = merge_message(approval, squashed=project.squash)
            parents = parents_of(project, top, approval.audit)
            top = repository.make_commit(tree, parents, message, as_user=True)
        commits.append(top)
    return commits


def merge_message(approval: Approval, *, squashed: bool) -> str:
    ticket, title = approval.ticket, one_line(approval.ticket.title)
    subject = f"{title} ({ticket})" if squashed else f"Merge {ticket}: {title}"
    trailers = [f"Sentinel-Ticket: {ticket}", f"Sentinel-Commit: {approval.audit.commit}"]
    if approval.override:
        trailers.append(f"Sentinel-Override: {one_line(approval.override)}")
    if grant := approval.grant:
        trailers.append(f"Sentinel-Grant: {grant.pk} {one_line(grant.words)}")
    # Indented, so that no line of a reviewer's can pass for a trailer.
    description = indent(description_of(ticket).replace("\0", "").strip(), "  ")
    return "\n\n".join(filter(None, [subject, description, "\n".join(trailers)])) + "\n"


def one_line(text: str) -> str:
    """Git refuses a message that holds a NUL."""
    return " ".join(text.replace("\0", " ").split())


@transaction.atomic
def note_landing(
    project: Project, approvals: Sequence[Approval], line: Sequence[str], checks: Sequence[Check]
) -> None:
    """Written before the target moves. From here on, the approvals cannot be withdrawn.

    `line` is the commit that they land on, and then one for each approval.
    """
    refuse_if_frozen(project)
    if terms_of(Project.objects.get(pk=project.pk)) != terms_of(project):
        raise Refusal("The project's settings changed while the tree was tested.")
    for approval, before, commit in zip(approvals, line, line[1:], strict=False):
        landing = {
            "before": before,
            "commit": commit,
            "tested": line[-1],
            "tested_on": line[0],
            "evidence": [f"{check.name}: {check.measured}" for check in checks],
            "checks": [check.name for check in checks],
            "runs": [run for check in checks for run in check.runs],
        }
        if approval.grant and not is_in_force(approval.grant):
            raise Refusal(f"The grant that approved {approval.ticket} is no longer in force.")
        if not waiting_approvals(project).filter(pk=approval.pk).update(landing=landing):
            raise Refusal(f"The approval of {approval.ticket} was withdrawn.")


def terms_of(project: Project) -> object:
    return project.standard, project.baselines_asked, project.squash


def settle_landings(project: Project) -> None:
    """Git decides: "merged" is said only of a commit that the target contains."""
    for approval in waiting_approvals(project).exclude(landing={}):
        if project.repository.contains(project.target.ref, approval.landing["commit"]):
            finish_merge(project, approval)
        else:
            waiting_approvals(project).filter(pk=approval.pk).update(landing={})


def finish_merge(project: Project, approval: Approval) -> None:
    repository, ticket, landing = project.repository, approval.ticket, approval.landing
    before, commit = landing["before"], landing["commit"]
    paths = touched_paths(changes_between(repository, before, commit))
    commits = repository.git("rev-list", f"{before}..{commit}").text.split()
    evidence = evidence_for(approval)
    note = f"{ticket} {approval.audit.commit}\n{evidence}"
    try:
        # A commit that Sentinel did not make for this ticket may hold another ticket's note.
        if commits:
            write_note(project, commit, note)
    except (WorkspaceError, OSError) as error:
        approval.owed_note = storable(note)
        evidence += f"\nThe git note could not be written yet. {error}"
    with transaction.atomic():
        ticket.expect(State.MERGING)
        approval.outcome, approval.landed_at = Approval.Outcome.USED, timezone.now()
        approval.save()
        ticket.locks.all().delete()
        ticket.merge_commit = commit
        ticket.move(State.MERGED, UNVERIFIED if project.verify_command else "")
        Project.objects.filter(pk=project.pk).update(seen_target=landing["tested"])
        mark_stale(project.pk, paths, except_ticket_id=ticket.pk)
        how = " by override" * bool(approval.override)
        how += f" under {approval.grant}" * bool(approval.grant)
        summary = f"Merged {ticket} into {project.target_branch}{how}: {ticket.title}"
        data = {"paths": paths, "commits": commits, "runs": landing["runs"]}
        data |= {"approval": approval.pk, "grant": approval.grant_id}
        ticket.record(SENTINEL, "merge", summary, evidence, commit, **data)
        if commit == landing["tested"]:
            verify_after(project, "merged", commit)


def evidence_for(approval: Approval) -> str:
    grant, landing = approval.grant, approval.landing
    authority = f"Approved under {grant}: {grant.words}" if grant else "Approved on this evidence:"
    return "\n".join(
        [
            f"Override: {approval.override}" if approval.override else authority,
            *(f"{r['name']}: {r['verdict']}, {r['measured']}" for r in approval.audit.checks),
            f"Tested {landing.get('when', 'before landing')}, at {landing['tested']}:",
            *landing["evidence"],
        ]
    )


def write_owed_note(approval: Approval) -> None:
    ticket, commit = approval.ticket, approval.landing["commit"]
    write_note(ticket.project, commit, approval.owed_note)
    with transaction.atomic():
        Approval.objects.filter(pk=approval.pk).update(owed_note="")
        ticket.refresh_from_db()
        ticket.record(SENTINEL, "state", f"Wrote the git note of {ticket}", commit=commit)


def write_note(project: Project, commit: str, evidence: str) -> None:
    """The ledger's head is kept in git too, so that a cut-off tail shows."""
    number, seal = chain.head()
    note = f"{evidence}\n\nLedger: {chain.fingerprint()}\nLedger-head: {number} {seal}\n"
    name, address = SENTINEL_IDENTITY
    identity = ("-c", f"user.name={name}", "-c", f"user.email={address}")
    adding = ("notes", "--ref", NOTES_REF, "add", "--force", "--file", "-", commit)
    with NOTING:
        project.repository.git(*identity, *adding, stdin=note.encode(errors="replace"))
