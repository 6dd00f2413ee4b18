"""The rails that a program can enforce: forbidden paths, and no new dependencies."""

from collections.abc import Iterator
from dataclasses import replace

from lanes.audit.manifests.dependencies import new_dependencies
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, count, listing, some_of
from lanes.formats.rails import parse_rails
from lanes.workspace.changes import touched_paths


def check(subject: Subject) -> Iterator[Check]:
    text = subject.brief.rails if subject.brief else ""
    if not text and not subject.standard.forbidden.patterns:
        return
    touched = touched_paths(subject.changes)
    rails = parse_rails(text, subject.base_files + touched)
    lists = (subject.standard.forbidden, rails.forbidden)
    broken = [f"forbidden: {path}" for path in touched if any(each.allows(path) for each in lists)]
    enforced = [f"{pattern} untouched" for each in lists for pattern in each.patterns]
    if rails.no_new_dependencies:
        broken += [f"new dependency: {name}" for name in new_dependencies(subject.diff)]
        enforced.append("no new dependencies")
    row = listing("Rails", Verdict.FAILED, broken, some_of(enforced), subject.diff.command())
    if not enforced:
        row = replace(
            row, verdict=Verdict.NOT_APPLICABLE, measured="none that needs enforcing here"
        )
    if rails.for_reviewers:
        left = f"{count(len(rails.for_reviewers), 'rail')} left to the reviewers"
        details = [*row.details, *(f"not checked: {rail}" for rail in rails.for_reviewers)]
        row = replace(
            row, measured=f"{row.measured}; {left}" if enforced else left, details=details
        )
    yield row
