from functools import cached_property
from typing import TYPE_CHECKING

from django.db import models

from lanes.models.run import Run
from lanes.models.ticket import Ticket

if TYPE_CHECKING:
    from lanes.formats.report import Claims


class Report(models.Model):
    """A lane's claims, as pasted."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="reports")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="reports")
    text = models.TextField(default="")
    # Why there is no text, where a report was owed.
    problem = models.TextField(default="")
    # Its first audit sets these. None where that could not tell.
    claimed_success = models.BooleanField(null=True)
    held = models.BooleanField(null=True)

    def __str__(self) -> str:
        return f"report {self.pk}"

    @cached_property
    def claims(self) -> Claims | None:
        from lanes.formats.report import parse_report

        return None if self.problem else parse_report(self.text)
