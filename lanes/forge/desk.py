"""What every step of a landing has at hand."""

from dataclasses import dataclass
from functools import cached_property
from threading import Event

from django.db import transaction

from lanes.forge.interface import Forge
from lanes.forge.links import connect
from lanes.forge.remote import Remote
from lanes.gate.approvals import withdraw
from lanes.models import ForgeLink, Project, PullRequest
from lanes.workspace.errors import WorkspaceError
from ledger.actors import SENTINEL


class NotYetError(WorkspaceError):
    """Nothing is wrong. The message says what the pull request waits for."""


@dataclass
class Desk:
    link: ForgeLink
    cancel: Event

    @property
    def project(self) -> Project:
        return self.link.project

    @cached_property
    def forge(self) -> Forge:
        return connect(self.link)

    @property
    def remote(self) -> Remote:
        return Remote(self.link)

    def set_status(self, pull: PullRequest, commit: str, is_green: bool, description: str) -> None:
        """Only when it changes, since GitHub takes a thousand for one commit and no more."""
        if pull.status != [commit, is_green, description]:
            # If the answer is lost, it may be green there, and must be set again either way.
            pull.change(status=[commit, True, ""])
            self.forge.set_status(commit, is_green, description)
            pull.change(status=[commit, is_green, description])


@transaction.atomic
def back_to_the_gate(pull: PullRequest, why: str) -> None:
    withdraw(SENTINEL, pull.ticket, why)
    pull.change(remark=why)
