"""A throwaway PostgreSQL cluster that listens only on a Unix socket of its own."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.programs import need


class Postgres(NamedTuple):
    psql: str
    # What clients give as PGHOST. The user and the database are both "postgres".
    host: Path

    @property
    def socket(self):
        return self.host / ".s.PGSQL.5432"

    @property
    def query_command(self):
        return f"{self.psql} -X -h {self.host} -p 5432 -U postgres -Atc 'select 6 * 7'"


@contextmanager
def postgres():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    initdb, server, psql = (need(name, folders) for name in ("initdb", "postgres", "psql"))
    # Not under pytest's folders: those are private, and too long for a socket's name.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        options = {"cwd": folder, "env": {"PATH": os.defpath}, "stdout": subprocess.DEVNULL}
        if os.getuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            options |= {
                "user": "nobody",
                "group": pwd.getpwnam("nobody").pw_gid,
                "extra_groups": [],
            }
        subprocess.run([initdb, "-NA", "trust", "-U", "postgres", "data"], check=True, **options)
        cluster = Postgres(psql, Path(folder))
        argv = [server, "-FD", "data", "-k", folder, "-h", "", "-p", "5432"]
        with subprocess.Popen(argv, stderr=subprocess.DEVNULL, **options) as process:
            try:
                while subprocess.run(
                    cluster.query_command, shell=True, capture_output=True
                ).returncode:
                    assert process.poll() is None, "PostgreSQL did not start"
                    time.sleep(0.05)
                yield cluster
            finally:
                process.send_signal(signal.SIGINT)
