"""Each claimed count equals the number of added lines that contain its text."""

import shlex
from collections.abc import Iterator

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, some_of


def check(subject: Subject) -> Iterator[Check]:
    if subject.claims and "counts" in subject.claims.problems:
        yield Check("Counts", Verdict.UNKNOWN, subject.claims.problems["counts"])
    if not subject.claims or not subject.claims.counts:
        return
    diff, claims = subject.diff, subject.claims.counts
    lines = [line for c in diff.changes if c.added is not None for line in diff.edit(c).added]
    found = {claim: sum(claim.text in line for line in lines) for claim in claims}
    shown = [claim for claim in claims if found[claim] != claim.number] or claims
    span = f"{diff.base[:12]} {diff.commit[:12]}"
    added = f"git diff {span} --output-indicator-new='>' | sed -n 's/^>//p'"
    yield Check(
        "Counts",
        Verdict.PASSED if found[shown[0]] == shown[0].number else Verdict.FAILED,
        some_of([f"{found[claim]} `{claim.text}`" for claim in shown]),
        some_of([f"{claim.number} `{claim.text}`" for claim in shown]),
        [f"`{claim.text}`: claimed {claim.number}, measured {found[claim]}" for claim in claims],
        "; ".join(f"{added} | grep -cF -e {shlex.quote(claim.text)}" for claim in shown[:5]),
    )
