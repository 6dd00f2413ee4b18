"""Small real git repositories."""

import os
import subprocess
import sys
from pathlib import Path

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
# The standard library's runner starts several times faster than pytest.
QUICK_TEST = f"{sys.executable} -S -m unittest -v"
SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "def discount(price, amount):\n    return price - amount\n",
    "tests/__init__.py": "",
    "tests/test_prices.py": (
        "import unittest\n\nfrom shop.prices import discount\n\n\n"
        "class Prices(unittest.TestCase):\n"
        "    def test_discount(self):\n"
        "        self.assertEqual(discount(10, 3), 7)\n"
    ),
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, files=SHOP, branch="main"):
        repo = cls(path)
        repo.path.mkdir(parents=True)
        repo.git("init", "--quiet", "--template=", f"--initial-branch={branch}")
        repo.git("config", "user.name", "Test")
        repo.git("config", "user.email", "test@example.com")
        repo.commit(files, "Start")
        return repo

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.path,
            env=GIT_ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """A value of None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.tip()

    def branch(self, name, files, message="Change"):
        """Commit on another branch, which is made if need be, and come back."""
        current = self.git("branch", "--show-current")
        self.git("switch", "--quiet", *([] if self.git("branch", "--list", name) else ["-c"]), name)
        commit = self.commit(files, message)
        self.git("switch", "--quiet", current)
        return commit

    def tip(self, name="HEAD"):
        return self.git("rev-parse", name)
