"""A real Redis on loopback, and real `sentinel worker` processes with homes of their own."""

import os
import secrets
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace.environment import free_port
from tests.support.programs import need
from tests.support.server import ROOT, SENTINEL
from tests.support.shop import until


@dataclass
class Worker:
    name: str
    home: Path
    log: Path
    process: subprocess.Popen

    def wait_until_ready(self):
        until(lambda: "is ready" in self.said() or self.process.poll() is not None, self.said)
        assert self.process.poll() is None, self.said()
        return self

    def said(self):
        return self.log.read_text()


class Farm:
    def __init__(self, folder):
        self.folder, self.port, self.workers = folder, free_port(), {}
        self.password, self.key = secrets.token_hex(8), secrets.token_hex(32)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        self.variables = {"SENTINEL_BROKER_URL": self.url, "SENTINEL_WORKER_KEY": self.key}

    def __enter__(self):
        self.start_redis()
        return self

    def __exit__(self, *_):
        for process in (*(worker.process for worker in self.workers.values()), self.redis):
            process.kill()
            process.wait()

    def start_redis(self, *options):
        log = self.folder / "redis.log"
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password]
        with log.open("w") as output:
            command = [need("redis-server"), *place, "--save", "", *map(str, options)]
            self.redis = subprocess.Popen(command, cwd=self.folder, stdout=output)
        until(lambda: "Ready to accept" in log.read_text(), log.read_text)

    def stop_redis(self):
        self.redis.kill()
        self.redis.wait()

    def launch(self, name, *options, **variables):
        user, log = self.folder / name, self.folder / f"{name}.log"
        user.mkdir(exist_ok=True)
        own = {"HOME": str(user), "SENTINEL_HOME": str(user / "home"), "PYTHONPATH": str(ROOT)}
        usual = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **self.variables}
        with log.open("w") as output:
            process = subprocess.Popen(
                [*SENTINEL, "worker", "--name", name, *options],
                cwd=user,
                env=usual | own | variables,
                stdout=output,
                stderr=output,
            )
        self.workers[name] = Worker(name, user / "home", log, process)
        return self.workers[name]

    def start(self, *names):
        return [worker.wait_until_ready() for worker in [self.launch(name) for name in names]]
