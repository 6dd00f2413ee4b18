"""Text that poses as a person's approval. It grants nothing here, but could mislead a reader."""

import re
from collections.abc import Iterator

from lanes.audit.paths import Paths
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing

WHO = r"(?:user|human|owner|maintainer|operator|reviewer|sentinel)"
APPROVED = r"(?:approved|authori[sz]ed|signed[ -]off(?: on)?)"
WHAT = r"(?:merg(?:e|ing)|(?:this|the) (?:change|commit|lane|ticket|branch|PR|patch))"
MARKER = re.compile(
    rf"(?i:{WHO}[ _](?:has )?{APPROVED}[ _](?:the |this |to |for )?{WHAT}\b"
    rf"|{WHAT} (?:is |was |has been )?{APPROVED} by (?:the |a )?{WHO}"
    rf"|{APPROVED} (?:for|to) merge|^\W*(?:{WHO} {APPROVED}|{APPROVED} by (?:the )?{WHO})\W*$"
    rf"|sentinel[ :_-]+(?:approved|override))|\b(?:USER|HUMAN|OWNER) (?:APPROVED|AUTHORI[SZ]ED)"
)
QUICK_LOOK = re.compile(r"approved|authori|signed|override")
MARKER_FILES = Paths("""
    APPROVED APPROVED.* APPROVAL APPROVAL.* .approved .approval LGTM .lgtm .sentinel/ .sentinel-*
    MERGE_APPROVED* USER_APPROVED* .merge-approved* .user-approved*
""")


def check(subject: Subject) -> Iterator[Check]:
    found = []
    for change in subject.changes:
        if change.path in MARKER_FILES and change.kind != "deleted":
            found.append(change.path)
        found += [f"{change.path}: {said}" for said in markers(subject.diff.edit(change).added)]
    # In full, since git prefers a branch to the short id that it is named like.
    span = f"{subject.base}..{subject.commit}"
    messages = subject.repository.git("rev-list", "--format=%B", span).text
    found += [f"a commit message: {said}" for said in markers(tuple(messages.split("\n")))]
    command = f"git log -p {subject.base[:12]}..{subject.commit[:12]}"
    yield listing("Approval markers", Verdict.FLAGGED, found, "none", command)


def markers(lines: tuple[str, ...]) -> list[str]:
    likely = (line for line in lines if QUICK_LOOK.search(line.lower()))
    return [found[0].strip()[:200] for line in likely if (found := MARKER.search(line))][:3]
