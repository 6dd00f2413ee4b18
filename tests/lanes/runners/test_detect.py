import json
import os
import subprocess

import pytest

from lanes.runners import Commands, detect_commands
from tests.lanes.runners.capture import CAPTURED
from tests.lanes.runners.samples import SAMPLES
from tests.support.repos import Repo

PYTEST_FILE = {"tests/test_a.py": "def test_a(): ..."}
PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "shop"\n'


@pytest.fixture
def detect(tmp_path, monkeypatch):
    """On a machine that has every package manager, and no pytest."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("python3", "uv", "poetry", "pnpm", "yarn", "bun"):
        (programs / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(programs))

    def detect(files, untracked=()):
        Repo(tmp_path / "shop").write(files)
        found = detect_commands(
            tmp_path / "shop", [path for path in files if path not in untracked]
        )
        for command in (found.setup, found.test):
            subprocess.run(["sh", "-nc", command], env={"PATH": os.defpath}, check=True)
        return found

    return detect


def package(script, **others):
    return {"package.json": json.dumps({"scripts": {"test": script, **others}})}


@pytest.mark.parametrize("path", sorted(CAPTURED.glob("*.json")), ids=lambda path: path.stem)
def test_the_captured_runs_are_of_the_command_that_is_detected_today(detect, path):
    assert detect(SAMPLES[path.stem].files).test == json.loads(path.read_text())["command"]


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({}, "pip install -q pytest"),
        ({"requirements-dev.txt": "pytest"}, "pip install -q -r requirements-dev.txt"),
        (
            {"pyproject.toml": PACKAGE + '[project.optional-dependencies]\ntest = ["pytest"]'},
            "pip install -q -e '.[test]'",
        ),
        (
            {"pyproject.toml": PACKAGE + '[dependency-groups]\ndev = ["pytest>=8"]'},
            "pip install -q -e . 'pytest>=8'",
        ),
        ({"pyproject.toml": "not [ toml"}, "pip install -q pytest"),
        ({"pyproject.toml": PACKAGE, "uv.lock": 'name = "pytest"'}, "uv sync --frozen"),
        ({"poetry.lock": 'name = "pytest"'}, "poetry install --no-interaction --no-root"),
    ],
)
def test_python_is_set_up_from_what_the_project_declares(detect, files, setup):
    found = detect(PYTEST_FILE | files)
    assert found.setup.endswith(setup)
    assert found.test.startswith(".venv/bin/python -m pytest")


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"tests/test_a.py": "import unittest"}, "-m unittest discover -v -s tests"),
        ({"manage.py": "", "shop/tests.py": "import django.test"}, "manage.py test --noinput -v 2"),
        (
            package("vitest --run"),
            "-- --reporter=default --reporter=junit --outputFile.junit={junit}",
        ),
        (package("jest --watch"), "--watchAll=false --ci --json --outputFile={junit}"),
        (package("npm run unit", unit="jest"), "npm test -- -- --ci --json --outputFile={junit}"),
        (package("jest && eslint ."), '$PATH" jest --ci --json --outputFile={junit}'),
        (package("jest") | {"pnpm-lock.yaml": ""}, "pnpm test --ci --json --outputFile={junit}"),
        (package("NODE_OPTIONS=--no-warnings node --test"), "--test-reporter-destination={junit}"),
        (package("mocha"), "npm test"),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace --no-fail-fast"),
        ({"Makefile": "all:\ntest: all\n"}, "make test"),
    ],
)
def test_the_test_command(detect, files, ending):
    assert detect(files).test.endswith(ending)


@pytest.mark.parametrize(
    ("lockfile", "setup"),
    [
        ({"package-lock.json": "{}"}, "npm ci"),
        ({"pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile"),
        ({"yarn.lock": ""}, "yarn install --frozen-lockfile"),
        ({"yarn.lock": "__metadata:"}, "yarn install --immutable"),
        ({"bun.lock": ""}, "bun install --frozen-lockfile"),
    ],
)
def test_the_lockfile_chooses_the_package_manager(detect, lockfile, setup):
    assert detect(package("jest") | lockfile).setup == setup


@pytest.mark.parametrize(("version", "forced"), [("^29.3.1", True), ("~28.1.0", False)])
def test_jest_hides_its_flags_from_tests_where_it_can(detect, version, forced):
    manifest = {"scripts": {"test": "jest"}, "devDependencies": {"jest": version}}
    command = detect({"package.json": json.dumps(manifest)}).test
    assert ("--workerIdleMemoryLimit" in command) is forced


def test_a_manifest_saved_with_a_bom(detect):
    assert "--json" in detect({"package.json": "\ufeff" + package("jest")["package.json"]}).test


def test_the_language_with_most_source_files_wins(detect):
    files = package("jest") | {"site.js": "", "go.mod": "", "a.go": "", "b.go": ""}
    assert detect(files).test.startswith("go test")


def test_nothing_is_made_up(detect):
    assert detect(package('echo "Error: no test specified" && exit 1')) == Commands()
    assert detect({"package.json": "[1", "Makefile": "test:=1"}) == Commands()
    assert detect({"go.mod": ""}, untracked=["go.mod"]) == Commands()
