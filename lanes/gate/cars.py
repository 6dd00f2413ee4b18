"""Lanes put on top of the target, one after another, away from any checkout."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from lanes.audit.landing import checks_for_landing
from lanes.audit.verdict import Check, Verdict, some_of
from lanes.models import Audit, Project

TRIAL_REF = "refs/sentinel/trial"


class Car(NamedTuple):
    # An unsigned trial commit, so that the person's key is asked for only when something lands.
    commit: str
    tree: str
    conflicts: Sequence[str]


def couple(project: Project, top: str, audit: Audit) -> Car:
    merge = project.repository.merge(top, audit.commit)
    if merge.conflicts:
        return Car(top, merge.tree, merge.conflicts)
    parents = parents_of(project, top, audit)
    return Car(project.repository.make_commit(merge.tree, parents, "Trial merge"), merge.tree, ())


def parents_of(project: Project, top: str, audit: Audit) -> list[str]:
    return [top] if project.squash else [top, audit.commit]


def merged_name(project: Project) -> str:
    return f"Merged with {project.target_branch}"


def conflict(project: Project, onto: str, audit: Audit, paths: Sequence[str]) -> Check:
    command = f"git merge-tree --write-tree {onto[:12]} {audit.commit[:12]}"
    measured = f"conflicts in {some_of(paths)}"
    return Check(merged_name(project), Verdict.FAILED, measured, details=paths, command=command)


def check_tree(
    project: Project, commit: str, target: str, cancel: Event, *, fresh: bool = False
) -> list[Check]:
    """The suite and the gate commands, named as rows about the merged tree."""
    # Nothing else refers to a trial commit, and a prune must not take it from under its run.
    project.repository.git("update-ref", TRIAL_REF, commit, check=False)
    checker = project.checker(cancel)
    checks = checks_for_landing(checker, project.standard, commit, target, fresh=fresh)
    name = merged_name(project)
    return [replace(c, name=name if c.name == "Suite" else f"{name}: {c.name}") for c in checks]


def objections(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if check.verdict != Verdict.PASSED]
