from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from ledger.models.entry import Entry
from ledger.models.versioned import Versioned

REVIEW_AFTER = timedelta(days=90)
MAX_RULE_CHARS = 4000


def next_review() -> date:
    return timezone.localdate() + REVIEW_AFTER


class Rule(Versioned):
    """What the person decided, with their own words and the reason."""

    class State(models.TextChoices):
        PROPOSED = "proposed", "Proposed"
        ACTIVE = "active", "In force"
        DECLINED = "declined", "Declined"
        RETIRED = "retired", "Retired"

    CONTENT = (
        *("text", "state", "words", "said_on", "said_where", "reason", "entry_id"),
        *("project_id", "role", "paths", "review_on"),
    )

    text = models.TextField("rule", max_length=MAX_RULE_CHARS, help_text="What agents are told.")
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    words = models.TextField(
        "your exact words",
        blank=True,
        max_length=MAX_RULE_CHARS,
        help_text="As you said them, so that the rule cannot drift from what you meant.",
    )
    said_on = models.DateField("when you said them", null=True, blank=True)
    said_where = models.CharField("where you said them", max_length=200, blank=True)
    reason = models.TextField(
        blank=True, max_length=MAX_RULE_CHARS, help_text="What went wrong, or would without it."
    )
    entry = models.ForeignKey(
        Entry, models.PROTECT, null=True, blank=True, verbose_name="ledger entry"
    )
    # Patterns as in TOUCH. With none, it holds everywhere.
    paths = models.JSONField(default=list, blank=True)
    review_on = models.DateField("review date", default=next_review)
    proposed_by = models.TextField(default="", editable=False)
    # The file and line that it was imported from.
    imported_from = models.TextField(default="", editable=False)

    class Meta(Versioned.Meta):
        constraints = [
            models.CheckConstraint(
                name="rule_has_provenance",
                condition=(~Q(reason="") | Q(entry__isnull=False))
                & (
                    Q(state__in=["proposed", "declined"])
                    | ~Q(words="") & ~Q(said_where="") & Q(said_on__isnull=False)
                ),
            )
        ]

    def __str__(self) -> str:
        return f"R-{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("rule", args=[self.pk])

    @property
    def title(self) -> str:
        return Truncator(" ".join(self.text.split())).chars(120)

    @property
    def is_untraced(self) -> bool:
        """Nobody has said yet whose words these are."""
        return not self.words

    @property
    def is_past_review(self) -> bool:
        return self.state == self.State.ACTIVE and self.review_on <= timezone.localdate()

    def clean(self) -> None:
        if missing := self.missing_provenance():
            raise ValidationError(missing)

    def missing_provenance(self) -> dict[str, str]:
        """What is missing, by field."""
        missing = {}
        if self.state in (self.State.ACTIVE, self.State.RETIRED):
            asked = {
                "words": "A rule needs your exact words.",
                "said_on": "Say when you said them.",
                "said_where": "Say where you said them.",
            }
            missing = {name: ask for name, ask in asked.items() if not getattr(self, name)}
        if not self.reason and not self.entry_id:
            missing["reason"] = "Give the reason, or the ledger entry behind the rule."
        return missing
