"""The one place that runs git outside the sandbox. Safe to share between threads."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace.errors import WorkspaceError

# Otherwise a missing git executable is an ImportError. `run_git` and `sentinel doctor` report it.
os.environ["GIT_PYTHON_REFRESH"] = "quiet"

from git import Git

# These say how to reach a remote or who the user is. All others would point git elsewhere.
KEPT_VARIABLES = (
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_EXEC_PATH",
    "GIT_ASKPASS",
    "GIT_SSH",
    "GIT_SSL",
)
SETTINGS = (
    # With core.hooksPath inside the tree, hooks are a lane's code.
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # A lane's first refs are written as one file.
    "GIT_DEFAULT_REF_FORMAT": "files",
}

# GitPython hands every child os.environ, so this is the only place to drop GIT_DIR and its kin.
for _name in [name for name in os.environ if name.startswith("GIT_")]:
    if not _name.startswith(KEPT_VARIABLES):
        del os.environ[_name]


class GitError(WorkspaceError):
    pass


@dataclass(frozen=True)
class Output:
    status: int
    data: bytes
    complaint: str

    @property
    def text(self) -> str:
        return as_text(self.data).removesuffix("\n")

    @property
    def fields(self) -> list[str]:
        """The parts of NUL-separated output."""
        return as_text(self.data).split("\0")[:-1]


def as_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def run_git(
    folder: Path,
    *arguments: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    check: bool = True,
    timeout: float | None = None,
) -> Output:
    # Given a missing folder, GitPython would quietly run in the current one.
    if not os.access(folder, os.X_OK):
        raise GitError(f"The folder {folder} is gone or cannot be opened.")
    settings = [part for setting in SETTINGS for part in ("-c", setting)]
    if not shutil.which("git"):
        raise GitError("git is not installed, or is not on PATH.")
    process = Git(folder).execute(
        ["git", *settings, *map(str, arguments)],
        istream=subprocess.PIPE,
        as_process=True,
        # GitPython's deny-list rejects `--template=` and `--no-textconv`, which are safeguards.
        allow_unsafe_options=True,
        env=ENVIRONMENT | dict(env or {}),
        # Ctrl-C in the server's terminal must not cut a merge in half.
        start_new_session=True,
    )
    try:
        data, complaint = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, 9)
        process.communicate()
        raise GitError(f"git {arguments[0]} did not finish in {timeout:g} s.") from None
    output = Output(process.returncode, data, as_text(complaint).strip())
    if check and output.status:
        raise GitError(f"git {arguments[0]} failed: {output.complaint}")
    return output
