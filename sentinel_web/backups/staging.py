"""Making an unpacked backup fit to go live. Nothing here touches the live state."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction

from lanes.models import Approval, Fleet, State
from lanes.workspace.home import Home
from ledger.actors import COMMAND_LINE, Refusal
from ledger.chain import head, record
from ledger.verify import faults_in_chain, noted_heads
from sentinel_web.backups.archive import DATABASE
from sentinel_web.boot import migrate, skip_ids


@contextmanager
def working_in(home: Home) -> Iterator[None]:
    """Points this process's Django at another home for a while."""
    usual = settings.SENTINEL_HOME, connection.settings_dict["NAME"]
    connection.close()
    settings.SENTINEL_HOME, connection.settings_dict["NAME"] = home, home.state / DATABASE
    try:
        yield
    finally:
        connection.close()
        settings.SENTINEL_HOME, connection.settings_dict["NAME"] = usual


def prepare(staged: Home, name: str, used: dict[str, int], kept: str) -> int:
    """Returns the number of the backup's last entry."""
    with working_in(staged):
        migrate(name)
        if problem := faults_in_chain():
            raise Refusal(f"The ledger in {name} does not verify. {problem}")
        last = head()[0]
        with transaction.atomic():
            skip_ids(used)
            hold_everything()
            record_restore(name, last, kept)
    return last


def hold_everything() -> None:
    """What was queued or approved then may have been done, or turned down, since."""
    Fleet.objects.update_or_create(pk=1, defaults={"paused": True})
    for approval in Approval.objects.filter(outcome=Approval.Outcome.WAITING, landing={}):
        approval.outcome = Approval.Outcome.VOID
        approval.save()
        ticket = approval.ticket
        ticket.move(State.AT_GATE)
        ticket.record(COMMAND_LINE, "state", f"{ticket}: its approval lapsed with the restore")


def record_restore(name: str, last: int, kept: str) -> None:
    """Merges since the backup noted heads that this ledger never had. It owns up to those."""
    lost = [seal for number, seals in noted_heads([]).items() if number > last for seal in seals]
    lines = [
        f"The ledger was put back to entry #{last}, and all lanes were paused.",
        f"Merges made since, which git holds and this ledger does not: {len(lost)}.",
        f"What was here before is kept in {kept}.",
    ]
    record(COMMAND_LINE, "restore", f"Restored {name}", "\n".join(lines), lost_heads=lost)
