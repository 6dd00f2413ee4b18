from django.apps import AppConfig
from django.db.models.signals import post_migrate


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        from ledger.playbook import install_skills
        from ledger.search.index import install_index
        from ledger.triggers import install_triggers

        for install in (install_triggers, install_index, install_skills):
            post_migrate.connect(install, sender=self)
