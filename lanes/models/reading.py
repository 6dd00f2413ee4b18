"""The person's own marks on a diff. They are no evidence and grant nothing."""

from django.db import models

from lanes.models.ticket import Ticket


class Look(models.Model):
    """A commit whose diff the person has opened."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="looks")
    base = models.TextField()
    commit = models.TextField()

    def __str__(self) -> str:
        return self.commit


class ViewedFile(models.Model):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="viewed_files")
    path = models.TextField()
    blob = models.TextField()

    def __str__(self) -> str:
        return self.path


class LineComment(models.Model):
    """A draft, until the ticket is sent back with it."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="comments")
    commit = models.TextField()
    path = models.TextField()
    line = models.PositiveIntegerField()
    is_on_old_side = models.BooleanField(default=False)
    # The line itself, so that the comment still makes sense once the file has changed.
    quoted = models.TextField(default="")
    text = models.TextField()

    class Meta:
        ordering = ["path", "line", "id"]

    def __str__(self) -> str:
        return f"{self.path}:{self.line}{' (as it was)' if self.is_on_old_side else ''}"
