import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lanes.workspace.changes import changes_between, touched_paths
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import GitError, run_git
from lanes.workspace.repository import Repository
from lanes.workspace.supervised import PACKAGES
from lanes.workspace.upstream import DivergedError, Target, likely_target
from tests.lanes.workspace.support import contents
from tests.support.repos import SHOP, Repo

ODD_NAMES = ["a b", "é", 'quo"te', "new\nline", "tab\t", ":colon", "-dash", "*", "back\\slash"]


@pytest.fixture
def remote(tmp_path):
    return Repo.create(tmp_path / "remote", branch="develop")


@pytest.fixture
def clone(remote, tmp_path):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    remote.git("clone", "--quiet", *identity, remote.path, tmp_path / "clone")
    return Repo(tmp_path / "clone")


@pytest.fixture
def target(clone):
    return Target(Repository.containing(clone.path), "develop")


def test_git_variables_at_start_reach_no_child(repo, remote, monkeypatch):
    expected = repo.commit({"ours": ""})
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(remote.path / ".git"))
    code = (
        "import sys, pathlib; from lanes.workspace.repository import Repository as R;"
        "print(R.containing(pathlib.Path(sys.argv[1])).resolve('HEAD'))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, repo.path], cwd=PACKAGES, text=True
    )
    assert output.split() == [expected]


def test_what_is_no_repository_is_named(tmp_path, repo, monkeypatch):
    repo.git("init", "--bare", tmp_path / "bare")
    for name, cause in (("gone", "no folder"), ("user", "git init"), ("bare", "no working files")):
        with pytest.raises(WorkspaceError, match=cause):
            Repository.containing(tmp_path / name)
    with pytest.raises(GitError, match="is gone"):
        run_git(tmp_path / "gone", "status")
    assert Repository.containing(repo.path / "shop").path == repo.path
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="not installed"):
        Repository.containing(repo.path)


def test_a_hanging_command_is_ended(repository):
    with pytest.raises(GitError, match="did not finish"):
        repository.git("-c", "alias.hang=!sleep 99", "hang", timeout=0.1)


def test_threads_get_their_own_answers_with_the_last_newline(repo, repository):
    files = {f"{number}.txt": f"{number}\n".encode() for number in range(16)}
    commit = repo.commit(files)
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda name: repository.read(commit, name), files)) == [
            *files.values()
        ]


def test_odd_paths_and_both_ends_of_a_rename(repo, repository):
    base, moved = repo.tip(), "moved\nhere.py"
    renaming = {"shop/prices.py": None, moved: SHOP["shop/prices.py"]}
    head = repo.commit({name: f"{name}!" for name in ODD_NAMES} | renaming)
    changes = changes_between(repository, base, head)
    assert touched_paths(changes) == sorted([*ODD_NAMES, *renaming])
    assert [(c.path, c.added) for c in changes if c.kind == "renamed"] == [(moved, 0)]
    assert all(repository.read(head, name) == f"{name}!".encode() for name in ODD_NAMES)


def test_attributes_hide_no_change(repo, repository):
    base = repo.tip()
    head = repo.commit({".gitattributes": "* -diff\n", "a.py": "1\n2\n", "a.png": b"\0"})
    assert "-\t-\ta.py" in repo.git("diff", "--numstat", base, head)
    added = {change.path: change.added for change in changes_between(repository, base, head)}
    assert added == {".gitattributes": 1, "a.py": 2, "a.png": None}


def test_a_trial_merge_names_conflicts_and_can_leave_the_repository_as_it_was(
    repo, repository, tmp_path
):
    one, clash, other = (repo.branch(name, {path: name}) for name, path in ("1é", "2é", "3b"))
    before, trial = contents(repo.path, skip=""), repository.writing_to(tmp_path / "scratch")
    assert trial.merge(one, clash).conflicts == ("é",)
    merged = trial.merge(one, other)
    assert not merged.conflicts
    assert {"é", "b"} < set(trial.files(trial.make_commit(merged.tree, [one, other], "Merge")))
    assert contents(repo.path, skip="") == before


def test_the_target_is_the_remotes_default_branch(clone, target, repository):
    clone.git("switch", "-c", "main")
    assert (likely_target(target.repository), likely_target(repository)) == ("develop", "main")


def test_a_remote_that_is_ahead_is_the_newest_and_the_users_refs_stay(remote, clone, target):
    ahead = remote.commit({"theirs": ""})
    remote.git("tag", "v1")
    refs = clone.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes")
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: target.fetch(), range(8))) == {""}
    assert target.newest() == ahead
    assert clone.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes") == refs


def test_unpushed_merges_are_the_newest_until_the_remote_diverges(remote, clone, target):
    local = clone.commit({"ours": ""})
    assert (target.fetch(), target.newest()) == ("", local)
    remote.commit({"theirs": ""})
    target.fetch()
    with pytest.raises(DivergedError, match="1 only here and 1 only there"):
        target.newest()


def test_being_offline_is_said_and_stops_nothing(clone, target, tmp_path):
    clone.git("remote", "set-url", "origin", tmp_path / "unplugged")
    assert "Could not fetch origin" in target.fetch()
    assert target.newest() == clone.tip()


def test_a_remote_that_was_removed_no_longer_counts(remote, clone, target):
    remote.commit({"new": ""})
    target.fetch()
    assert target.newest() != clone.tip()
    clone.git("remote", "remove", "origin")
    assert target.fetch() == ""
    assert target.newest() == clone.tip()
