"""A real `sentinel` process, on a test's own home."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SENTINEL = [sys.executable, "-m", "sentinel_web"]


class Server:
    def __init__(self, home, command=SENTINEL):
        self.home, self.command = home, command
        self.process, self.port = None, 0
        self.expects_errors = False
        self.log = home.root.parent / "server.log"
        user = home.root.parent / "user"
        user.mkdir(exist_ok=True)
        # Nothing else of the caller's environment, so no real login or key is within reach.
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(user),
            "LANG": "C.UTF-8",
            "SENTINEL_HOME": str(home.root),
            "SENTINEL_MODELS": "off",
        } | ({"PYTHONPATH": str(ROOT)} if command is SENTINEL else {})

    def start(self, *words):
        """After a kill it comes back on the same port."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *words, "--no-browser", "--port", str(self.port)],
                cwd=self.home.root.parent,
                env=self.variables,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        line = next((line for line in self.process.stdout if line.startswith("Open ")), None)
        assert line, self.log.read_text()
        self.link = line.split()[1]
        self.origin = self.link.partition("/sign-in/")[0]
        self.port = int(self.origin.rpartition(":")[2])
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.communicate(timeout=30)
            finally:
                self.process.kill()

    def run(self, *words, stdin=None):
        """Any other command, on the same home."""
        return subprocess.run(
            [*self.command, *map(str, words)],
            cwd=self.home.root.parent,
            env=self.variables,
            input=stdin,
            capture_output=True,
            text=True,
        )

    def tickets(self):
        return {t["id"]: t for t in json.loads(self.run("status", "--json").stdout)["tickets"]}
