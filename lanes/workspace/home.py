"""Where Sentinel keeps its state and its checkouts."""

import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace.errors import WorkspaceError

DEFAULT_HOME = "~/sentinel-data"
STATE_FOLDERS = ("runs", "results", "known", "slots", "sign-in")


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def from_environment(cls) -> Home:
        path = os.path.expanduser(os.environ.get("SENTINEL_HOME") or DEFAULT_HOME)
        if path.startswith("~"):
            raise WorkspaceError(f"SENTINEL_HOME is {path}, which is no user's home directory.")
        return cls(Path(path).resolve())

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def doorbell(self) -> Path:
        return self.state / "doorbell"

    @property
    def error_log(self) -> Path:
        return self.state / "errors.log"

    @property
    def lanes(self) -> Path:
        return self.root / "lanes"

    @property
    def checks(self) -> Path:
        return self.root / "checks"

    @property
    def caches(self) -> Path:
        return self.root / "caches"

    @property
    def briefings(self) -> Path:
        """A folder for each run, which Sentinel writes and that run's sandbox may only read."""
        return self.root / "briefings"

    @property
    def exclusive(self) -> Path:
        """Lock files that lanes share."""
        return self.root / "exclusive"

    def create(self) -> Home:
        if dotted := next((part for part in self.root.parts if part.startswith(".")), None):
            raise WorkspaceError(
                f"SENTINEL_HOME is {self.root}, which is under the dot-folder {dotted}. Test "
                "runners skip such paths, so tests would vanish. Choose another folder."
            )
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            folders = (self.lanes, self.checks, self.caches, self.briefings, self.exclusive)
            for folder in (self.state, *folders):
                folder.mkdir(mode=0o700, exist_ok=True)
            for name in STATE_FOLDERS:
                (self.state / name).mkdir(exist_ok=True)
            os.scandir(self.state).close()
        except OSError as error:
            raise WorkspaceError(
                f"Cannot open Sentinel's state in {self.root}: {error.strerror}."
            ) from error
        return self

    def secret(self, name: str) -> str:
        """A random value that is made once and then kept."""
        path = self.state / name
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=self.state) as draft:
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
                try:
                    # Unlike a rename, a link fails if another process got there first.
                    os.link(draft.name, path)
                except FileExistsError:
                    return path.read_text()
        return path.read_text()
