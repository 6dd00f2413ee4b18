"""A suite that is green in the user's checkout is green in the sandbox, with detected commands."""

import json

import pytest

from lanes.audit.job import Checker
from lanes.runners import Counts, detect_commands
from lanes.workspace.policy import can_allow_sockets
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository
from tests.lanes.runners.environments import make_venv
from tests.lanes.workspace.support import contents
from tests.support.postgres import postgres
from tests.support.programs import need
from tests.support.repos import Repo

PACKAGE = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "shop"
version = "1"
dependencies = ["rates"]
"""
NODE_TEST = """
const { test } = require("node:test");
test("tax", () => require("assert").equal(require("rates").tax, 10));
"""
DATABASE_TEST = """
import subprocess, unittest

class Database(unittest.TestCase):
    def test_query(self):
        self.assertEqual(subprocess.check_output({!r}, shell=True), b"42\\n")
"""


def baseline(home, repo, commit="main", **settings):
    repository = Repository.containing(repo.path)
    commands = detect_commands(repo.path, repository.files("main"))
    checker = Checker(Recipe(home, repository, commands.setup, **settings))
    return checker.run(repo.tip(commit), commands.test)


@pytest.mark.parametrize("folder", [".venv", "env"])
def test_python_with_a_virtual_environment_and_an_editable_install(home, tmp_path, folder):
    files = {
        ".gitignore": folder,
        "pyproject.toml": PACKAGE,
        "src/shop/__init__.py": "from rates import TAX",
        "tests/test_tax.py": "import shop\n\ndef test_tax():\n    assert shop.TAX == 10\n",
    }
    repo = Repo.create(tmp_path / "my shop", files)
    installed = {
        "rates.py": "TAX = 10",
        "rates-1.dist-info/METADATA": "Name: rates",
        "_shop.pth": str(repo.path / "src"),
    }
    Repo(make_venv(repo.path, folder)).write(installed)
    before = contents(repo.path, skip="")
    run = baseline(home, repo)
    assert run.green and run.counts == Counts(1), run
    assert contents(repo.path, skip="") == before
    # The user's checkout is still right, so only a run of the branch's own code can fail.
    repo.branch("wrong", {"src/shop/__init__.py": "TAX = 20"})
    assert baseline(home, repo, "wrong").counts == Counts(0, 1)


@pytest.mark.parametrize("has_lockfile", [True, False])
def test_node_with_node_modules(home, tmp_path, has_lockfile):
    need("npm")
    package = {"name": "shop", "scripts": {"test": "node --test"}, "dependencies": {"rates": "1"}}
    lock = {"": package, "node_modules/rates": {"version": "1.0.0"}}
    files = {".gitignore": "node_modules", "package.json": json.dumps(package)}
    if has_lockfile:
        files["package-lock.json"] = json.dumps({"lockfileVersion": 3, "packages": lock})
    repo = Repo.create(tmp_path / "my shop", files | {"test/tax.test.js": NODE_TEST})
    Repo(repo.path / "node_modules/rates").write(
        {"package.json": '{"name": "rates", "version": "1.0.0"}', "index.js": "exports.tax = 10"}
    )
    before = contents(repo.path, skip="")
    # Offline, so that this test can never fetch a stranger's package of that name.
    run = baseline(home, repo, variables={"npm_config_offline": "true"})
    assert run.green and run.counts == Counts(1), run
    assert contents(repo.path, skip="") == before


@pytest.mark.skipif(not can_allow_sockets(), reason="This kernel denies all Unix sockets")
def test_postgres_with_the_line_that_the_failed_baseline_suggests(home, tmp_path):
    with postgres() as cluster:
        files = {"test_database.py": DATABASE_TEST.format(cluster.query_command)}
        repo = Repo.create(tmp_path / "shop", files)
        denied = baseline(home, repo)
        [hint] = denied.hints
        assert not denied.green
        assert (hint.setting, hint.line) == ("allowed_paths", str(cluster.socket.resolve()))
        run = baseline(home, repo, allowed=(hint.line,))
        assert run.green and run.counts == Counts(1), run
