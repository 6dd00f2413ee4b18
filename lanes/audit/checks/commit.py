"""The reported commit is the lane's head."""

from collections.abc import Iterator

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict


def check(subject: Subject) -> Iterator[Check]:
    if subject.claims is None:
        return
    claimed, head = subject.claims.commit or "", subject.head[:7]
    if not claimed:
        verdict, measured = Verdict.UNKNOWN, subject.missing_claim("commit")
    elif subject.claimed_commit == subject.head:
        verdict, measured = Verdict.PASSED, f"{head} is the lane's head"
    elif subject.claimed_commit is None:
        verdict, measured = Verdict.FAILED, f"there is no commit {claimed}; the head is {head}"
    else:
        verdict, measured = Verdict.FAILED, f"the lane's head is {head}, not {claimed[:7]}"
    command = f"git log --oneline {subject.base[:12]}..{subject.head[:12]}"
    yield Check("Commit", verdict, measured, claimed[:7], command=command)
