"""One-time links that sign a browser in. Making one needs Sentinel's state folder."""

import hashlib
import secrets
import time
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare, salted_hmac

LINK_SECONDS = 24 * 3600
COOKIE_SECONDS = 365 * 24 * 3600


def cookie_name() -> str:
    return f"person-{settings.PRIVATE_PATH.strip('/')}"


def cookie_value() -> str:
    return salted_hmac("sign-in", "person", algorithm="sha256").hexdigest()


def is_signed_in(cookies: dict[str, str]) -> bool:
    return constant_time_compare(cookies.get(cookie_name(), ""), cookie_value())


def token_file(token: str) -> Path:
    name = hashlib.sha256(token.encode()).hexdigest()
    return Path(settings.SENTINEL_HOME.state, "sign-in", name)


def new_link(origin: str) -> str:
    token = secrets.token_urlsafe(24)
    token_file(token).touch()
    return f"{origin}/sign-in/{token}"


def spend(token: str) -> bool:
    try:
        age = time.time() - token_file(token).stat().st_mtime
        token_file(token).unlink()
    except FileNotFoundError:
        return False
    return age < LINK_SECONDS


def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "GET" or not spend(token):
        return render(request, "outside.html", {"onward": "", "spent": True}, status=403)
    context = {"private_path": settings.PRIVATE_PATH, "onward": ""}
    response = render(request, "outside.html", context)
    response.set_cookie(
        cookie_name(),
        cookie_value(),
        max_age=COOKIE_SECONDS,
        path=settings.PRIVATE_PATH,
        httponly=True,
        samesite="Lax",
    )
    return response


def outside(request: HttpRequest, onward: str) -> HttpResponse:
    """A public address. A signed-in browser knows the private path, and goes on to it."""
    return render(request, "outside.html", {"onward": onward}, status=403)
