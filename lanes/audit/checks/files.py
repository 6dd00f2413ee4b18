"""The lane changed something, and its list of files equals git's."""

from collections.abc import Iterator
from unicodedata import normalize

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, count, some_of
from lanes.formats.report_files import paths_meant
from lanes.workspace.changes import touched_paths


def check(subject: Subject) -> Iterator[Check]:
    changed = [change.path for change in subject.changes]
    listed = subject.claims.files if subject.claims else None
    touched = touched_paths(subject.changes)
    if listed is not None:
        real = set(touched)
        listed = tuple(path for entry in listed for path in paths_meant(entry, real))
    claimed = "" if listed is None else count(len(set(listed)), "file")
    verdict, measured, details = Verdict.PASSED, count(len(changed), "file"), changed
    if not changed:
        verdict, measured = Verdict.FAILED, f"the lane changes nothing on {subject.target_name}"
    elif subject.claims and listed is None:
        verdict, measured = Verdict.UNKNOWN, subject.missing_claim("files")
    elif listed is not None:
        # Depending on its settings, git lists one end of a rename or both.
        wrong = {
            "not changed": not_among(list(listed), touched),
            "changed but not listed": not_among(changed, list(listed)),
        }
        if any(wrong.values()):
            verdict = Verdict.FAILED
            measured += "".join(
                f"; {how}: {some_of(paths)}" for how, paths in wrong.items() if paths
            )
            details = [f"{how}: {path}" for how, paths in wrong.items() for path in paths]
    command = f"git diff --name-only {subject.base[:12]} {subject.commit[:12]}"
    yield Check("Files", verdict, measured, claimed, details, command)


def not_among(paths: list[str], others: list[str]) -> list[str]:
    known = {normalize("NFC", path) for path in others}
    return [path for path in dict.fromkeys(paths) if normalize("NFC", path) not in known]
