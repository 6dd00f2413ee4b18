"""Which two versions a page or a request is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from django.conf import settings
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from lanes.diffs import Comparison
from lanes.diffs.bodies import Options
from lanes.diffs.escaping import visible
from lanes.diffs.files import File
from lanes.diffs.since import replay
from lanes.diffs.tree import counts_html
from lanes.models import Audit, Look, Project, Ticket
from lanes.workspace.repository import Merge, Repository

opened: dict[str, Repository] = {}


def repository_of(project: Project) -> Repository:
    """Kept, since a diff comes in many requests and opening runs git."""
    if project.path not in opened or not opened[project.path].git_folder.is_dir():
        opened[project.path] = project.repository
    return opened[project.path]


def earlier_look(ticket: Ticket, audit: Audit) -> Look | None:
    """The last commit that the person opened, other than this one."""
    return ticket.looks.exclude(commit=audit.commit).order_by("id").last()


@dataclass
class Scope:
    ticket: Ticket
    audit: Audit
    look: Look | None

    @classmethod
    def find(cls, audit: int, look: int) -> Scope:
        audits = Audit.objects.select_related("ticket__project").defer("checks")
        found = get_object_or_404(audits.exclude(base="").exclude(commit=""), pk=audit)
        earlier = get_object_or_404(Look, ticket=found.ticket, pk=look) if look else None
        return cls(found.ticket, found, earlier)

    @cached_property
    def url(self) -> str:
        return reverse("diff", args=[self.audit.pk, self.look.pk if self.look else 0])

    @property
    def repository(self) -> Repository:
        """A cached diff does not need it."""
        return cast(Repository, SimpleLazyObject(lambda: repository_of(self.ticket.project)))

    @cached_property
    def start(self) -> Merge:
        if not self.look:
            return Merge(self.audit.base, ())
        return replay(self.repository, self.look.base, self.look.commit, self.audit.base)

    @cached_property
    def comparison(self) -> Comparison:
        folder, audit = settings.SENTINEL_HOME.state / "diffs", self.audit
        return Comparison(self.repository, self.start.tree, audit.commit, folder, audit.base)

    @cached_property
    def viewed(self) -> set[int]:
        marks = set(self.ticket.viewed_files.values_list("path", "blob"))
        return {file.number for file in self.comparison.files if (file.path, file.version) in marks}

    def commit_of(self, is_old_side: bool) -> str:
        old = self.look.commit if self.look else self.audit.base
        return old if is_old_side else self.audit.commit

    def file(self, number: int) -> File:
        if not 0 <= number < len(self.comparison.files):
            raise Http404
        return self.comparison.files[number]

    def sections(self, files: Sequence[File], options: Options) -> list[dict[str, Any]]:
        """What diff/files.html shows."""
        return [
            {
                "file": file,
                "body": body,
                "name_html": name_html(file),
                "counts_html": counts_html(file.added, file.removed),
                "is_viewed": file.number in self.viewed,
                "had_conflict": file.path in self.start.conflicts,
            }
            for file, body in zip(files, self.comparison.bodies(files, options), strict=True)
        ]


def name_html(file: File) -> str:
    folder, slash, name = file.path.rpartition("/")
    before = f"{visible(file.old_path)} → " if file.kind == "renamed" else ""
    return f"{before}{visible(folder)}{slash}<b>{visible(name)}</b>"
