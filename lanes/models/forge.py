from django.db import models
from django.utils import timezone

from lanes.models.project import Project
from lanes.models.ticket import Ticket


class ForgeLink(models.Model):
    """Where a project lives on GitHub, Gitea or Forgejo. The token is never stored."""

    class Kind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITEA = "gitea", "Gitea"
        FORGEJO = "forgejo", "Forgejo"

    project = models.OneToOneField(Project, models.PROTECT, related_name="forge")
    kind = models.TextField(choices=Kind)
    # The repository's own page.
    url = models.TextField()
    api_url = models.TextField()
    lands_by_pull_request = models.BooleanField(default=False)
    # Why the last look at the blockers failed.
    problem = models.TextField(default="")

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def repository(self) -> str:
        return "/".join(self.url.split("/")[-2:])

    @property
    def root(self) -> str:
        return self.url.rsplit("/", 2)[0]


class ImportedIssue(models.Model):
    ticket = models.OneToOneField(Ticket, models.PROTECT, related_name="issue")
    # The page of its repository, since the project may later be linked to another.
    repository_url = models.TextField()
    number = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"#{self.number}"

    @property
    def url(self) -> str:
        return f"{self.repository_url}/issues/{self.number}"


class PullRequest(models.Model):
    """Saved before anything is sent, so that a retry finds what an earlier try left."""

    class State(models.TextChoices):
        OPEN = "open"
        MERGED = "merged"
        CLOSED = "closed"

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="pull_requests")
    # No other pull request has had this name, from this home or any other.
    branch = models.TextField(unique=True)
    # 0 until the forge has answered.
    number = models.PositiveBigIntegerField(default=0)
    url = models.TextField(default="")
    state = models.TextField(choices=State, default=State.OPEN)
    # The approval whose commit and evidence it shows.
    approval = models.ForeignKey("Approval", models.PROTECT, null=True, related_name="+")
    # The commit status that was last set: [commit, is_green, description].
    status = models.JSONField(default=list)
    # The forge's checks as last seen, [{"name", "state", "url"}], and since when they are so.
    checks = models.JSONField(default=list)
    checks_since = models.DateTimeField(default=timezone.now)
    # The tested merge commits that Sentinel has tried to land as they are:
    # {commit: {"approval", "head", "onto", "squash"}}, with "declined" if its push was.
    offered = models.JSONField(default=dict)
    # The ids of the reviews that have been passed on.
    reviews_seen = models.JSONField(default=list)
    # Why it last left the way to a merge, and why the last look at it failed.
    remark = models.TextField(default="")
    problem = models.TextField(default="")
    # Nothing more is owed to the forge.
    is_done = models.BooleanField(default=False, db_index=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["ticket"], condition=models.Q(state="open"), name="one_open_pull_request"
            )
        ]

    def __str__(self) -> str:
        return f"pull request #{self.number}" if self.number else "pull request"

    def change(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=list(values))
