"""Credentials in any of the lane's commits. A row never repeats one."""

import re
from collections.abc import Iterator

from lanes.audit.diff import PATCH, read_hunks
from lanes.audit.paths import Paths
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing
from lanes.workspace.changes import run_diff

KINDS = {
    "a private key": r"BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----(?:\\n|\s)+[\w+/:,\s-]{40}",
    "an AWS key": r"A[KS]IA[0-9A-Z]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}",
    "a GitLab token": r"glpat-[\w-]{20}",
    "a model API key": r"sk-(?:ant-|proj-|or-)[\w-]{32}|sk-[A-Za-z0-9]{48}\b|hf_[A-Za-z0-9]{34}\b",
    "a Slack token": r"xox[abprs]-\d{8}[\w-]{16}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    "a Google key": r"AIza[\w-]{35}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{20}",
    "a registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50}",
}
PLACEHOLDER = re.compile(r"EXAMPLE|(\w)\1{7}")
SECRET_FILES = Paths(".env .env.local .env.production .netrc .pypirc .git-credentials *.p12 *.pfx")


def check(subject: Subject) -> Iterator[Check]:
    diff, found = subject.diff, []
    for change in diff.changes:
        if change.path in SECRET_FILES and change.kind in ("added", "renamed"):
            found.append(f"{change.path} is a file for secrets")
        edit = diff.edit(change)
        found += [f"{change.path} holds {kind}" for kind in kinds_in(edit.added, edit.removed)]
    if not found:
        found = list(dict.fromkeys(in_history(subject)))
    command = f"git log -p --text {subject.base[:12]}..{subject.commit[:12]}"
    yield listing("Secrets", Verdict.FLAGGED, found, "none of the known kinds", command)


def in_history(subject: Subject) -> Iterator[str]:
    """A secret that a later commit removes is merged all the same."""
    commits = subject.repository.git("rev-list", f"{subject.base}..{subject.commit}").text.split()
    if len(commits) < 2:
        return
    for commit in commits:
        patch = run_diff(subject.repository, "diff-tree", *PATCH, "--cc", commit).text
        for section in patch.split("\ndiff --")[1:]:
            header, _, hunks = section.partition("\n@@")
            path, edit = header.rpartition("\n+++ ")[2].removeprefix("b/"), read_hunks(hunks)
            for kind in kinds_in(edit.added, edit.removed):
                yield f"{path.strip()} holds {kind} in commit {commit[:7]}"


def kinds_in(added: tuple[str, ...], removed: tuple[str, ...]) -> list[str]:
    text, old = "\n".join(added), "\n".join(removed)
    return [
        kind
        for kind, pattern in KINDS.items()
        if any(not PLACEHOLDER.search(s) and s not in old for s in re.findall(pattern, text))
    ]
