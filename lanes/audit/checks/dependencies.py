"""New dependencies and changed lockfiles, which bring in code that the diff does not show."""

import re
from collections.abc import Iterator

from lanes.audit.diff import Diff, Edit
from lanes.audit.manifests.dependencies import new_dependencies
from lanes.audit.paths import DEPENDENCY_FILES, LOCKFILES, MANIFESTS
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing
from lanes.workspace.changes import SUBMODULE

OWN_VERSION = re.compile(r"""^[ \t]*"?version"? ?[=:] ?["']([^"']+)""", re.M)


def check(subject: Subject) -> Iterator[Check]:
    diff = subject.diff
    found = [f"new: {name}" for name in new_dependencies(diff)]
    bumps = own_version_bumps(diff)
    for change in diff.changes:
        if SUBMODULE in (change.old_mode, change.mode):
            found.append(f"submodule: {change.path}")
        elif change.path in LOCKFILES and not any(only(b, diff.edit(change)) for b in bumps):
            found.append(f"lockfile: {change.path}")
    paths = [c.path for c in diff.changes if c.path in DEPENDENCY_FILES or c.mode == SUBMODULE]
    nothing = "none added, no lockfile changed"
    yield listing("Dependencies", Verdict.FLAGGED, found, nothing, diff.command(paths))


def own_version_bumps(diff: Diff) -> list[tuple[str, str]]:
    versions = (
        (OWN_VERSION.search(diff.before(change)), OWN_VERSION.search(diff.after(change)))
        for change in diff.changes
        if change.path in MANIFESTS
    )
    return [(old[1], new[1]) for old, new in versions if old and new and old[1] != new[1]]


def only(bump: tuple[str, str], edit: Edit) -> bool:
    """Whether the edit does nothing but record the project's own new version."""
    bumped = tuple(line.replace(*bump) for line in edit.removed if OWN_VERSION.match(line))
    return len(bumped) == len(edit.removed) and bumped == edit.added
