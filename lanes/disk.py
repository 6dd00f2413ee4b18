"""Disk use. Past the limit no agent starts; evidence is removed only when the person asks."""

import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from lanes.models import Audit, Fleet, Run, Ticket
from lanes.models.ticket import BUSY, OPEN
from lanes.workspace.untrusted import remove_tree
from ledger.actors import Actor, Refusal
from ledger.chain import record

GIGABYTE = 1 << 30
LEAST_FREE = GIGABYTE // 4
OLD = timedelta(days=30)
PARTS = {
    "Lanes": "lanes",
    "Checkouts of checks": "checks",
    "Package caches": "caches",
    "Transcripts": "state/runs",
    "Output of checks": "state/results",
    "Database and the rest": ".",
}


def measure_use() -> dict[str, int]:
    """Bytes. du counts each file once, so the last part is whatever the others left."""
    root = settings.SENTINEL_HOME.root
    listed = subprocess.run(
        ["du", "-sk", *PARTS.values()], cwd=root, capture_output=True, text=True
    )
    sizes = {path: int(size) * 1024 for size, path in map(str.split, listed.stdout.splitlines())}
    return {name: sizes.get(path, 0) for name, path in PARTS.items()}


def note_use() -> None:
    use = measure_use()
    with transaction.atomic():
        fleet = Fleet.load()
        fleet.disk_use = use
        fleet.save()


def why_no_room(fleet: Fleet) -> str:
    if shutil.disk_usage(settings.SENTINEL_HOME.root).free < LEAST_FREE:
        return "The disk is nearly full. Lanes start again once there is room."
    if sum(fleet.disk_use.values()) > fleet.disk_gigabytes * GIGABYTE:
        limit = f"{fleet.disk_gigabytes:g} GB"
        return f"Sentinel uses more than its {limit} of disk. See Settings, under All projects."
    return ""


def clear_caches(actor: Actor) -> None:
    actor.must_be_person("clear the package caches")
    if Ticket.objects.filter(state__in=BUSY).exists():
        raise Refusal("Lanes or checks are using the caches. Pause all, and let them end first.")
    for folder in settings.SENTINEL_HOME.caches.iterdir():
        remove_tree(folder)
    note_use()


def remove_old_output(actor: Actor) -> None:
    """The ledger keeps every brief, report and measurement. This is the raw output behind them."""
    actor.must_be_person("remove old output")
    before = timezone.now() - OLD
    runs = Run.objects.filter(ended_at__lt=before).exclude(ticket__state__in=OPEN)
    folders = [run.files.folder for run in runs.only("id") if run.files.folder.exists()]
    still_judged = Audit.objects.filter(ticket__state__in=OPEN)
    needed = {name for audit in still_judged for row in audit.checks for name in row["runs"]}
    results: Path = settings.SENTINEL_HOME.state / "results"
    folders += [
        folder
        for folder in results.iterdir()
        if folder.name not in needed and folder.stat().st_mtime < before.timestamp()
    ]
    with transaction.atomic():
        summary = f"Removed the output of {len(folders):,} runs from before {before:%Y-%m-%d}"
        record(actor, "disk", summary)
    for folder in folders:
        shutil.rmtree(folder)
    note_use()
