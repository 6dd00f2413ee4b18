"""File locks. Nothing waits for one while holding another, so lanes cannot deadlock."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from django.db import transaction

from lanes.formats.touch import Touch
from lanes.models import FileLock, Project, State, Ticket
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal

if TYPE_CHECKING:
    from lanes.workspace.repository import Repository

FOLDER_OR_GLOB = re.compile(r"[*?{]|/$|^\.?$")


def target_files(project: Project) -> list[str]:
    """As the lookout last saw them."""
    try:
        return files_at(project.repository, project.seen_target or project.target.tip())
    except WorkspaceError:
        return []


@lru_cache(maxsize=4)
def files_at(repository: Repository, commit: str) -> list[str]:
    return sorted(repository.files(commit))


def named_files(ticket: Ticket) -> list[str]:
    """The files that TOUCH names one by one. Folders and globs lock nothing in advance."""
    patterns = Touch(ticket.touch).patterns if ticket.kind == Ticket.Kind.CHANGE else ()
    names = [pattern for pattern in patterns if not FOLDER_OR_GLOB.search(pattern)]
    files = target_files(ticket.project) if names else []
    return [name for name in names if not is_folder(name, files)]


def is_folder(name: str, files: Sequence[str]) -> bool:
    """Each tick asks this for every waiting ticket, so `files` is sorted."""
    at = bisect_left(files, f"{name}/")
    return at < len(files) and files[at].startswith(f"{name}/")


def holders_of(ticket: Ticket, paths: Collection[str]) -> dict[str, int]:
    wanted = set(paths)
    others = FileLock.objects.filter(project=ticket.project_id).exclude(ticket=ticket.pk)
    held = others.order_by("id").values_list("path", "ticket") if wanted else ()
    return {path: holder for path, holder in held if path in wanted}


def lock_free_files(ticket: Ticket, paths: Collection[str]) -> None:
    locks = [FileLock(project_id=ticket.project_id, ticket=ticket, path=path) for path in paths]
    FileLock.objects.bulk_create(locks, ignore_conflicts=True)


@transaction.atomic
def lock_for_writing(ticket: Ticket, paths: Collection[str]) -> None:
    # A lock that was taken after a rejection would never be released.
    ticket.expect(State.WORKING)
    touch = Touch(ticket.touch)
    if outside := [path for path in paths if touch.patterns and not touch.allows(path)]:
        raise Refusal(
            f"{', '.join(outside[:5])} is outside TOUCH, which is: {', '.join(touch.patterns)}. "
            "If the task needs it, ask with the `scope` tool."
        )
    if held := holders_of(ticket, paths):
        holders = ", ".join(f"T-{n} holds {path}" for path, n in islice(held.items(), 5))
        raise Refusal(
            f"{holders}, until that ticket is merged or rejected. Put your change in another file, "
            "or do the rest and then end with the `blocked` tool."
        )
    lock_free_files(ticket, paths)
