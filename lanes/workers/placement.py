"""Whether a project's checks go to workers. This is the one module here that knows Django."""

from contextlib import closing
from threading import Event, Lock
from typing import TYPE_CHECKING

from django.db import connection, transaction

from lanes.engine.bell import announce
from lanes.models.project import Project, lines, pairs
from lanes.workers.config import Config, is_configured
from ledger.actors import SENTINEL
from ledger.chain import record

if TYPE_CHECKING:
    from lanes.audit.job import Checker
    from lanes.workers.pool import Pool

making = Lock()


def secrets_of(project: Project) -> list[str]:
    variables = [f"${name}" for name in pairs(project.variables, "=")]
    return [*lines(project.copied_files), *variables]


def withheld(project: Project) -> list[str]:
    """Leave is given by name, so what is added later needs leave of its own."""
    return [name for name in secrets_of(project) if name not in lines(project.sent_to_workers)]


def why_checks_stay(project: Project) -> str:
    if project.keeps_checks_here:
        return "You chose to keep them here."
    commands = (project.setup_command, project.test_command, project.gate_commands)
    if any("SENTINEL_PROJECT" in text for text in (*commands, project.variables)):
        return (
            "Its commands borrow from your checkout through $SENTINEL_PROJECT, which a worker "
            "lacks. Give it a setup command that installs what it needs."
        )
    if any(project.repository.objects.glob("pack/*.promisor")):
        return "Your clone is partial, so it lacks objects that a worker would need."
    if names := withheld(project):
        return f"They need {', '.join(names)}, which you have not let go to workers."
    return ""


def uses_workers(project: Project) -> bool:
    return is_configured() and not why_checks_stay(project)


def the_pool() -> Pool:
    # This comes first, since it says so if the extra is missing.
    config = Config.from_environment()
    with making:
        from lanes.workers.pool import pool_for

        return pool_for(config)


def remote_checker(project: Project, cancel: Event | None) -> Checker:
    pool = the_pool()
    from lanes.workers.remote import RemoteChecker

    needed = set(secrets_of(project))

    def may_send() -> bool:
        choices = Project.objects.values_list("keeps_checks_here", "sent_to_workers")
        keeps_here, allowed = choices.get(pk=project.pk)
        return not keeps_here and needed <= set(lines(allowed))

    return RemoteChecker(
        project.recipe,
        project.check_slots,
        project.check_minutes * 60,
        cancel,
        pool=pool,
        record=lambda kind, summary: note(kind, summary, project.pk),
        may_send=may_send,
    )


def note(kind: str, summary: str, project_id: int | None = None) -> None:
    with closing(connection), transaction.atomic():
        record(SENTINEL, kind, summary, project_id=project_id)
    announce()
