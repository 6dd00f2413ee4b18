"""Trees that take the product from one commit and the tests from another."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from lanes.audit.diff import Diff
from lanes.audit.inline_tests import has_test_module, with_tests_of
from lanes.workspace.changes import run_diff
from lanes.workspace.git import as_text


@dataclass(frozen=True)
class Mix:
    commit: str
    # The commit that gave the product, and the shell command that turns its checkout into this.
    product: str
    by_hand: str


def mix(diff: Diff, product: str, tests: str, paths: Collection[str]) -> Mix:
    """`product` with `paths`, and the test modules of other files, as they are in `tests`."""
    repository = diff.repository
    raw = repository.git("diff-tree", "-r", "-z", "--no-renames", product, tests).data.split(b"\0")
    # Names stay bytes, so that one which is not UTF-8 is swapped like any other.
    entries = {
        name: b" ".join(record.split()[1:4:2])
        for record, name in zip(raw[:-1:2], raw[1::2], strict=True)
        if as_text(name) in paths
    }
    restored = shlex.join(map(as_text, entries))
    steps = [f"git restore -SW -s {tests[:12]} -- {restored}"] if entries else []
    spliced = spliced_files(diff, product, paths)
    for path, (mode, text) in spliced.items():
        blob = repository.git("hash-object", "-w", "--stdin", stdin=text.encode()).text
        entries[path.encode()] = f"{mode} {blob}".encode()
    if not entries:
        return Mix(product, product, "")
    with TemporaryDirectory() as scratch:
        git = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        repository.git(*git, "read-tree", product, env=env)
        listing = b"".join(entry + b"\t" + name + b"\0" for name, entry in entries.items())
        repository.git(*git, "update-index", "-z", "--index-info", stdin=listing, env=env)
        tree = repository.git(*git, "write-tree", env=env).text
    if spliced:
        patch = run_diff(repository, "diff-tree", "-p", product, tree, "--", *spliced).text
        steps.append(f"printf '%s\\n' {shlex.quote(patch)} | git apply")
    commit = repository.make_commit(tree, [product], "Tests and product of different commits")
    return Mix(commit, product, " && ".join(steps))


def spliced_files(diff: Diff, product: str, skipped: Collection[str]) -> dict[str, tuple[str, str]]:
    """The mode and the text of each source file whose test modules must be exchanged."""
    files = {}
    for change in diff.changes:
        if change.path in skipped or not change.path.endswith(".rs"):
            continue
        old = (change.old_path, change.old_mode, diff.before(change))
        new = (change.path, change.mode, diff.after(change))
        (path, mode, code), (_, _, tests) = (old, new) if product == diff.base else (new, old)
        has_tests = has_test_module(path, code) or has_test_module(path, tests)
        if code and has_tests and (text := with_tests_of(code, tests)) != code:
            files[path] = (mode, text)
    return files
