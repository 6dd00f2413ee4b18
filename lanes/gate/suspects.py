"""What relied on a suspect check, reviewer or period. In doubt, it is listed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Q

from lanes.gate.authority import merges_of
from lanes.gate.cars import merged_name
from lanes.gate.shipping import history_of
from lanes.models import Approval, Audit, Project, Release
from lanes.models.ticket import PINNED
from ledger.models import Entry


@dataclass(frozen=True)
class Suspicion:
    """With neither a check nor a reviewer, everything in the period is suspect."""

    # The name of a row of the audit, or of an action.
    check: str = ""
    reviewer: str = ""
    # ISO 8601, or empty for no limit.
    since: str = ""
    until: str = ""

    def __str__(self) -> str:
        names = [self.check and f"the check {self.check}"]
        names += [self.reviewer and f"the reviewer {self.reviewer}"]
        limits = [self.since and f"from {self.since}", self.until and f"until {self.until}"]
        return " ".join(filter(None, [" and ".join(filter(None, names)) or "everything", *limits]))

    @property
    def is_total(self) -> bool:
        return not self.check and not self.reviewer

    @property
    def period(self) -> tuple[datetime, datetime]:
        since = datetime.fromisoformat(self.since or "2000-01-01T00:00Z")
        return since, datetime.fromisoformat(self.until) if self.until else datetime.now(UTC)

    def row_names(self, project: Project) -> list[str]:
        """The train runs the suite and the gate commands too, under names of its own."""
        merged = merged_name(project)
        return [self.check, merged if self.check == "Suite" else f"{merged}: {self.check}"]


@dataclass(frozen=True)
class Reliance:
    """An audit that waits or was merged, or else a release."""

    audit: Audit | None = None
    merge: Approval | None = None
    release: Release | None = None
    entries: Sequence[Entry] = ()


def relying_on(project: Project, suspicion: Suspicion) -> list[Reliance]:
    entries = suspect_entries(project, suspicion)
    merges = list(suspect_merges(project, suspicion, entries))
    waiting = [
        Reliance(ticket.audit, entries=used)
        for ticket in project.tickets.filter(state__in=PINNED).select_related("audit__ticket")
        if ticket.audit and (used := used_by(ticket.audit, entries[ticket.pk]))
    ]
    return [*merges, *suspect_releases(project, suspicion, merges), *waiting]


def suspect_entries(project: Project, suspicion: Suspicion) -> dict[int | None, list[Entry]]:
    wanted = Q(kind__in=("check", "review") if suspicion.is_total else ())
    if suspicion.check:
        for name in suspicion.row_names(project):
            wanted |= Q(kind="check", data__name=name)
    if suspicion.reviewer:
        wanted |= Q(kind="review", data__reviewer=suspicion.reviewer)
    found = Entry.objects.filter(wanted, project_id=project.pk, at__range=suspicion.period)
    by_ticket = defaultdict(list)
    # No round of a ticket relies on a review that was made after its merge.
    for entry in found.exclude(data__has_key="quarantine").defer("body").order_by("id"):
        by_ticket[entry.ticket_id].append(entry)
    return by_ticket


def used_by(audit: Audit, entries: Sequence[Entry]) -> list[Entry]:
    """A review of an earlier commit counts, since later rounds build on it."""
    return [entry for entry in entries if entry.kind == "review" or entry.commit == audit.commit]


def suspect_merges(
    project: Project, suspicion: Suspicion, entries: dict[int | None, list[Entry]]
) -> Iterator[Reliance]:
    (since, until), names = suspicion.period, set(suspicion.row_names(project))
    for merge in merges_of(project).filter(landed_at__gte=since).select_related("audit__ticket"):
        assert merge.landed_at
        used = [
            e for e in used_by(merge.audit, entries[merge.ticket_id]) if e.at <= merge.landed_at
        ]
        was_in_the_train = suspicion.is_total or names & set(merge.landing["checks"])
        if used or (was_in_the_train and merge.landed_at <= until):
            yield Reliance(merge.audit, merge, entries=used)


def suspect_releases(
    project: Project, suspicion: Suspicion, merges: Sequence[Reliance]
) -> Iterator[Reliance]:
    """Those that are suspect themselves, and those whose commit holds a suspect merge."""
    commits = {found.merge.landing["commit"] for found in merges if found.merge}
    begun = project.releases.filter(attempts__started_at__range=suspicion.period)
    suspect = set(begun if suspicion.is_total else begun.filter(name=suspicion.check))
    # A push by hand is done, and has no steps.
    was_sent = ~Q(steps=[]) | Q(state=Release.State.DONE)
    sent = project.releases.filter(was_sent, changed_at__gte=suspicion.period[0])
    for release in sent.exclude(state=Release.State.DECLINED, attempts=None):
        if release in suspect or (commits and commits & history_of(release)):
            yield Reliance(release=release)
