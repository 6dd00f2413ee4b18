"""A home and its project's repository as three text files, and back again."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support.repos import GIT_ENVIRONMENT, Repo

SAMPLES_DIRECTORY = Path(__file__).parent
FORMATS = sorted(file.parent for file in SAMPLES_DIRECTORY.glob("*/database.sql"))
DATABASE = "sentinel.sqlite3"
# Checkouts, caches and the keys that sign a browser in are left out.
KEPT = ("ledger-key", "runs/*/*", "results/*/*", "known/*")


def freeze(home, repo, folder):
    folder.mkdir()
    with closing(sqlite3.connect(home.state / DATABASE)) as database:
        # The same terms, in fewer bytes.
        database.execute("INSERT INTO ledger_search (ledger_search) VALUES ('optimize')")
        script = "".join(f"{statement};\n" for statement in dump(database))
    (folder / "database.sql").write_bytes(script.encode())
    files = sorted(file for kept in KEPT for file in home.state.glob(kept) if file.is_file())
    texts = {str(file.relative_to(home.state)): file.read_bytes().decode() for file in files}
    (folder / "files.json").write_text(json.dumps(texts, indent=0) + "\n")
    (folder / "repository.txt").write_bytes(f"{repo.git('fast-export', '--all')}\n".encode())


def dump(database):
    """Python's own `iterdump` cannot read a full-text index that holds no text."""
    kinds = {name: kind for _, name, kind, *_ in database.execute("PRAGMA table_list")}
    parts = database.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
    tables = [name for name, _ in parts if kinds.get(name) in ("table", "shadow")]
    made = [sql for name, sql in parts if kinds.get(name) in ("table", "virtual")]
    yield "BEGIN"
    yield from (sql for sql in made if "sqlite_sequence" not in sql)
    for table in sorted(tables, key=lambda name: name == "sqlite_sequence"):
        if table == "sqlite_sequence" or kinds[table] == "shadow":
            yield f"DELETE FROM {table}"
        cells = ", ".join(f'quote("{column}")' for column in columns_of(database, table))
        for row in database.execute(f"SELECT {cells} FROM {table}"):
            yield f"INSERT INTO {table} VALUES ({', '.join(row)})"
    yield from (sql for name, sql in parts if name not in kinds)
    yield f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]}"
    yield "COMMIT"


def columns_of(database, table):
    return [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]


def thaw(folder, home):
    """Returns the repository. The project's path is the only thing that is changed."""
    repo = Repo(home.root.parent / "shop")
    repo.path.mkdir()
    repo.git("init", "--quiet", "--template=", "--initial-branch=main")
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.com")
    with (folder / "repository.txt").open("rb") as history:
        command = ["git", "fast-import", "--quiet"]
        subprocess.run(command, cwd=repo.path, env=GIT_ENVIRONMENT, stdin=history, check=True)
    repo.git("reset", "--quiet", "--hard")
    for name, text in json.loads((folder / "files.json").read_text()).items():
        (home.state / name).parent.mkdir(exist_ok=True)
        (home.state / name).write_bytes(text.encode())
    with closing(sqlite3.connect(home.state / DATABASE, isolation_level=None)) as database:
        database.executescript((folder / "database.sql").read_bytes().decode())
        database.execute("UPDATE lanes_project SET path = ?", [str(repo.path)])
    return repo
