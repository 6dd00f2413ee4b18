from django.db import models
from django.urls import reverse

from ledger.models.versioned import Versioned

MAX_SKILL_CHARS = 20_000


class Skill(Versioned):
    """A way of working, handed to every agent of one role at its start."""

    CONTENT = ("name", "text", "project_id", "role", "source", "in_use")

    name = models.CharField(max_length=100)
    text = models.TextField(max_length=MAX_SKILL_CHARS, help_text="Markdown.")
    source = models.CharField(
        max_length=200, blank=True, help_text="The note or finding that it came from, if any."
    )
    in_use = models.BooleanField("hand it to agents", default=True)
    # The name of its file in `ledger/skills`, if Sentinel came with it.
    shipped = models.TextField(default="", editable=False)

    def __str__(self) -> str:
        return f"S-{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("skill", args=[self.pk])

    @property
    def title(self) -> str:
        return self.name
