"""Every changed path, and both ends of every rename, lie within TOUCH."""

from collections.abc import Iterator

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, some_of
from lanes.formats.touch import Touch
from lanes.workspace.changes import touched_paths


def check(subject: Subject) -> Iterator[Check]:
    touch = Touch(subject.brief.touch if subject.brief else "")
    if not touch.patterns:
        yield Check("Scope", Verdict.NOT_APPLICABLE, "no TOUCH was given, so any path may change")
        return
    outside = [path for path in touched_paths(subject.changes) if not touch.allows(path)]
    yield Check(
        "Scope",
        Verdict.FAILED if outside else Verdict.PASSED,
        f"outside TOUCH: {some_of(outside)}" if outside else "all within TOUCH",
        details=outside,
        command=f"git diff --name-only --no-renames {subject.base[:12]} {subject.commit[:12]}",
    )
