"""Symbolic links that lead out of the tree."""

from collections.abc import Iterator, Mapping

from lanes.audit.diff import read_blobs
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing
from lanes.workspace.changes import LINK

MOST_HOPS = 40


def check(subject: Subject) -> Iterator[Check]:
    found = []
    if any(LINK in (change.mode, change.old_mode) for change in subject.changes):
        # An old link may lead elsewhere once another on its way has changed.
        before, after = links_in(subject, subject.base), links_in(subject, subject.commit)
        found = [
            f"{path} -> {target}"
            for path, target in after.items()
            if leaves(path, after) and not (before.get(path) == target and leaves(path, before))
        ]
    command = f"git ls-tree -r {subject.commit[:12]} | grep ^{LINK}"
    yield listing("Links", Verdict.FLAGGED, found, "no new link leaves the tree", command)


def links_in(subject: Subject, commit: str) -> dict[str, str]:
    entries = subject.repository.git("ls-tree", "-r", "-z", commit).fields
    links = [entry.split("\t", 1) for entry in entries if entry.startswith(LINK)]
    blobs = {path: details.split()[2] for details, path in links}
    targets = read_blobs(subject.repository, blobs.values())
    return {path: targets[blob] for path, blob in blobs.items()}


def leaves(path: str, links: Mapping[str, str]) -> bool:
    reached: list[str] = []
    pending, hops = path.split("/"), 0
    while pending and hops <= MOST_HOPS:
        name = pending.pop(0)
        if name.lower() == ".git" or (name == ".." and not reached):
            return True
        if name == "..":
            reached.pop()
        elif (target := links.get("/".join([*reached, name]))) is not None:
            if target.startswith("/"):
                return True
            pending, hops = target.split("/") + pending, hops + 1
        elif name not in ("", "."):
            reached.append(name)
    return bool(pending)
