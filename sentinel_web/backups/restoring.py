"""Putting a backup in place, in one transaction, whether or not the server runs."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from django.db import DatabaseError, connection

from lanes.engine.bell import announce
from lanes.models import Run, State, Ticket
from lanes.workspace.home import Home
from lanes.workspace.locks import is_held
from ledger.actors import Refusal
from sentinel_web.backups import archive, staging
from sentinel_web.backups.archive import DATABASE, EVIDENCE, KEY
from sentinel_web.boot import open_database, used_ids

# Fewer than any database has, so that copying takes more than one step.
PAGES_AT_ONCE = 16


@dataclass(frozen=True)
class Restored:
    last_entry: int
    # Where what was there before has gone.
    kept: Path


def restore(home: Home, path: Path) -> Restored:
    with tempfile.TemporaryDirectory(dir=home.state, prefix="restoring-") as folder:
        staged = Home(Path(folder)).create()
        archive.unpack(path, staged.state)
        kept = archive.default_path(home.state, "before-restore")
        if damaged := is_damaged(home.state / DATABASE):
            if is_held(home.state / "server.lock"):
                raise Refusal("The present database is damaged. Stop the server, then restore.")
            kept, used, head = kept.with_name(kept.name.removesuffix(".tar.gz")), {}, 0
        else:
            open_database()
            expect_quiet(home)
            head = archive.write_archive(home.state, kept)
            used = used_ids()
        try:
            last = staging.prepare(staged, path.name, used, str(kept))
        except DatabaseError as error:
            raise Refusal(f"The database in {path} cannot be read: {error}.") from error
        is_same_ledger = (staged.state / KEY).read_text() == home.secret(KEY)
        if damaged:
            set_aside(home.state, kept)
            open_database()
        swap(staged.state, home.state, head)
        add_evidence(staged.state, home.state, replace=not is_same_ledger)
    announce()
    return Restored(last, kept)


def is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database, timeout=30)) as live:
            return bool(live.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return True
        raise


def expect_quiet(home: Home) -> None:
    """Work under way would report to rows that are no longer there."""
    runs = [run for run in Run.objects.filter(ended_at=None) if run.files.is_alive()]
    busy = Ticket.objects.filter(state__in=(State.AUDITING, State.MERGING))
    working = [*runs, *(busy if is_held(home.state / "server.lock") else ())]
    if working:
        names = ", ".join(map(str, working))
        raise Refusal(f"Work is under way: {names}. Press Pause all, let it end, and try again.")


def set_aside(state: Path, folder: Path) -> None:
    connection.close()
    folder.mkdir()
    shutil.copy(state / KEY, folder)
    for file in state.glob(f"{DATABASE}*"):
        file.rename(folder / file.name)


def swap(staged: Path, state: Path, expected_head: int) -> None:
    """The key changes while the copy holds the write lock, so no entry gets the wrong seal."""
    shutil.copy(state / KEY, staged / "former-key")
    (staged / KEY).chmod(0o600)

    def once_locked(status: int, remaining: int, total: int) -> None:
        if status == sqlite3.SQLITE_OK and (staged / KEY).exists():
            if archive.head_of(reader) != expected_head:
                raise Refusal(
                    "Something was recorded meanwhile, so nothing was restored. Try again."
                )
            (staged / KEY).replace(state / KEY)

    with (
        closing(sqlite3.connect(staged / DATABASE)) as source,
        closing(sqlite3.connect(state / DATABASE, timeout=30)) as live,
        closing(sqlite3.connect(state / DATABASE)) as reader,
    ):
        try:
            source.backup(live, pages=PAGES_AT_ONCE, progress=once_locked)
        except BaseException:
            (staged / "former-key").replace(state / KEY)
            raise


def add_evidence(staged: Path, state: Path, *, replace: bool) -> None:
    """Within one ledger, what is here is at least as new. Another ledger's run 3 is not ours."""
    for folder in (folder for name in EVIDENCE for folder in (staged / name).iterdir()):
        place = state / folder.relative_to(staged)
        if replace and place.exists():
            shutil.rmtree(place)
        if not place.exists():
            folder.rename(place)
