"""Writing and reading the archive. It holds nothing that could sign a browser in."""

import gzip
import os
import re
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from ledger.actors import Refusal
from ledger.files import replacing

DATABASE, KEY = "sentinel.sqlite3", "ledger-key"
# The full output of checks, and agents' transcripts.
EVIDENCE = ("results", "runs")
MEMBER = re.compile(
    rf"{re.escape(DATABASE)}|{KEY}|(?:{'|'.join(EVIDENCE)})(?:/(?!\.\.?(?:/|$))[^/]+)+"
)


def default_path(state: Path, name: str) -> Path:
    """In the state folder, which no sandbox can read."""
    (state / "backups").mkdir(exist_ok=True)
    return state / "backups" / f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.tar.gz"


def head_of(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT coalesce(max(id), 0) FROM ledger_entry").fetchone()[0])


def write_archive(state: Path, path: Path) -> int:
    """Returns the number of its last entry. The archive appears whole, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="sentinel-backup-") as folder:
        snapshot = Path(folder, DATABASE)
        with (
            closing(sqlite3.connect(state / DATABASE)) as live,
            closing(sqlite3.connect(snapshot)) as copy,
        ):
            live.backup(copy)
            head = head_of(copy)
        with replacing(path, 0o600) as draft:
            with tarfile.open(fileobj=draft, mode="w:gz", compresslevel=3) as archive:
                archive.add(snapshot, DATABASE)
                archive.add(state / KEY, KEY)
                add_evidence(archive, state)
            draft.flush()
            os.fsync(draft.fileno())
    return head


def add_evidence(archive: tarfile.TarFile, state: Path) -> None:
    for file in evidence_files(state):
        # A run may be tidied away meanwhile.
        with suppress(FileNotFoundError):
            archive.add(file, str(file.relative_to(state)))


def evidence_files(state: Path) -> Iterator[Path]:
    for name in EVIDENCE:
        for folder, _, names in os.walk(state / name):
            files = (Path(folder, name) for name in names)
            yield from (file for file in files if file.is_file() and not file.is_symlink())


def unpack(path: Path, state: Path) -> None:
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                is_wanted = member.isfile() and MEMBER.fullmatch(member.name)
                if is_wanted and (content := archive.extractfile(member)):
                    (state / member.name).parent.mkdir(parents=True, exist_ok=True)
                    with (state / member.name).open("wb") as file:
                        shutil.copyfileobj(content, file)
            # The checksum is at the very end.
            while stream.read(1 << 20):
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Refusal(f"{path} is damaged, or is not a backup: {error}.") from error
    except OSError as error:
        raise Refusal(f"Cannot unpack {path}: {error.strerror}.") from error
    if not (state / DATABASE).exists() or not (state / KEY).exists():
        raise Refusal(f"{path} was not made by `sentinel backup`: it has no database or no key.")
