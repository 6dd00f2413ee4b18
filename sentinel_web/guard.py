"""Middleware that admits only the signed-in browser, and keeps pages out of its cache."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from lanes.workspace.allowance import Allowance
from ledger.actors import PERSON, STRANGER
from ledger.chain import record
from ledger.http import Request
from sentinel_web.signin import cookie_name, is_signed_in

View = Callable[[Request], HttpResponse]
# The ledger can never be trimmed, so nobody may flood it.
recorded_refusals = Allowance(a_minute=20)


def disable_caching(respond: View) -> View:
    """Add `Cache-Control: no-store` to each response that sets no such header itself."""

    def middleware(request: Request) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def signed_in_only(respond: View) -> View:
    def middleware(request: Request) -> HttpResponse:
        request.get_host()
        is_private = request.path.startswith(settings.PRIVATE_PATH)
        request.actor = PERSON if is_private and is_signed_in(request.COOKIES) else STRANGER
        if request.actor.is_person:
            return respond(request)
        if is_private or request.method not in ("GET", "HEAD"):
            return refuse(request)
        response = respond(request)
        return refuse(request) if gives_away_the_path(response) else response

    return middleware


def gives_away_the_path(response: HttpResponse) -> bool:
    """Any page with links does, an error page too. Only signing in may."""
    if response.streaming or cookie_name() in response.cookies:
        return False
    return settings.PRIVATE_PATH.encode() in response.content


def refuse(
    request: Request, reason: str = "It did not come from the signed-in browser."
) -> HttpResponse:
    if request.method not in ("GET", "HEAD") and recorded_refusals.take():
        address = request.path.replace(settings.PRIVATE_PATH, "/", 1)[:200]
        with transaction.atomic():
            record(STRANGER, "refused", f"Refused a {request.method} to {address}", reason)
    request.actor = STRANGER
    return render(request, "outside.html", {"stay": True}, status=403)
