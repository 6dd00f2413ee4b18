from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from ledger.actors import Actor


class Request(HttpRequest):
    """A request that has passed the sign-in guard."""

    actor: Actor
    htmx: HtmxDetails
    # The project chosen in the switcher. None until one has been added.
    project_id: int | None
