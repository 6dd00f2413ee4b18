"""The admin needs Django's accounts installed, but Sentinel has none, and its log is the ledger."""


class NoTables:
    """A database router. It spares a new home a dozen migrations for tables that stay empty."""

    def allow_migrate(self, database: str, app_label: str, **_: object) -> bool:
        return app_label not in ("admin", "auth")
