"""Where the tickets and the repository's branches tell different stories."""

from collections.abc import Iterator

from lanes.models import Project, State
from lanes.workspace.errors import WorkspaceError

OWN_BRANCHES = "refs/heads/sentinel/"
# Without the project, Django would fetch it for each row.
COMPARED = ("project", "state", "branch", "branch_tip", "head", "merge_commit")


def branch_tips(project: Project) -> dict[str, str]:
    query = ("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
    return dict(line.split(" ") for line in project.repository.git(*query).text.split("\n") if line)


def disagreements(project: Project) -> Iterator[str]:
    try:
        repository, target = project.repository, project.target_branch
        landed = set(repository.git("rev-list", project.target.tip()).text.split())
        tips = branch_tips(project)
    except WorkspaceError as error:
        yield str(error)
        return
    tickets = list(project.tickets.only(*COMPARED))
    for ticket in tickets:
        tip = tips.get(ticket.branch_ref)
        if ticket.state == State.MERGED and ticket.merge_commit not in landed:
            yield f"{ticket} was merged as {ticket.merge_commit[:7]}, which {target} has lost."
        elif ticket.state == State.AT_GATE and ticket.head in landed:
            yield f"{ticket} is at the gate, but {target} already has its commit."
        elif ticket.is_open and ticket.branch and ticket.branch_tip and tip != ticket.branch_tip:
            fate = f"has moved to {tip[:7]}" if tip else "is gone; a private ref keeps its commit"
            yield f"{ticket}: the branch {ticket.branch} {fate}."
    known = {ticket.branch_ref for ticket in tickets}
    for ref in tips:
        if ref.startswith(OWN_BRANCHES) and ref not in known:
            yield f"The branch {ref.removeprefix('refs/heads/')} belongs to no ticket."
