"""A worker's checkout holds what one here would, and is sent no more than it lacks."""

import random

from lanes.workers import line, mirror
from lanes.workers.placement import the_pool
from tests.support.programs import need
from tests.support.repos import Repo


def on_one_worker(monkeypatch, name="ash"):
    pool = the_pool()
    monkeypatch.setattr(pool, "has_room", lambda worker, claim: worker.name == name)


def test_only_missing_objects_are_sent(farm, shop, monkeypatch):
    on_one_worker(monkeypatch)
    sizes, send_file = [], line.Line.send_file

    def counting(self, name, path):
        sizes.append(path.stat().st_size)
        send_file(self, name, path)

    monkeypatch.setattr(line.Line, "send_file", counting)
    size = line.PIECE_BYTES * 3
    shop.repo.commit({"big": random.Random(1).randbytes(size)})
    assert shop.output("git hash-object big") == shop.repo.tip("HEAD:big")
    assert sum(sizes) > size

    sizes.clear()
    shop.repo.commit({'é "odd".txt': "small"})
    assert shop.output("cat é*") == "small"
    assert 0 < sum(sizes) < 3000

    sizes.clear()
    assert shop.output("git rev-list --count HEAD", "HEAD~") == "2"
    assert sizes == []


def test_tags_and_line_end_settings_arrive(farm, shop):
    shop.repo.git("tag", "--annotate", "--message", "One", "v1")
    shop.repo.commit({"text": "a\n"})
    shop.repo.git("config", "core.autocrlf", "true")

    assert shop.output("git describe; wc -c < text").split() == [shop.repo.git("describe"), "3"]


def test_submodules_arrive(farm, shop, tmp_path):
    library = Repo.create(tmp_path / "library", {"inner.txt": "inner"})
    shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib/a b")
    shop.repo.commit({})

    assert shop.output("cd 'lib/a b'; cat inner.txt; git log --format=%s") == "innerStart"


def test_a_shallow_clone_works_and_can_be_deepened(farm, shop, tmp_path, monkeypatch):
    on_one_worker(monkeypatch)
    shop.repo.commit({"second": ""})
    origin = shop.repo.path.rename(tmp_path / "origin")
    Repo(tmp_path).git("clone", "--depth=1", origin.as_uri(), shop.repo.path)
    assert shop.output("git rev-list --count HEAD") == "1"

    shop.repo.git("fetch", "--unshallow")

    assert shop.output("git rev-list --count HEAD") == "2"


def test_large_files_arrive_once_the_worker_has_git_lfs(own_farm, shop):
    need("git-lfs")
    worker = own_farm.launch("ash", GIT_CONFIG_NOSYSTEM="1").wait_until_ready()
    shop.repo.git("lfs", "install", "--local", "--skip-repo")
    shop.repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "data.bin": "large"})
    assert "git lfs install" in shop.run("true").problem

    for name, value in shop.project.repository.settings(r"^filter\.lfs\.").items():
        shop.repo.git("config", "--file", worker.home.parent / ".gitconfig", name, value)

    assert shop.output("cat data.bin") == "large"


def test_packs_are_joined_and_no_commit_is_lost(repo, tmp_path, monkeypatch):
    from lanes.workers.cargo import parts_of, present
    from lanes.workspace.repository import Repository

    monkeypatch.setattr(mirror, "MOST_PACKS", 3)
    source, commits = Repository.containing(repo.path), []
    for number in range(6):
        commits.append(repo.commit({"file": str(number)}))
        (part,) = parts_of(source, commits[-1:])
        (copy,) = mirror.mirrors_of([part.describe()], tmp_path / "store", tmp_path / "desk")
        copy.open()
        for name, path in part.files_for(copy.lack(), tmp_path / f"out-{number}"):
            mirror.put(tmp_path / "in" / name, path.read_bytes())
        copy.take(tmp_path / "in")

    assert len(list(copy.git_folder.glob("objects/pack/*.idx"))) <= 3
    assert present(copy.repository, commits) == set(commits)
    assert [copy.repository.read(commit, "file") for commit in commits] == [
        b"%d" % n for n in range(6)
    ]
