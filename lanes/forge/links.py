"""Linking a project to its forge, and reaching it."""

from importlib.util import find_spec

from django.db import transaction

from lanes.forge.gitea import Gitea
from lanes.forge.github import GitHub
from lanes.forge.interface import Forge, ForgeError
from lanes.forge.tokens import token_for
from lanes.gate.approvals import waiting_approvals
from lanes.models import ForgeLink, Project, PullRequest
from ledger.actors import Actor, Refusal
from ledger.chain import record

NOT_INSTALLED = "A forge needs Sentinel's github extra. See docs/getting-started.md#extras."
FORGES: dict[str, type[GitHub] | type[Gitea]] = {
    ForgeLink.Kind.GITHUB: GitHub,
    ForgeLink.Kind.GITEA: Gitea,
    ForgeLink.Kind.FORGEJO: Gitea,
}


def is_installed() -> bool:
    return find_spec("github") is not None


def connect(link: ForgeLink) -> Forge:
    if not is_installed():
        raise ForgeError(NOT_INSTALLED)
    from lanes.forge.api import shared_api

    kind, token = FORGES[link.kind], token_for(link).secret
    api = shared_api(str(link), link.api_url, token, kind.WRITE_GAP, kind.VERSION)
    return kind(api, link.repository)


def link_of(project: Project) -> ForgeLink:
    if link := ForgeLink.objects.filter(project=project).first():
        return link
    raise Refusal(f"{project} has no forge yet. Link one in Settings, under Forge.")


def try_link(link: ForgeLink) -> None:
    """Raises what a first landing would run into."""
    access, squash = connect(link).access(), link.project.squash
    if not link.lands_by_pull_request:
        return
    if not access.can_push:
        raise Refusal(f"This token cannot push to {link.repository}, or open pull requests there.")
    if not (access.allows_squash if squash else access.allows_merge_commits):
        method = "squashing" if squash else "merge commits"
        raise Refusal(
            f"{link.repository} does not allow {method}. Allow that there, or turn squashing "
            f"{'off' if squash else 'on'} in this project's settings."
        )


def save_link(actor: Actor, link: ForgeLink) -> None:
    actor.must_be_person("link a project to a forge")
    try_link(link)
    with transaction.atomic():
        forget_link(link.project, link)
        link.save()
        way = "by pull request" if link.lands_by_pull_request else "locally"
        summary = f"Linked {link.project} to {link.url}, landing {way}"
        record(actor, "settings", summary, f"API: {link.api_url}", project_id=link.project_id)


@transaction.atomic
def remove_link(actor: Actor, project: Project) -> None:
    actor.must_be_person("unlink a project from its forge")
    url = link_of(project).url
    forget_link(project, None)
    record(actor, "settings", f"Unlinked {project} from {url}", project_id=project.pk)


def forget_link(project: Project, new: ForgeLink | None) -> None:
    old = ForgeLink.objects.filter(project=project).first()
    # One that is landing cannot be withdrawn, and must not tie the project to a forge that is gone.
    waiting = waiting_approvals(project).filter(landing={}).first()
    if waiting and destination(old) != destination(new):
        raise Refusal(
            f"{waiting.ticket} was approved to land as things are now. "
            "Let it land first, or withdraw its approval."
        )
    if old and (new is None or new.url != old.url):
        pulls = PullRequest.objects.filter(ticket__project=project, is_done=False)
        left = "The project was unlinked, so Sentinel left it as it was."
        pulls.filter(state=PullRequest.State.OPEN).update(
            state=PullRequest.State.CLOSED, remark=left
        )
        pulls.update(is_done=True)
    if old:
        old.delete()


def destination(link: ForgeLink | None) -> str:
    return link.url if link and link.lands_by_pull_request else ""
