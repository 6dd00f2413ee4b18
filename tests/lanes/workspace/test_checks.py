"""Setup and tests are an agent's code too, so a check is confined as a coder is."""

from concurrent.futures import ThreadPoolExecutor

from lanes.audit.job import Checker
from lanes.workspace import recipe as recipes
from lanes.workspace.recipe import Recipe
from tests.lanes.workspace.support import attempt
from tests.support.repos import Repo


def run(checker, command):
    return checker.run(checker.recipe.repository.commit_of("main"), command, is_suite=False)


def test_setup_and_tests_reach_neither_the_user_nor_sentinel_nor_the_coders(
    home, repo, repository, lane, user_home, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    Repo(user_home).write({".ssh/key": "secret", "notes": "text"})
    home.secret("key")
    forbidden = [
        f"cat {home.state}/key",
        f"echo > {home.state}/known/forged",
        f"cat {lane.work}/shop/prices.py",
        f"echo > {lane.recipe.cache('coders')}/tool",
        f"cat {repo.path}/shop/prices.py",
        f"echo > {repo.path}/.git/planted",
        f"cat {user_home}/.ssh/key",
        f"echo >> {user_home}/notes",
    ]
    script = "".join(f"({line}) >/dev/null 2>&1 && echo {n};" for n, line in enumerate(forbidden))
    script += "echo ran$ANTHROPIC_API_KEY"
    checker = Checker(Recipe(home, repository, setup=script))
    files = checker.store.files(run(checker, script).id)
    assert (files.output("setup"), files.output("test")) == ("ran\n", "ran\n")
    control = attempt(lane, script, sandboxed=False).output
    assert control.split() == [*map(str, range(len(forbidden))), "ran"]


def test_a_coder_cannot_reach_the_cache_that_a_check_really_uses(home, repository, lane):
    checker = Checker(Recipe(home, repository))
    check = run(checker, 'dirname "$PIP_CACHE_DIR"')
    planting = f"echo > {checker.store.files(check.id).output('test').strip()}/tool"
    assert attempt(lane, planting).status != 0
    assert attempt(lane, planting, sandboxed=False).status == 0


def test_checks_take_turns_unless_the_project_has_more_slots(home, repository, tmp_path):
    (shared := tmp_path / "database").mkdir()
    recipe = Recipe(home, repository, allowed=(str(shared),), variables={"NAME": "db{slot}"})
    alone = f"mkdir {shared}/busy && sleep 0.2 && rmdir {shared}/busy"
    together = (
        f'echo "$PORT $TMPDIR" > {shared}/$NAME; '
        f"until [ -s {shared}/db1 ] && [ -s {shared}/db2 ]; do sleep 0.01; done"
    )
    for slots, command in ((1, alone), (2, together)):
        checkers = [Checker(recipe, slots, time_limit=60)] * 2
        with ThreadPoolExecutor() as pool:
            runs = pool.map(run, checkers, [f"{command} # {n}" for n in range(2)])
        assert [each.green for each in runs] == [True, True]
    one, other = (set(path.read_text().split()) for path in shared.iterdir())
    assert len(one) == 2 and one.isdisjoint(other)


def test_without_a_sandbox_a_check_is_unknown_and_nothing_runs(
    home, repository, tmp_path, monkeypatch
):
    monkeypatch.setattr(recipes, "why_no_sandbox", lambda: "There is no sandbox here.")
    check = run(Checker(Recipe(home, repository)), f"touch {tmp_path}/ran")
    assert "no sandbox" in check.problem
    assert not check.green and not (tmp_path / "ran").exists()
