import json

from django.db import models
from django.urls import reverse

from ledger.actors import PERSON


class State(models.TextChoices):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


class Note(models.Model):
    """Something learned. Its text never changes: a better note supersedes it."""

    project_id = models.IntegerField(null=True)
    at = models.DateTimeField(auto_now_add=True)
    author = models.TextField()
    text = models.TextField()
    ticket_id = models.IntegerField(null=True)
    commit = models.TextField(default="")
    paths = models.JSONField(default=list)
    # The id that it had in an imported file, as JSON, so that 7 stays a number.
    imported_id = models.TextField(default="")
    # Equal for notes that say the same in nearly the same words.
    fingerprint = models.TextField()
    repeats = models.PositiveIntegerField(default=0)
    # Those of its files that have changed since it was written.
    stale_paths = models.JSONField(default=list)
    state = models.TextField(choices=State, default=State.CURRENT)
    supersedes = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="superseded_by"
    )

    class Meta:
        indexes = [
            models.Index(fields=["project_id", "state"]),
            models.Index(fields=["project_id", "id"]),
            models.Index(fields=["fingerprint"]),
        ]

    def __str__(self) -> str:
        return f"N-{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("note", args=[self.pk])

    @property
    def public_id(self) -> str | int:
        """An imported note keeps the id that its file gave it."""
        return json.loads(self.imported_id) if self.imported_id else str(self)

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_paths)

    @property
    def is_the_persons(self) -> bool:
        # An imported author is only what the file said.
        return self.author == PERSON.name and not self.imported_id


class Meaning(models.Model):
    """A vector for each passage of a note. It can always be made again from the text."""

    note = models.OneToOneField(Note, models.CASCADE, primary_key=True)
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return f"The meaning of N-{self.note_id}"
