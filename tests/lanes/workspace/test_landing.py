import pytest

from lanes.workspace.landing import BranchMovedError, InTheWayError, move_branch
from tests.lanes.workspace.support import contents
from tests.support.programs import need
from tests.support.repos import Repo

PRICES = "shop/prices.py"


def state(repo):
    return repo.tip("main"), repo.git("ls-files", "--stage"), contents(repo.path)


def test_ref_index_and_files_move_together(repo, repository):
    new = repo.branch(
        "lane", {PRICES: None, "shop/prices.py/a b\né": "x", "tests/__init__.py": "#"}
    )
    repo.git("config", "merge.ff", "false")
    repo.git("config", "branch.main.mergeOptions", "--squash --no-ff")
    move_branch(repository, "main", repo.tip(), new)
    assert (repo.tip(), repo.git("status", "--porcelain")) == (new, "")


def test_edited_staged_and_untracked_files_survive_byte_for_byte(repo, repository):
    new = repo.branch("lane", {"landed.txt": "new"})
    repo.git("config", "merge.autoStash", "true")
    repo.write({PRICES: "staged\r\n", "added": b"\xff"})
    repo.git("add", "--all")
    repo.write({PRICES: "edited\r\n", "untracked": b"\0", "tests/__init__.py": None})
    files, status = contents(repo.path), repo.git("status", "--porcelain=2")
    move_branch(repository, "main", repo.tip(), new)
    assert contents(repo.path) == files | {repo.path / "landed.txt": b"new"}
    assert repo.git("status", "--porcelain=2") == status
    assert (repo.tip(), repo.git("stash", "list")) == (new, "")


@pytest.mark.parametrize(
    ("lanes", "users", "command"),
    [
        (PRICES, PRICES, None),
        (PRICES, PRICES, ("add", PRICES)),
        (PRICES, PRICES, ("update-index", "--assume-unchanged", PRICES)),
        (PRICES, PRICES, ("update-index", "--skip-worktree", PRICES)),
        ("notes é.txt", "notes é.txt", None),
        (".env", ".env", None),
        (".env/inner", ".env", None),
        (".env", ".env/inner", None),
    ],
)
def test_the_users_work_in_the_way_is_named_and_untouched(repo, repository, lanes, users, command):
    new = repo.branch("lane", {lanes: "the lane's"})
    repo.write({".git/info/exclude": ".env", users: "the user's"})
    if command:
        repo.git(*command)
    before = state(repo)
    with pytest.raises(InTheWayError, match=min(lanes, users)):
        move_branch(repository, "main", repo.tip(), new)
    assert state(repo) == before


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_target_that_has_moved_either_way_is_left_alone(repo, repository, checked_out):
    start, old = repo.tip(), repo.commit({"old": ""})
    new = repo.branch("lane", {"new": ""})
    for elsewhere in (repo.commit({"new": "the user's"}), start):
        repo.git("switch", "--quiet", "-C", "main", elsewhere)
        if not checked_out:
            repo.git("switch", "--detach")
        with pytest.raises(BranchMovedError):
            move_branch(repository, "main", old, new)
        assert repo.tip("main") == elsewhere


def test_the_branch_moves_where_it_is_checked_out_and_nowhere_else(repo, repository, tmp_path):
    old, new = repo.tip(), repo.branch("lane", {"new": ""})
    repo.git("branch", "idle")
    repo.git("switch", "-c", "mine")
    repo.git("worktree", "add", tmp_path / "second", "main")
    files = contents(repo.path)
    for branch in ("main", "idle"):
        move_branch(repository, branch, old, new)
        assert repo.tip(branch) == new
    assert Repo(tmp_path / "second").git("status", "--porcelain") == ""
    assert (repo.tip(), contents(repo.path)) == (old, files)


def test_a_branch_in_the_middle_of_a_rebase_waits(repo, repository):
    old = repo.commit({"a": ""})
    new = repo.branch("lane", {"b": ""})
    repo.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD^")
    with pytest.raises(InTheWayError, match="being rebased"):
        move_branch(repository, "main", old, new)


def test_no_hook_runs_on_landing(repo, repository, tmp_path):
    old, mark = repo.tip(), tmp_path / "ran"
    repo.git("switch", "-c", "lane")
    for name in ("post-merge", "reference-transaction", "post-index-change"):
        repo.write({f".husky/{name}": f"#!/bin/sh\ntouch {mark}\n"})
        (repo.path / ".husky" / name).chmod(0o755)
    new = repo.commit({})
    repo.git("switch", "main")
    repo.git("config", "core.hooksPath", ".husky")
    move_branch(repository, "main", old, new)
    assert not mark.exists()
    repo.git("branch", "control")
    assert mark.exists()


def test_a_merge_commit_is_signed_where_the_user_signs(repo, repository, tmp_path):
    key = tmp_path / "key"
    repo.git("-c", f"alias.key=!{need('ssh-keygen')} -qt ed25519 -N '' -f {key}", "key")
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgSign", "yes")):
        repo.git("config", *setting)
    tree, parents = repository.tree_of("HEAD"), [repo.tip()]
    signed = repo.git(
        "cat-file", "commit", repository.make_commit(tree, parents, "M", as_user=True)
    )
    assert "BEGIN SSH SIGNATURE" in signed and "author Test <test@example.com>" in signed
    assert "SIGNATURE" not in repo.git(
        "cat-file", "commit", repository.make_commit(tree, parents, "M")
    )
