from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models

from lanes.models.ticket import Ticket

if TYPE_CHECKING:
    from lanes.workspace.checkout import Checkout
    from lanes.workspace.supervised import Supervised


class Lane(models.Model):
    """A ticket's checkout. The row goes when the folder does."""

    ticket = models.OneToOneField(Ticket, models.PROTECT, primary_key=True, related_name="lane")
    slot = models.PositiveIntegerField(unique=True)
    port = models.PositiveIntegerField()
    # The commit that it was made from. Empty until the checkout is whole.
    base = models.TextField(default="")
    is_set_up = models.BooleanField(default=False)
    # The person wants the project's dev server to run here.
    is_serving = models.BooleanField(default=False)
    # Why it could not be removed. Work is never thrown away to tidy up.
    kept_because = models.TextField(default="")

    def __str__(self) -> str:
        return f"T-{self.pk}"

    @property
    def root(self) -> Path:
        return Path(settings.SENTINEL_HOME.lanes, str(self))

    @property
    def checkout(self) -> Checkout:
        from lanes.workspace.checkout import Checkout

        return Checkout(self.ticket.project.recipe, self.root)

    @property
    def dev_server(self) -> Supervised:
        from lanes.workspace.supervised import Supervised

        return Supervised(settings.SENTINEL_HOME.state / "runs" / f"dev-{self}")
