"""Merging into repositories as people really keep them."""

import subprocess

import pytest

from lanes.engine import merging, releasing
from lanes.models import Project
from tests.lanes.gate.support import Gate, fresh, states
from tests.support.programs import need
from tests.support.repos import Repo


def test_edited_staged_and_untracked_files_survive(gate):
    ticket, repo = gate.lane("a"), gate.repo
    repo.write({"shop/prices.py": b"staged\r\n"})
    repo.git("add", "shop/prices.py")
    mine = {"shop/prices.py": b"edited\r\n\xff", "untracked": b"\0"}
    repo.write(mine)
    status = repo.git("status", "--porcelain")
    gate.allow(ticket)
    gate.settle(merging)
    assert (fresh(ticket).state, (repo.path / "a").read_text()) == ("merged", "a\n")
    assert {name: (repo.path / name).read_bytes() for name in mine} == mine
    assert repo.git("show", ":shop/prices.py") == "staged"
    assert (repo.git("status", "--porcelain"), repo.git("stash", "list")) == (status, "")


@pytest.mark.parametrize("batching", [False, True])
def test_on_overlap_the_merge_waits_and_the_others_go_on(gate, batching):
    gate.set(batching=batching)
    held, free, waiting = gate.lane("a", {"shop/prices.py": "x\n"}), gate.lane("b"), gate.lane("c")
    gate.repo.write({"shop/prices.py": "mine\n"})
    gate.allow(held, free)
    gate.settle(merging)
    assert states(held, free) == ["merging", "merged"]
    assert "shop/prices.py" in held.remark
    assert fresh(waiting).rehearsal["warning"] == ""
    assert (gate.repo.path / "shop/prices.py").read_text() == "mine\n"
    gate.repo.git("restore", "shop/prices.py")
    gate.settle(merging)
    assert (fresh(held).state, gate.repo.git("status", "--porcelain")) == ("merged", "")


def test_an_ignored_file_is_not_overwritten(gate):
    ticket = gate.lane("a", {".env": "theirs"})
    gate.repo.write({".git/info/exclude": ".env\n", ".env": "mine"})
    gate.allow(ticket)
    gate.settle(merging)
    assert ".env" in fresh(ticket).remark
    assert (gate.repo.path / ".env").read_text() == "mine"


def test_a_target_that_is_not_checked_out_moves_alone(gate):
    ticket = gate.lane("a")
    gate.repo.git("switch", "--quiet", "-c", "elsewhere")
    gate.allow(ticket)
    gate.settle(merging)
    assert "a" in gate.files()
    assert not (gate.repo.path / "a").exists()
    assert gate.repo.git("status", "--porcelain") == ""


def test_a_deleted_and_pruned_branch_still_lands(gate, while_testing):
    ticket = gate.lane("a")

    def prune():
        gate.repo.git("reflog", "expire", "--expire=now", "--all")
        gate.repo.git("gc", "--quiet", "--prune=now")

    gate.repo.git("branch", "-D", "a")
    prune()
    while_testing(prune)
    gate.allow(ticket)
    gate.settle(merging)
    assert (fresh(ticket).state, gate.repo.tip("main^2")) == ("merged", ticket.head)


def test_no_hook_runs_on_landing(gate):
    hooks = ("post-merge", "reference-transaction", "pre-merge-commit", "post-checkout")
    gate.repo.write({f".husky/{name}": f"#!/bin/sh\ntouch {gate.cues}/hook\n" for name in hooks})
    for hook in (gate.repo.path / ".husky").iterdir():
        hook.chmod(0o755)
    gate.repo.commit({})
    ticket = gate.lane("a")
    gate.repo.git("config", "core.hooksPath", ".husky")
    gate.allow(ticket)
    gate.settle(merging)
    assert fresh(ticket).state == "merged"
    assert not (gate.cues / "hook").exists()


def test_awkward_paths_and_line_ends_land_as_they_are(gate):
    gate.repo.git("config", "core.autocrlf", "true")
    names = ["with space", "naïve", 'quo"te', "new\nline", "-dash"]
    ticket = gate.land("a", dict.fromkeys(names, "one\r\n"))
    assert gate.entries(ticket, "merge")[0].paths == sorted(names)
    assert [(gate.repo.path / name).read_bytes() for name in names] == [b"one\r\n"] * 5
    assert gate.repo.git("status", "--porcelain") == ""


def test_with_no_identity_the_merge_is_sentinels(gate, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    ticket = gate.lane("a")
    gate.repo.git("config", "--remove-section", "user")
    gate.allow(ticket)
    gate.settle(merging)
    assert gate.repo.git("log", "-1", "--format=%an") == "Sentinel"


def test_a_merge_is_signed_or_says_why_not(gate, tmp_path):
    ticket, key = gate.lane("a"), tmp_path / "key"
    for setting in ("commit.gpgsign true", "gpg.format ssh", f"user.signingkey {key}"):
        gate.repo.git("config", *setting.split(" ", 1))
    gate.allow(ticket)
    gate.settle(merging)
    assert (fresh(ticket).state, str(key) in ticket.remark) == ("merging", True)
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    gate.settle(merging)
    assert "BEGIN SSH SIGNATURE" in gate.repo.git("cat-file", "commit", "main")
    assert len(gate.tested()) == 1


def test_a_merge_waits_for_a_bisection_to_end(gate):
    ticket = gate.lane("a")
    gate.repo.git("bisect", "start")
    gate.allow(ticket)
    gate.settle(merging)
    assert ("being bisected" in fresh(ticket).remark, gate.tested()) == (True, [])


def test_a_shallow_clone_lands_on_its_remote_but_not_across_a_divergence(database, repo, tmp_path):
    repo.commit({"second": ""})
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    gate = Gate(Repo(tmp_path / "clone"))
    for setting in ("user.name", "user.email"):
        gate.repo.git("config", setting, "test")
    repo.commit({"remote": ""})
    Project.objects.get().target.fetch()
    gate.land("a")
    assert {"a", "remote"} <= gate.files()
    assert gate.tested() == [gate.tree()]

    repo.commit({"later": ""})
    Project.objects.get().target.fetch()
    gate.allow(ticket := gate.lane("b"))
    gate.settle(merging)
    assert "have diverged" in fresh(ticket).remark


def test_a_submodule_is_tested_and_left_alone(gate, tmp_path):
    library = Repo.create(tmp_path / "library", {"part": "x"})
    gate.repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "library")
    gate.repo.commit({})
    gate.set(test_command="test -e library/part")
    gate.land("a")
    assert gate.repo.git("status", "--porcelain") == ""


def test_large_files_are_tested_landed_and_pushed(gate):
    need("git-lfs")
    gate.repo.git("lfs", "install", "--local")
    gate.repo.commit({".gitattributes": "*.bin filter=lfs -text\n"})
    remote = gate.repo.path.with_name("remote.git")
    gate.repo.git("init", "--quiet", "--bare", remote)
    gate.repo.git("remote", "add", "origin", remote.as_uri())
    gate.set(gate_commands="Whole: grep -x large data.bin")
    gate.land("a", {"data.bin": "large"})
    assert (gate.repo.path / "data.bin").read_text() == "large"
    gate.release(gate.define("Push", "push", "git push origin main"))
    gate.settle(releasing)
    for store in (remote, gate.repo.path / ".git"):
        assert [path.read_text() for path in store.glob("lfs/objects/*/*/*")] == ["large"]
