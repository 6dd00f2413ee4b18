import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.handover import catch_up, publish, take_work
from lanes.workspace.supervised import Order, Supervised
from lanes.workspace.untrusted import UnreadableError, read_plain_file, remove_tree
from tests.lanes.workspace.support import BRANCH, PATH, contents, inside, make_lane

COMMIT = "echo work > work.txt; git add work.txt; git commit -qm Work; git rev-parse HEAD"


def prune(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


def test_everything_that_a_lane_held_survives_its_removal_and_a_prune(lane, repo, repository):
    head = inside(lane, COMMIT)
    stash, aside = inside(
        lane,
        """
        echo stashed > work.txt; git stash -q; git rev-parse stash
        git switch -qc aside; git commit -qm Aside --allow-empty
        git rev-parse HEAD; git switch -q -
        echo edited > work.txt; echo new > 'new é.txt'
        touch "$(git rev-parse --git-path index.lock)"
        """,
    ).split()
    taken = take_work(lane, "T-1", repo.tip())
    publish(repository, "T-1", BRANCH, taken.head)
    assert repo.tip(BRANCH) == taken.head == head
    remove_tree(lane.root)
    repo.git("branch", "-D", BRANCH)
    prune(repo)
    assert taken.has_uncommitted_work
    assert repository.read(taken.snapshot, "work.txt") == b"edited\n"
    assert repository.read(taken.snapshot, "new é.txt") == b"new\n"
    assert repository.read(stash, "work.txt") == b"stashed\n"
    assert repository.resolve(aside) and repository.resolve(head)
    repo.git("fsck", "--strict")


def test_a_lane_that_did_nothing_hands_over_its_base_any_number_of_times(lane, repo):
    for _ in range(2):
        taken = take_work(lane, "T-1", repo.tip())
        assert (taken.head, taken.has_uncommitted_work) == (repo.tip(), False)


def test_the_user_resets_and_prunes_while_a_lane_runs(home, repo, repository):
    base = repo.commit({"doomed.txt": "kept"})
    tagged = repo.branch("aside", {"aside.txt": ""})
    repo.git("tag", "doomed", tagged)
    repository.keep("T-1", base)
    lane = make_lane(home, repo)
    inside(lane, "git branch aside doomed")
    repo.git("reset", "--hard", "HEAD^")
    repo.git("tag", "-d", "doomed")
    repo.git("branch", "-D", "aside")
    prune(repo)
    head = inside(lane, COMMIT)
    assert take_work(lane, "T-1", base).head == head
    assert repo.git("log", "--format=%s", head).split() == ["Work", "Change", "Start"]


def test_a_lanes_tags_branches_and_config_stay_in_the_lane(home, repo):
    repo.git("tag", "-am", "One", "v1")
    repo.git("config", "remote.origin.tagOpt", "--tags")
    lane = make_lane(home, repo)
    assert inside(lane, "git describe") == "v1"
    refs, config = repo.git("show-ref"), (repo.path / ".git/config").read_text()
    inside(
        lane, f"{COMMIT}; git tag -am Two v2; git tag -f v1; git branch -f main; git config a.b c"
    )
    taken = take_work(lane, "T-1", repo.tip())
    new = set(repo.git("show-ref").split("\n")) ^ set(refs.split("\n"))
    assert new == {f"{taken.snapshot} refs/sentinel/T-1/{taken.snapshot}"}
    assert (repo.path / ".git/config").read_text() == config


def test_a_lanes_config_runs_nothing_outside_the_sandbox(lane, repo, tmp_path):
    mark = tmp_path / "escaped"
    settings = ("core.fsmonitor", "filter.x.clean", "uploadpack.packObjectsHook", "core.pager")
    script = "".join(f"git config {name} 'touch {mark}; cat'\n" for name in settings)
    inside(lane, f"{COMMIT}; echo '* filter=x' > .gitattributes\n{script}")
    assert take_work(lane, "T-1", repo.tip()).has_uncommitted_work
    assert not mark.exists()
    repo.git("-C", lane.work, "-c", "core.fsmonitor=false", "add", "--renormalize", ".")
    assert mark.exists()


@pytest.mark.parametrize(
    "damage",
    [
        "git commit -q --amend -m Rewritten; git branch -m renamed",
        "git switch -q --detach",
        "git checkout -q --orphan fresh; git commit -qm Unrelated",
        "git checkout -q --orphan unborn",
        "git config user.name ''; git config core.bare true; git config commit.gpgsign true",
        'git config --worktree core.worktree /usr 2>&1 || git config core.worktree "$TMPDIR"',
        'echo garbage > "$(git rev-parse --git-path index)"',
        'rm "$(git rev-parse --git-path index)"',
        "rm .git",
        "ln -s /etc/passwd ../lane.bundle",
    ],
)
def test_the_files_are_saved_whatever_a_lane_did_to_its_repository(lane, repo, repository, damage):
    base = repo.tip()
    inside(lane, f"{COMMIT}; echo late > late.txt; {damage}")
    taken = take_work(lane, "T-1", base)
    assert set(repository.files(taken.snapshot)) == {
        *repository.files(base),
        "work.txt",
        "late.txt",
    }
    assert repo.tip("main") == base


def test_a_destroyed_repository_is_an_error_and_the_files_stay(lane, repo):
    inside(lane, f"{COMMIT}; rm -rf ../repo.git")
    with pytest.raises(WorkspaceError, match="cannot be read"):
        take_work(lane, "T-1", repo.tip())
    assert (lane.work / "work.txt").exists()


def test_publishing_keeps_a_replaced_head_and_spares_a_checked_out_branch(repo, repository):
    users, lanes = repo.branch(BRANCH, {"a": ""}), repo.branch("other", {"b": ""})
    repo.git("switch", BRANCH)
    publish(repository, "T-1", BRANCH, lanes)
    assert repo.tip(BRANCH) == users
    repo.git("switch", "main")
    publish(repository, "T-1", BRANCH, lanes)
    prune(repo)
    assert repo.tip(BRANCH) == lanes and repository.resolve(users)


def test_a_returning_lane_sees_the_new_target_and_the_users_commits(lane, repo, home):
    added, target = repo.branch(BRANCH, {"users.txt": ""}), repo.commit({"later.txt": ""})
    order = Order(
        [catch_up({"main": target}, added)], lane.work, PATH, lane.recipe.policy(lane.root), 60
    )
    assert Supervised(home.state / "runs" / "1").run(order).succeeded
    assert inside(lane, "git rev-parse main HEAD").split() == [target, added]


def test_eight_lanes_at_once_leave_no_debris(home, repo, repository):
    base = repo.tip()

    def live(name):
        repository.keep(name, base)
        lane = make_lane(home, repo, name)
        head = inside(lane, f"git commit -q --allow-empty -m {name}; git rev-parse HEAD")
        publish(repository, name, f"sentinel/{name}", take_work(lane, name, base).head)
        remove_tree(lane.root)
        return head

    names = [f"T-{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(live, names)) == [repo.tip(f"sentinel/{name}") for name in names]
    assert [*home.lanes.iterdir(), *repo.path.rglob("*.lock"), *repo.path.rglob("tmp_*")] == []
    assert len(repository.worktrees()) == 1


def test_removal_follows_no_link_and_copes_with_locked_and_deep_folders(lane, repo):
    before, mode = contents(repo.path), (repo.path / "shop").stat().st_mode
    inside(
        lane,
        f"""
        mkdir -p locked/inner {"d/" * 1100}; ln -s {repo.path}/shop locked/inner/link
        rm -rf ../tmp; ln -s {repo.path} ../tmp; chmod 0 locked/inner locked ..
        """,
    )
    remove_tree(lane.root)
    assert not lane.root.exists()
    assert (contents(repo.path), (repo.path / "shop").stat().st_mode) == (before, mode)


def test_only_a_plain_file_of_bounded_size_is_read(tmp_path):
    for name in ("plain", "original"):
        (tmp_path / name).write_text("12345")
    (tmp_path / "soft").symlink_to("plain")
    (tmp_path / "hard").hardlink_to(tmp_path / "original")
    os.mkfifo(tmp_path / "pipe")
    assert read_plain_file(tmp_path / "plain", 5) == b"12345"
    causes = {"plain": "limit", "soft": "link", "hard": "plain", "pipe": "plain", "no": "written"}
    for name, cause in causes.items():
        with pytest.raises(UnreadableError, match=cause):
            read_plain_file(tmp_path / name, 4)
