import hmac
import json

from django.conf import settings
from django.db import models
from django.urls import reverse

VERDICTS = ("passed", "failed", "flagged", "unknown", "not_applicable")
SYMBOLS = {
    "answer": "comment",
    "approval": "passed",
    "audit": "search",
    "correction": "edit",
    "decision": "comment",
    "ending": "terminal",
    "launch": "play",
    "merge": "merged",
    "message": "comment",
    "override": "flagged",
    "refused": "rejected",
    "rejected": "rejected",
    "report": "file",
    "review": "comment",
    "rule": "sentinel",
    "skill": "file",
    "ticket": "draft",
}


def storable(text: str) -> str:
    """A file name that is not UTF-8 reaches Python as lone surrogates, which SQLite refuses."""
    return text.encode(errors="backslashreplace").decode()


def ledger_key() -> bytes:
    """Read each time, since a restore can bring another key while the server runs."""
    return str(settings.SENTINEL_HOME.secret("ledger-key")).encode()


class Entry(models.Model):
    at = models.DateTimeField(db_index=True)
    author = models.TextField()
    kind = models.TextField()
    summary = models.TextField()
    # The evidence, as a person would read it.
    body = models.TextField(default="")
    # The evidence, as a program would. "paths" lists the files concerned.
    data = models.JSONField(default=dict)
    project_id = models.IntegerField(null=True)
    ticket_id = models.IntegerField(null=True, db_index=True)
    commit = models.TextField(default="")
    seal = models.TextField()

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(name="corrections", fields=["kind"], condition=models.Q(kind="correction"))
        ]

    def __str__(self) -> str:
        return f"#{self.pk} {self.summary}"

    def get_absolute_url(self) -> str:
        return reverse("entry", args=[self.pk])

    @property
    def paths(self) -> list[str]:
        return [storable(path) for path in self.data.get("paths") or ()]

    @property
    def commits(self) -> list[str]:
        """Its own commit, and for a merge all those that it brought to the target."""
        return list(dict.fromkeys(filter(None, [self.commit, *self.data.get("commits", ())])))

    @property
    def symbol(self) -> str:
        """The name of its icon."""
        verdict = self.data.get("verdict")
        return SYMBOLS.get(self.kind) or (str(verdict) if verdict in VERDICTS else "right")

    def seal_after(self, previous_seal: str, key: bytes) -> str:
        """A keyed hash of this entry and, through the previous seal, of all before it."""
        content = [previous_seal, self.pk, self.at.isoformat(), self.author, self.kind]
        content += [
            self.summary,
            self.body,
            self.data,
            self.project_id,
            self.ticket_id,
            self.commit,
        ]
        message = json.dumps(content, sort_keys=True).encode()
        return hmac.digest(key, message, "sha256").hex()
