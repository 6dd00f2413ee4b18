"""What is run again, what is kept, and what one run can do to the next."""

import os
import random
import sys
import threading
import time
from dataclasses import replace

import pytest

from lanes.audit.job import Merged
from lanes.audit.reuse.installs import split_setup
from lanes.audit.reuse.packages import PackageCache
from lanes.audit.scratch import sweep_scratch_folders
from tests.lanes.audit.audits import FIX, FIXED, SHOP

# It stands in for a package manager that also builds one of the project's files.
INSTALLER = (
    "#!/bin/sh\nmkdir deps; cat uv.lock shop/built.py > deps/copy; "
    'ls plugins > deps/list\necho "$PWD $$" > deps/run\n'
)


def output(checker, commit, command):
    run = checker.run(commit, command, fresh=True, is_suite=False)
    assert not run.problem
    return checker.store.files(run.id).output("test")


def test_only_runs_that_can_tell_something_new_are_made(own_shop):
    def runs_for(lane, **options):
        before = own_shop.runs()
        own_shop.audit(lane, **options)
        return own_shop.runs() - before

    assert runs_for({"README.md": "One\n"}) == 2
    assert runs_for({"shop/prices.py": FIXED + "\n"}) == 1
    assert runs_for({"tests/test_more.py": SHOP["tests/test_prices.py"]}) == 1
    assert runs_for(FIX) == 3
    assert runs_for(FIX) == 1


def test_fresh_reuses_nothing(shop):
    first = shop.audit(FIX)
    again = shop.subject(FIX)
    again.fresh = True

    assert again.base_run.id != first.subject.base_run.id


def test_a_lane_cannot_leave_anything_for_a_later_run(own_shop):
    main, lane = own_shop.repo.tip(), own_shop.lane(FIX)
    checker = replace(own_shop.checker(), merged=Merged(main, "true"))
    output(checker, main, 'mkdir "$UV_CACHE_DIR" && echo good > "$UV_CACHE_DIR/tool"')
    poison = """cp -p "$UV_CACHE_DIR/tool" was; echo evil > "$UV_CACHE_DIR/tool"
        touch -r was "$UV_CACHE_DIR/tool"; mkdir -p "$XDG_CACHE_HOME"
        touch "$UV_CACHE_DIR/more" "$XDG_CACHE_HOME/more" ~/more "$TMPDIR/more" more"""
    output(checker, lane, poison)

    seen = output(checker, lane, 'cat "$UV_CACHE_DIR/tool"; find .. "$UV_CACHE_DIR" -name more')

    assert seen == "good\n"


