"""The database itself refuses to change an entry."""

from django.db import connections

REFUSE = "BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END"
TRIGGERS = {
    "ledger_no_update": f"BEFORE UPDATE ON ledger_entry {REFUSE}",
    "ledger_no_delete": f"BEFORE DELETE ON ledger_entry {REFUSE}",
    # This also stops INSERT OR REPLACE from a connection that has recursive triggers off.
    "ledger_only_at_the_end": (
        "BEFORE INSERT ON ledger_entry "
        f"WHEN NEW.id BETWEEN 0 AND (SELECT max(id) FROM ledger_entry) {REFUSE}"
    ),
}


def install_triggers(using: str, **_: object) -> None:
    """Run after every migration, since one that remakes the table drops its triggers."""
    with connections[using].cursor() as cursor:
        for name, definition in TRIGGERS.items():
            cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {definition}")
