from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from django.db import transaction

from lanes.audit.runs import CheckRun
from lanes.models import Approval, Project
from lanes.models.project import lines
from ledger.actors import SENTINEL, Actor, Refusal
from ledger.chain import record
from memory.notes import mark_stale

# A change to one of these could change what the suite does in a fresh checkout.
BASELINE_SETTINGS = {
    "target_branch",
    "setup_command",
    "test_command",
    "check_minutes",
    "copied_files",
    "variables",
    "allowed_paths",
    "shown_paths",
    "may_run_unsandboxed",
}


@transaction.atomic
def add_project(actor: Actor, project: Project) -> Project:
    if known := Project.objects.filter(path=project.path).first():
        raise Refusal(f"{project.path} is already the project {known}. Change it in Settings.")
    taken = set(Project.objects.values_list("name", flat=True))
    names = [project.name, *(f"{project.name}-{n}" for n in range(2, len(taken) + 2))]
    project.name = next(name for name in names if name not in taken)
    project.save()
    shown = ("path", "target_branch", "setup_command", "test_command", "copied_files")
    shown_agent = ("coder_agent", "coder_command", "reviewer_agent", "use_api_key")
    body = describe({name: getattr(project, name) for name in shown + shown_agent})
    record(actor, "project", f"Added the project {project}", body, project_id=project.pk)
    return project


@transaction.atomic
def change_settings(actor: Actor, project: Project, values: Mapping[str, object]) -> None:
    actor.must_be_person("change a project's settings")
    project.refresh_from_db()
    changed = {name: value for name, value in values.items() if getattr(project, name) != value}
    if not changed:
        return
    for name, value in changed.items():
        setattr(project, name, value)
    if changed.keys() & BASELINE_SETTINGS:
        forget_baseline(project)
    if "target_branch" in changed:
        project.seen_target = ""
    project.save()
    summary = f"Changed {', '.join(name.replace('_', ' ') for name in changed)} of {project}"
    record(actor, "settings", summary, describe(changed), project_id=project.pk)


def describe(settings: Mapping[str, object]) -> str:
    """These two may hold secrets, and nothing can be taken out of the ledger."""
    secret = ("variables", "mcp_servers")
    return "\n".join(
        f"{name}: {'(not recorded)' if name in secret else value}"
        for name, value in settings.items()
    )


@transaction.atomic
def add_lines(actor: Actor, project: Project, setting: str, added: Iterable[str]) -> None:
    project.refresh_from_db()
    merged = dict.fromkeys([*lines(getattr(project, setting)), *added])
    change_settings(actor, project, {setting: "\n".join(merged)})


def forget_baseline(project: Project) -> None:
    project.baseline = {}
    project.baselines_asked += 1


@transaction.atomic
def ask_for_baseline(actor: Actor, project: Project) -> None:
    project.refresh_from_db()
    forget_baseline(project)
    project.save()
    record(actor, "baseline", f"Asked for a new baseline of {project}", project_id=project.pk)


@transaction.atomic
def note_baseline(project: Project, commit: str, run: CheckRun) -> None:
    baseline = {
        "verdict": "passed" if run.green else "flagged" if run.failures else "unknown",
        "commit": commit,
        "run": run.id,
        "summary": run.summary,
        "seconds": run.seconds,
        "failures": list(run.failures),
        "hints": [asdict(hint) for hint in run.hints],
    }
    still_wanted = Project.objects.filter(pk=project.pk, baselines_asked=project.baselines_asked)
    if still_wanted.update(baseline=baseline):
        record(
            SENTINEL,
            "baseline",
            f"Baseline of {project}: {run.summary}",
            "\n".join([run.command, *run.failures]),
            project_id=project.pk,
            commit=commit,
            verdict=baseline["verdict"],
            runs=[run.id] if run.id else [],
        )


@transaction.atomic
def note_target_moved(project: Project, tip: str, paths: Sequence[str]) -> None:
    seen = project.seen_target
    waiting = Approval.objects.filter(ticket__project=project, outcome=Approval.Outcome.WAITING)
    # The train may have moved it a moment ago, and not have said so yet.
    if waiting.exclude(landing={}).exists():
        return
    if Project.objects.filter(pk=project.pk, seen_target=seen).update(seen_target=tip) and seen:
        mark_stale(project.pk, paths)
        summary = f"{project.target_branch} moved outside Sentinel, from {seen[:7]} to {tip[:7]}"
        record(SENTINEL, "outside", summary, project_id=project.pk, commit=tip, paths=paths[:1000])
