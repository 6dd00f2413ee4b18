import shutil

import pytest

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.handover import take_work
from lanes.workspace.landing import move_branch
from lanes.workspace.repository import Repository
from tests.lanes.workspace.support import BRANCH, attempt, contents, inside, make_lane
from tests.support.programs import need
from tests.support.repos import Repo

COMMIT_ALL = "git add --all; git commit -qm Work"


def land(lane, repo):
    taken = take_work(lane, "T-1", repo.tip())
    assert not taken.has_uncommitted_work
    move_branch(lane.recipe.repository, "main", repo.tip(), taken.head)
    assert repo.git("status", "--porcelain") == ""


def clone(repo, path, *options):
    repo.git("clone", "--quiet", *options, repo.path.as_uri(), path)
    return Repo(path)


def test_making_a_lane_changes_nothing_in_the_users_repository(home, repo):
    repo.write({"shop/prices.py": "uncommitted"})
    before = contents(repo.path, skip="")
    lane = make_lane(home, repo)
    assert inside(lane, "git status --porcelain --branch") == f"## {BRANCH}"
    assert "discount" in (lane.work / "shop/prices.py").read_text()
    assert contents(repo.path, skip="") == before


def test_copied_files_are_opt_in_and_never_committed(home, repo):
    names = (".env", "config/[local] *.ini")
    repo.write(dict.fromkeys(names, "secret"))
    assert not (make_lane(home, repo, "T-2").work / ".env").exists()
    lane = make_lane(home, repo, copied=names)
    assert inside(lane, "cat .env config/*; git status --porcelain") == "secretsecret"
    with pytest.raises(WorkspaceError, match="gone is on the list"):
        make_lane(home, repo, "T-3", copied=("gone",))


def test_a_copy_is_never_written_through_a_committed_link(home, repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo.path / "config").symlink_to(outside)
    (repo.path / ".env").symlink_to(outside / "env")
    repo.commit({})
    repo.write({"config": None, ".env": None})
    repo.write({"config/key": "secret", ".env": "secret"})
    with pytest.raises(WorkspaceError, match="link"):
        make_lane(home, repo, copied=(".env", "config/key"))
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("name", ['Zoë "Z" O\\Hara; #1', None])
def test_a_lane_commits_with_any_identity_and_without_the_signing_key(home, repo, user_home, name):
    (user_home / ".gitconfig").write_text(
        "[commit]\ngpgSign = true\n[user]\nuseConfigOnly = true\n"
    )
    repo.git("config", "--remove-section", "user")
    if name:
        repo.git("config", "user.name", name)
    author = inside(make_lane(home, repo), f"touch a; {COMMIT_ALL}; git log -1 --format=%an")
    assert author == (name or "Sentinel")


def test_the_users_hooks_do_not_run_outside_the_sandbox(home, repo, user_home, tmp_path):
    repo.write({"hooks/post-checkout": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (repo.path / "hooks/post-checkout").chmod(0o755)
    repo.commit({})
    (user_home / ".gitconfig").write_text(f"[core]\nhooksPath = {repo.path}/hooks\n")
    make_lane(home, repo)
    assert not (tmp_path / "ran").exists()


def test_line_endings_are_as_in_the_users_checkout(home, repo):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"a.txt": "one\r\n"})
    lane = make_lane(home, repo)
    assert (lane.work / "a.txt").read_bytes() == b"one\r\n"
    inside(lane, f"printf 'two\\r\\n' >> a.txt; {COMMIT_ALL}")
    land(lane, repo)
    assert lane.recipe.repository.read("main", "a.txt") == b"one\ntwo\n"
    assert (repo.path / "a.txt").read_bytes() == b"one\r\ntwo\r\n"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--shared"])
def test_shallow_partial_and_borrowing_clones(home, repo, tmp_path, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"shop/prices.py": "second"})
    user = clone(repo, tmp_path / "it's a clöne", option)
    lane = make_lane(home, user)
    inside(lane, f"touch a; {COMMIT_ALL}; git log --oneline")
    land(lane, user)
    assert (user.path / "a").exists()


def test_a_sha256_repository(home, tmp_path, repo):
    repo.git("init", "--quiet", "--object-format=sha256", "-b", "main", tmp_path / "new")
    user = Repo(tmp_path / "new")
    user.git("-c", "user.name=T", "-c", "user.email=t@t", "commit", "--allow-empty", "-m", "Start")
    lane = make_lane(home, user)
    inside(lane, f"touch a; {COMMIT_ALL}")
    land(lane, user)


def test_a_project_that_is_a_linked_worktree(home, repo, tmp_path):
    repo.git("switch", "--detach")
    repo.git("worktree", "add", tmp_path / "linked", "main")
    lane = make_lane(home, user := Repo(tmp_path / "linked"))
    inside(lane, f"touch a; {COMMIT_ALL}")
    land(lane, user)


def test_submodules_come_from_the_users_copies(home, repo, tmp_path):
    library = Repo.create(tmp_path / "library", {"lib.py": "code"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor/lib")
    repo.commit({})
    lane = make_lane(home, repo)
    assert inside(lane, "git -C vendor/lib show HEAD:lib.py; git status --porcelain") == "code"
    assert attempt(lane, f"cat {repo.path}/.git/modules/vendor/lib/config").status == 1
    inside(lane, f"touch a; {COMMIT_ALL}")
    land(lane, repo)
    unknown = library.commit({"lib.py": "newer"})
    repo.git("update-index", "--cacheinfo", f"160000,{unknown},vendor/lib")
    repo.git("commit", "-m", "Bump")
    with pytest.raises(WorkspaceError, match="submodule vendor/lib lacks"):
        make_lane(home, repo, "T-2")


def test_large_files_go_in_and_come_back_and_the_users_stay_whole(home, repo):
    need("git-lfs")
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "old"})
    lane, store = make_lane(home, repo), Repository.containing(repo.path).git_folder / "lfs"
    assert inside(lane, "cat old.bin; rm old.bin; git checkout -q old.bin; cat old.bin") == "oldold"
    inside(lane, "find ../repo.git/lfs/objects -type f -exec sh -c 'echo bad > $0' {} ';'")
    assert set(contents(store / "objects").values()) == {b"old"}
    inside(lane, f"rm -r ../repo.git/lfs; printf new > new.bin; {COMMIT_ALL}")
    land(lane, repo)
    assert (repo.path / "new.bin").read_text() == "new"
    assert repo.git("show", "main:new.bin").startswith("version https://git-lfs")
    shutil.rmtree(store)
    with pytest.raises(WorkspaceError, match="git lfs fetch"):
        make_lane(home, repo, "T-2")
