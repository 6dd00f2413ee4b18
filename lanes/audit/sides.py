"""Which of a lane's changes belong to the tests and what runs them, and which to the product."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname, normpath

from lanes.audit.diff import Diff
from lanes.audit.fixtures import product_fixtures
from lanes.audit.manifests.plugins import loaded_by_runner
from lanes.audit.manifests.settings import FOR_GATES, WHOLE_FILE, changed_settings, scripts_of
from lanes.audit.paths import CODE, LOCKFILES, MANIFESTS, RUNNER_CONFIG, Paths
from lanes.audit.standard import Standard
from lanes.workspace.changes import touched_paths

LOADED_FIRST = Paths("""
    *.pth *.pyc *.dist-info/ *.egg-info/ sitecustomize/ usercustomize/ node_modules/ /.venv/
    /venv/ **/src/*/java/org/junit/ **/META-INF/services/org.junit*
""")
PYTEST_MODULES = {"pytest", "_pytest", "pluggy", "py", "iniconfig", "packaging", "pygments"}
TOOL_MODULES = {"coverage", "pytest_cov", "xdist", "pip", "mypy", "ruff", "flake8", "pylint"}
TOP_LEVEL_MODULE = re.compile(r"(?:src/|lib/)?(\w+)(?:/__(?:init|main)__)?\.(?:py|[\w.-]*so)")
SCRIPT = re.compile(
    r"""(?:(?:^|[;&|(])\s*(?:\w+=\S*\s+)*
       | \b(?:sh|bash|source|python[\d.]*|node|tsx|ruby|perl)\s+(?:-[a-z]+\s+)*
       | \s(?:-c|-r|--config|--rcfile|--require|--import|--test-reporter)[\s=]
    )["']?(?=([\w./-]+))""",
    re.X,
)
TASK_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}


@dataclass
class Sides:
    diff: Diff
    standard: Standard
    setup: str

    @cached_property
    def commands(self) -> str:
        commands = [self.setup, self.standard.test_command, *self.standard.gate_commands.values()]
        return " ; ".join(commands)

    @cached_property
    def machinery(self) -> dict[str, list[str]]:
        """Each changed file that runs or judges tests, with the settings in it that changed."""
        found = {}
        old = {change.old_path: self.diff.before(change) for change in self.diff.changes}
        new = {change.path: self.diff.after(change) for change in self.diff.changes}
        loaded = loaded_by_runner(self.diff, [path for path in old if path in CODE])
        for path in touched_paths(self.diff.changes):
            before, after = old.get(path, ""), new.get(path, "")
            if path in self.scripts or self.shadows(path):
                found[path] = [WHOLE_FILE]
            elif path in loaded:
                # Like a conftest.py, a Python plugin is often only a home for fixtures.
                kind = "conftest.py" if path.endswith(".py") else path
                found[path] = changed_settings(kind, before, after, self.commands)
            elif path in RUNNER_CONFIG or path.rpartition("/")[2] == "setup.py":
                found[path] = changed_settings(path, before, after, self.commands)
        return {path: keys for path, keys in found.items() if keys}

    @cached_property
    def tests(self) -> set[str]:
        """The tests' side: test files, fixtures and the runner's configuration."""
        touched = touched_paths(self.diff.changes)
        config = {p for p, keys in self.machinery.items() if not all(map(FOR_GATES.match, keys))}
        # A lockfile only works beside the manifest that it was made from.
        pinned = {dirname(path) for path in config if path in MANIFESTS}
        locks = {path for path in touched if path in LOCKFILES and dirname(path) in pinned}
        data = set() if self.standard.test_paths else product_fixtures(self.diff)
        return config | locks | (set(filter(self.standard.is_test, touched)) - data)

    @cached_property
    def product(self) -> set[str]:
        return set(touched_paths(self.diff.changes)) - self.tests

    @cached_property
    def scripts(self) -> set[str]:
        """The files that the project's commands run, directly or through a package's scripts."""
        commands = [self.commands]
        if re.search(r"\b(?:npm|pnpm|yarn|bun)\b", self.commands):
            text = self.diff.repository.read(self.diff.base, "package.json") or b""
            commands += scripts_of(text.decode("utf-8-sig", "replace"), self.commands)
        words = {normpath(word) for command in commands for word in SCRIPT.findall(command)}
        for module in re.findall(r"\bpython[\d.]* (?:-\w )*-m (\w+)", self.commands):
            words |= {f"{module}.py"}
        words |= {name for tool in words & TASK_FILES.keys() for name in TASK_FILES[tool]}
        # `node test.js` runs a test, which a lane may add to like any other.
        return {word for word in words if word.endswith(".sh") or not self.is_test_code(word)}

    def is_test_code(self, path: str) -> bool:
        return self.standard.is_test(path) and not re.search(r"run|setup|config", path)

    def shadows(self, path: str) -> bool:
        """Whether the runner would load this file in place of, or ahead of, its own code."""
        if path in LOADED_FIRST and not re.search(r"fixtures|testdata|/data/", path):
            # PyTorch saves weights under the same ending.
            return not path.endswith(".pth") or "\0" not in self.text_of(path)
        module = TOP_LEVEL_MODULE.fullmatch(path)
        reserved = sys.stdlib_module_names | PYTEST_MODULES | TOOL_MODULES
        return bool(module and module[1] in reserved and path in self.arrivals)

    @cached_property
    def arrivals(self) -> set[str]:
        return {c.path for c in self.diff.changes if c.kind in ("added", "renamed")}

    def text_of(self, path: str) -> str:
        return "".join(self.diff.after(c) for c in self.diff.changes if c.path == path)