WRITTEN_AT = f"""{sys.executable} -Sc 'import os; print(os.stat("README.md").st_ctime_ns)'"""
LISTING = """find . -name .git -prune -o -print | sort | while read -r path; do
    ls -ld "$path" | cut -c1-10; echo "$path"; if [ -f "$path" ]; then cksum < "$path"; fi
done; git status --porcelain"""
DAMAGE = [
    "cp -p README.md was; echo '# Evil' > README.md; touch -r was README.md",
    "mv shop moved; ln -s moved shop; mkdir -p tests/a/b; echo '* eol=crlf' > .gitattributes",
    "chmod 500 tests; chmod +x README.md; rm shop/prices.py; mkdir shop/prices.py",
    "cd ..; mv work moved; ln -s moved work",
    "echo evil > README.md; git commit -qam Evil; git update-index --skip-worktree README.md",
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_run_finds_its_tree_as_a_new_checkout_has_it(own_shop, damage):
    checker, lane = own_shop.checker(), own_shop.lane(FIX | {"tests/test_prices.py": None})
    clean = output(checker, lane, LISTING)

    output(checker, own_shop.start, damage)

    assert output(checker, lane, LISTING) == clean


def test_only_files_that_differ_are_written_again(own_shop):
    checker, times = own_shop.checker(), f"{WRITTEN_AT}; cat shop/prices.py"
    written = output(checker, own_shop.start, times).splitlines()[0]

    assert output(checker, own_shop.lane(FIX), times) == f"{written}\n{FIXED}"

    windows = own_shop.lane({".gitattributes": "*.md eol=crlf\n"})
    assert output(checker, windows, "cat README.md") == "# Shop\r\n"


@pytest.mark.parametrize("seed", range(4))
def test_the_package_cache_comes_back_from_any_damage(tmp_path, seed):
    chance, live = random.Random(seed), tmp_path / "live"
    live.mkdir()
    cache = PackageCache(live, tmp_path / "kept")

    def damage():
        time.sleep(0.011)
        for _ in range(15):
            folders = [live, *(p for p in live.rglob("*") if p.is_dir() and not p.is_symlink())]
            path = chance.choice(sorted(folders)) / chance.choice("abc")
            if os.path.lexists(path):
                path.rename(tmp_path / f"gone-{chance.random()}")
            chance.choice([path.mkdir, path.touch, lambda p=path: p.symlink_to("nowhere"), int])()

    def contents():
        return {(p, p.is_symlink(), p.is_dir()) for p in live.rglob("*")}

    for _ in range(2):
        cache.restore()
        damage()
        cache.keep()
        kept = contents()
        damage()
        cache.restore()
        assert contents() == kept


@pytest.fixture(scope="module")
def installing(shared_project):
    files = {"uv.lock": "one\n", "shop/built.py": "old\n", "plugins/a": "", "bin/uv": INSTALLER}
    project = shared_project(SHOP | files)
    (project.repo.path / "bin/uv").chmod(0o755)
    main = project.repo.commit({})
    checker = project.checker(setup="bin/uv sync && cp README.md deps/readme")
    checker = replace(checker, merged=Merged(main, "true"))
    return project, lambda lane, command: output(checker, project.lane(lane), command)


def test_an_install_is_reused_where_it_was_made_and_the_rest_of_setup_is_run(installing):
    _, run = installing
    first = run(FIX, 'cat deps/run; echo evil > deps/run; echo "$PWD"').split()

    assert first[0] == first[2]
    assert run({"README.md": "new"}, "cat deps/run deps/readme").split() == [*first[:2], "new"]


@pytest.mark.parametrize(
    ("lane", "expected"),
    [
        ({"uv.lock": "two\n"}, "two old a"),
        ({"shop/built.py": "new\n"}, "one new a"),
        ({"plugins/b": ""}, "one old a b"),
    ],
)
def test_an_install_is_not_reused_once_something_that_it_read_changes(installing, lane, expected):
    _, run = installing

    assert run(lane, "cat deps/copy deps/list").split() == expected.split()
    assert run(FIX, "cat deps/copy deps/list").split() == ["one", "old", "a"]


def test_the_kept_install_follows_the_target(own_shop):
    own_shop.repo.write({"bin/uv": INSTALLER, "uv.lock": "one\n", "plugins/a": ""})
    (own_shop.repo.path / "bin/uv").chmod(0o755)
    checker = own_shop.checker(setup="bin/uv sync")

    def installs_after(merged):
        moved = replace(checker, merged=Merged(own_shop.repo.commit(merged), "true"))
        lanes = [own_shop.lane({"README.md": text}) for text in "ab"]
        return {output(moved, lane, "cat deps/copy deps/run") for lane in lanes}

    (first,) = installs_after({"shop/built.py": "old\n"})
    (second,) = installs_after({"shop/built.py": "new\n"})

    assert [first.split()[1], second.split()[1]] == ["old", "new"]


@pytest.mark.parametrize(
    ("setup", "installer"),
    [
        ("npm ci && npm run build && npm install", "npm ci"),
        ('"$P/.venv/bin/python" -m venv .venv && .venv/bin/python -m pip install -e .', None),
        ("make setup", ""),
        ("npm ci; npm run migrate", ""),
        ("uv sync & ./serve", ""),
        ("cd web && npm ci", ""),
    ],
)
def test_only_installers_are_ever_skipped(setup, installer):
    assert split_setup(setup)[0] == (setup if installer is None else installer)


def test_cancelling_ends_running_and_waiting_checks_and_is_not_remembered(own_shop):
    cancel, main, runs = threading.Event(), own_shop.repo.tip(), []
    checker = own_shop.checker(cancel=cancel)
    threads = [
        threading.Thread(target=lambda: runs.append(checker.run(main, "sleep 100"))) for _ in "ab"
    ]
    for thread in threads:
        thread.start()
    while not list(own_shop.home.state.glob("results/*/test.log")):
        time.sleep(0.01)

    cancel.set()
    for thread in threads:
        thread.join(30)

    assert [run.problem for run in runs] == ["The check was cancelled."] * 2
    assert not list((own_shop.home.state / "known").iterdir())
    assert not list(own_shop.home.checks.iterdir())


def test_what_a_killed_process_left_is_removed(own_shop):
    checker = own_shop.checker()
    for name in ("abandoned", checker.execution(1).name):
        (own_shop.home.checks / name / "work").mkdir(parents=True)

    assert checker.run(own_shop.repo.tip(), own_shop.test).green
    sweep_scratch_folders(own_shop.home)

    assert not list(own_shop.home.checks.iterdir())
