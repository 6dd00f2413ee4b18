"""Making Django and the database ready, for any command."""

import hashlib
import os
import time
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction

from lanes.workspace.locks import is_held, locked
from ledger.actors import Refusal


def open_database() -> None:
    set_up_django()
    home = settings.SENTINEL_HOME
    with locked(home.state / "migrate.lock"), connection.cursor() as cursor:
        if cursor.execute("PRAGMA user_version").fetchall() != [(schema_stamp(),)]:
            migrate(str(home.root))


def set_up_django() -> None:
    """Django moves the process to UTC, but the budget's day and lanes' clocks are the user's."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "sentinel_web.settings"
    zone = {name: value for name, value in os.environ.items() if name == "TZ"}
    django.setup()
    os.environ.pop("TZ", None)
    os.environ.update(zone)
    time.tzset()


def schema_stamp() -> int:
    """Stands for this release's migrations. Comparing it is far quicker than loading them."""
    names = sorted(
        f"{app.label}/{file.name}"
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("0*.py")
    )
    return int.from_bytes(hashlib.sha256(" ".join(names).encode()).digest()[:3])


def migrate(name: str) -> None:
    """`name` is what the person calls this data."""
    from django.core.management import call_command

    expect_free_to_migrate(name)
    used = used_ids()
    with connection.cursor() as cursor:
        # If this is cut short, no release may take the result for its own format.
        cursor.execute("PRAGMA user_version = 0")
        call_command("migrate", verbosity=0, skip_checks=True)
        # A table that is made again counts on from its last row.
        skip_ids(used)
        cursor.execute(f"PRAGMA user_version = {schema_stamp()}")


def expect_free_to_migrate(name: str) -> None:
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(connection)
    applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
    if applied - known:
        raise Refusal(
            f"{name} was written by a newer Sentinel, and is left as it is. Upgrade this one first."
        )
    if known - applied and is_held(settings.SENTINEL_HOME.state / "server.lock"):
        raise Refusal(
            f"An older Sentinel is still running on {name}. Stop it and start this one, which "
            "will upgrade the data. Running agents carry on meanwhile."
        )


def used_ids() -> dict[str, int]:
    """The highest that each table has given out."""
    with connection.cursor() as cursor:
        if not connection.introspection.table_names(cursor):
            return {}
        return dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())


@transaction.atomic
def skip_ids(used: dict[str, int]) -> None:
    """Branches and folders are named after tickets and runs, so no number may come round again."""
    own = used_ids()
    with connection.cursor() as cursor:
        for table, number in used.items():
            if number > own.get(table, 0):
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, number])
