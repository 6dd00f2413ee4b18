"""A throwaway Gitea on loopback, to time pages against. It is `gitea` on PATH."""

import base64
import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

USER = "bench"
SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
; Lifted, so that one page holds the whole of a large diff.
[git]
MAX_GIT_DIFF_FILES = 10000
MAX_GIT_DIFF_LINES = 100000
"""
opener = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Gitea:
    url: str
    password: str
    process_id: int

    def api(self, path: str, **fields: object) -> Any:
        """A POST if there are fields."""
        login = base64.b64encode(f"{USER}:{self.password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        data = json.dumps(fields).encode() if fields else None
        with opener.open(Request(f"{self.url}/api/v1/{path}", data, headers)) as response:
            return json.load(response)

    def pull_request(self, repository: Path, base: str, head: str) -> str:
        """The address of its public files page. `head` descends from `base`."""
        name = f"change-{secrets.token_hex(4)}"
        self.api("user/repos", name=name, default_branch="main")
        remote = self.url.replace("://", f"://{USER}:{self.password}@") + f"/{USER}/{name}.git"
        refs = (f"{base}:refs/heads/main", f"{head}:refs/heads/change")
        push = ["git", "-c", "credential.helper=", "push", "--quiet", "--no-verify", remote, *refs]
        subprocess.run(push, cwd=repository, check=True, capture_output=True)
        pulls = f"repos/{USER}/{name}/pulls"
        wait_for(lambda: self.api(pulls, base="main", head="change", title="Change"))
        # Its check for conflicts runs in the background, and would be timed with the page.
        wait_for(lambda: self.api(f"{pulls}/1")["mergeable"])
        return f"{self.url}/{USER}/{name}/pulls/1/files"


def page(url: str) -> str:
    with opener.open(url) as response:
        return str(response.read().decode())


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    raise TimeoutError(f"Gitea was not ready in {seconds:g} s.")


def is_installed() -> bool:
    return shutil.which("gitea") is not None


@contextmanager
def running_gitea() -> Iterator[Gitea]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="gitea-") as folder:
        settings = Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(port=port, folder=folder))
        options: dict[str, Any] = {
            "cwd": folder,
            "env": {"PATH": os.environ["PATH"], "HOME": folder},
            "stdout": subprocess.DEVNULL,
        }
        # Gitea refuses to run as root.
        if os.getuid() == 0:
            options |= {"user": "nobody", "extra_groups": []}
            options["group"] = pwd.getpwnam("nobody").pw_gid
            for path in (folder, settings):
                shutil.chown(path, "nobody")
        gitea = ["gitea", "--work-path", folder, "--config", str(settings)]
        password = secrets.token_hex(12)
        account = ["--username", USER, "--password", password, "--email", f"{USER}@example.com"]
        subprocess.run([*gitea, "migrate"], check=True, **options)
        create = ["admin", "user", "create", "--must-change-password=false"]
        subprocess.run([*gitea, *create, *account], check=True, **options)
        with subprocess.Popen([*gitea, "web"], **options) as process:
            try:
                server = Gitea(f"http://127.0.0.1:{port}", password, process.pid)
                wait_for(lambda: server.api("version"))
                yield server
            finally:
                process.terminate()
