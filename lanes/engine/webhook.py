"""Telling the person's webhook, once, of each thing that has begun to wait for them."""

import json
from collections.abc import Iterator
from functools import partial
from html import escape
from http.client import HTTPException
from threading import Event

from django.conf import settings
from django.utils.module_loading import import_string

from lanes.engine.bell import announce
from lanes.engine.job import Job
from lanes.gate.grants import covering_grant
from lanes.gate.releases import releases_needing_you
from lanes.models import Delivery, Fleet, Release, Ticket
from lanes.models.ticket import NEEDS_THE_PERSON
from lanes.workspace.errors import WorkspaceError

SECONDS_TO_ANSWER = 10
RESTS = (2.0, 20.0, 200.0)


def due() -> Iterator[Job]:
    if not (address := Fleet.load().webhook):
        return
    tickets = Ticket.objects.filter(state__in=NEEDS_THE_PERSON).select_related("project")
    things: list[Ticket | Release] = [*tickets, *releases_needing_you()]
    waiting = {f"{page_of(thing)} {thing.changed_at.timestamp()}": thing for thing in things}
    known = dict(Delivery.objects.values_list("key", "is_over"))
    if stale := known.keys() - waiting.keys():
        yield Job("webhook-tidy", partial(forget, stale))
    # One at a time and in order, so that a receiver which is down is not flooded.
    if key := next((key for key in waiting if not known.get(key)), None):
        yield Job("webhook", partial(deliver, address, key, waiting[key]), aim=(address, key))


def page_of(thing: Ticket | Release) -> str:
    return str(thing) if isinstance(thing, Ticket) else f"gate/releases/{thing.pk}"


def forget(keys: set[str], cancel: Event) -> None:
    Delivery.objects.filter(key__in=keys).delete()


def deliver(address: str, key: str, thing: Ticket | Release, cancel: Event) -> float:
    delivery, _ = Delivery.objects.get_or_create(key=key)
    if delivery.is_over:
        return 0
    delivery.problem = "" if needs_nobody(thing) else post(address, message_about(thing))
    delivery.tries += 1
    delivery.is_over = not delivery.problem or delivery.tries > len(RESTS)
    delivery.save()
    if delivery.problem or delivery.tries > 1:
        announce()
    return 0 if delivery.is_over else RESTS[delivery.tries - 1]


def needs_nobody(thing: Ticket | Release) -> bool:
    try:
        return isinstance(thing, Ticket) and covering_grant(thing) is not None
    except WorkspaceError:
        return False


def message_about(thing: Ticket | Release) -> dict[str, object]:
    url = import_string(settings.PUBLIC_URL)(page_of(thing))
    title = thing.title if isinstance(thing, Ticket) else thing.name
    standing = thing.standing if isinstance(thing, Ticket) else thing.get_state_display()
    named = f"{thing} {title}" if isinstance(thing, Ticket) else str(thing)
    audit = thing.audit if isinstance(thing, Ticket) else None
    return {
        # Chat tools show this field, and would read <...> in a title as a link or a mention.
        "text": f"{escape(f'{thing.project}: {named} ({standing})', quote=False)} {url}",
        "kind": "ticket" if isinstance(thing, Ticket) else "action",
        "id": str(thing) if isinstance(thing, Ticket) else thing.pk,
        "project": thing.project.name,
        "title": title,
        "state": thing.state,
        "verdict": audit.verdict if audit else None,
        "url": url,
    }


def post(address: str, message: dict[str, object]) -> str:
    """Returns what went wrong, if anything. It never names the address, which is often a secret."""
    from urllib import error, request

    # Without a handler for redirects, which would turn the POST into a GET of some other address.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
        opener.add_handler(handler())
    headers = {"Content-Type": "application/json", "User-Agent": "Sentinel"}
    try:
        sent = request.Request(address, json.dumps(message).encode(), headers)
        with opener.open(sent, timeout=SECONDS_TO_ANSWER) as response:
            return "" if 200 <= response.status < 300 else f"It answered {response.status}."
    except error.URLError as trouble:
        return f"It could not be reached: {trouble.reason}."
    except (OSError, HTTPException, ValueError) as trouble:
        return f"It gave no proper answer ({type(trouble).__name__})."
