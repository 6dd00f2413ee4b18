from typing import Any, ClassVar

from django.db import models

from ledger.models.entry import Entry

ROLES = ("coder", "explorer", "reviewer", "planner")


class Versioned(models.Model):
    """Something that agents are given. Its versions are ledger entries, so they are sealed."""

    # The fields that make up a version.
    CONTENT: ClassVar[tuple[str, ...]]

    # None stands for every project.
    project_id = models.IntegerField("project", null=True, blank=True)
    role = models.CharField(
        max_length=20,
        blank=True,
        choices=[("", "Every role"), *((role, role.capitalize()) for role in ROLES)],
    )
    version = models.PositiveIntegerField(default=0, editable=False)
    history = models.ManyToManyField(Entry, related_name="+", editable=False)

    class Meta:
        abstract = True
        ordering = ["id"]

    @property
    def title(self) -> str:
        raise NotImplementedError

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.CONTENT}


def in_project(project_id: int | None) -> models.Q:
    return models.Q(project_id=project_id) | models.Q(project_id=None)
