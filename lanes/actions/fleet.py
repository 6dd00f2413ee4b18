"""The pause switch, the budget and quota stops, which hold for all projects."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import F, Sum

from lanes.actions.runs import interrupt
from lanes.models import Fleet, QuotaStop, Run
from ledger.actors import Actor
from ledger.chain import record


@transaction.atomic
def set_paused(actor: Actor, paused: bool) -> None:
    actor.must_be_person("pause or resume the fleet")
    fleet = Fleet.load()
    fleet.paused = paused
    fleet.save()
    if paused:
        interrupt(Run.objects.all(), "All lanes were paused.")
    record(actor, "fleet", "Paused all lanes" if paused else "Resumed all lanes")


@transaction.atomic
def change_fleet(actor: Actor, values: Mapping[str, object]) -> None:
    actor.must_be_person("change the fleet's settings")
    fleet = Fleet.load()
    for name, value in values.items():
        setattr(fleet, name, value)
    fleet.save()
    webhook = "set" if fleet.webhook else "none"
    body = f"daily budget: ${fleet.daily_dollars:g}\nwebhook: {webhook}"
    record(actor, "settings", "Changed the fleet's settings", body)


@transaction.atomic
def lift_quota_stop(actor: Actor, account: str) -> None:
    actor.must_be_person("lift a quota stop")
    if QuotaStop.objects.filter(account=account).delete()[0]:
        record(actor, "quota", f"Lifted the quota stop on {account}")


def spent_today() -> float:
    midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Run.objects.filter(ended_at=None) | Run.objects.filter(ended_at__gte=midnight)
    return float(today.aggregate(total=Sum(F("dollars") + F("estimated_dollars")))["total"] or 0)


def why_over_budget() -> str:
    budget = Fleet.load().daily_dollars
    return f"Today's budget of ${budget:g} is spent." if spent_today() >= budget else ""
