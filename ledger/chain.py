"""Appending to the ledger."""

import hmac
import json

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from ledger.actors import Actor
from ledger.models import Entry
from ledger.models.entry import ledger_key, storable
from ledger.search import index


def record(
    actor: Actor,
    kind: str,
    summary: str,
    body: str = "",
    *,
    project_id: int | None = None,
    ticket_id: int | None = None,
    commit: str = "",
    **data: object,
) -> Entry:
    """Call it in the transaction that makes the change, so that both happen or neither does."""
    assert connection.in_atomic_block, "An entry belongs in the transaction of its change."
    last_id, last_seal = head()
    entry = Entry(
        id=last_id + 1,
        at=timezone.now(),
        author=actor.name,
        kind=kind,
        summary=storable(" ".join(summary.split())),
        body=storable(body),
        # Sealed as it will be read back.
        data=json.loads(json.dumps(data, default=str)),
        project_id=project_id,
        ticket_id=ticket_id,
        commit=commit,
    )
    entry.seal = entry.seal_after(last_seal, ledger_key())
    entry.save(force_insert=True)
    index.add([entry])
    transaction.on_commit(import_string(settings.ANNOUNCE_CHANGE))
    return entry


def head() -> tuple[int, str]:
    return Entry.objects.values_list("id", "seal").order_by("id").last() or (0, "")


def ledger_name() -> str:
    """Tells this ledger from another home's, since several can merge into one repository."""
    return hmac.digest(ledger_key(), b"name", "sha256").hex()[:12]


def fingerprint() -> str:
    """Which ledger this is, and where its head is."""
    number, seal = head()
    return f"{ledger_name()} #{number} {seal[:16]}".strip()
