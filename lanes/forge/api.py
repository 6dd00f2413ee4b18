"""Requests through PyGithub, made as GitHub asks: one at a time, conditional, and within limits."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from github import Auth, Github
from github.Requester import Requester

from lanes.forge.interface import ForgeError

TIMEOUT_SECONDS = 20
MOST_REMEMBERED = 500
LEAST_LIMIT_SECONDS, MOST_LIMIT_SECONDS = 60.0, 3600.0
NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')
ADVICE = {
    307: "The repository has moved. Give its new address in Settings, under Forge.",
    401: "The token is wrong, or has expired.",
    403: "Check the token's permissions.",
    404: "Either it does not exist, or the token cannot see it.",
}
Headers = Mapping[str, str]


class Api:
    def __init__(self, name: str, url: str, token: str, write_gap: float, version: str | None):
        self.name, self.url, self.token = name, url, token
        self.requester = Github(
            auth=Auth.Token(token),
            base_url=url,
            user_agent="sentinel-web",
            timeout=TIMEOUT_SECONDS,
            # The library would repeat a POST, and sleep through a rate limit. The engine retries.
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=write_gap,
            api_version=version,
        ).requester
        self.turn = Lock()
        self.remembered: dict[str, tuple[Headers, str]] = {}
        self.quiet_until, self.limits_in_a_row = 0.0, 0

    def get(self, path: str, **query: object) -> Any:
        return self.read(f"{path}?{urlencode(query)}" if query else path)[1]

    def pages(self, path: str, per_page: int, **query: object) -> Iterator[Any]:
        address: str | None = f"{path}?{urlencode(query | {'per_page': per_page})}"
        while address:
            headers, page = self.read(address)
            # A full page keeps its tag when another comes to follow it.
            if len(page) >= per_page:
                with self.turn:
                    self.remembered.pop(address, None)
            yield page
            address = found[1] if (found := NEXT_PAGE.search(headers.get("link", ""))) else None

    def send(self, verb: str, path: str, **fields: object) -> Any:
        with self.turn:
            return self.parsed(self.request(verb, path, {}, fields)[2])

    def location(self, path: str) -> str:
        with self.turn:
            return self.request("GET", path, {}, allowed=302)[1].get("location", "")

    def read(self, address: str) -> tuple[Headers, Any]:
        """An answer of "not modified" costs nothing of the rate limit."""
        with self.turn:
            known = self.remembered.get(address)
            condition = {"If-None-Match": known[0]["etag"]} if known else {}
            status, headers, text = self.request("GET", address, condition, allowed=304)
            if known and status == 304:
                headers, text = known
            self.remembered.pop(address, None)
            if "etag" in headers:
                self.remembered[address] = headers, text
            if len(self.remembered) > MOST_REMEMBERED:
                del self.remembered[next(iter(self.remembered))]
        return headers, self.parsed(text)

    def request(
        self, verb: str, address: str, sent: Headers, body: object = None, allowed: int = 200
    ) -> tuple[int, Headers, str]:
        self.refuse_if_limited()
        sent = {"Accept": "application/vnd.github+json", **sent}
        try:
            status, headers, text = self.requester.requestJson(verb, address, None, sent, body)
        # The library raises RuntimeError for a redirect to another host.
        except (OSError, RuntimeError) as error:
            said = f"{self.name} could not be reached at {self.url}: {first_cause(error)}"
            raise ForgeError(self.without_token(said)) from None
        complaint = complaint_in(text) if status >= 300 else ""
        self.note_limit(status, headers, complaint)
        if status >= 300 and status != allowed:
            said = f"{self.name} answered {status}: {complaint}. {ADVICE.get(status, '')}"
            raise ForgeError(self.without_token(said.strip()), status)
        return status, headers, text

    def note_limit(self, status: int, headers: Headers, complaint: str) -> None:
        is_spent, after = headers.get("x-ratelimit-remaining") == "0", headers.get("retry-after")
        is_limited = status == 429 or (
            status == 403 and bool(is_spent or after or Requester.isRateLimitError(complaint))
        )
        if is_limited and after and after.isdecimal():
            self.quiet_until = time.time() + int(after)
        elif is_spent and "x-ratelimit-reset" in headers:
            self.quiet_until = max(float(headers["x-ratelimit-reset"]), time.time()) + 1
        elif is_limited:
            wait = min(LEAST_LIMIT_SECONDS * 2**self.limits_in_a_row, MOST_LIMIT_SECONDS)
            self.quiet_until = time.time() + wait
        self.limits_in_a_row = self.limits_in_a_row + 1 if is_limited else 0
        if is_limited:
            self.refuse_if_limited()

    def refuse_if_limited(self) -> None:
        if (left := self.quiet_until - time.time()) > 0:
            until = time.strftime("%H:%M", time.localtime(self.quiet_until))
            said = f"{self.name}'s rate limit is reached. Nothing is sent until {until}."
            raise ForgeError(said, 429, left)

    def parsed(self, text: str) -> Any:
        try:
            return json.loads(text or "null")
        except ValueError:
            raise ForgeError(f"{self.url} does not answer as {self.name}'s API does.") from None

    def without_token(self, text: str) -> str:
        return text.replace(self.token, "(the token)")[:600]


def complaint_in(text: str) -> str:
    try:
        answer = json.loads(text)
        errors = [e if isinstance(e, str) else e.get("message") for e in answer.get("errors") or ()]
        return ": ".join(filter(None, [answer["message"], *errors])).rstrip(". \n")
    except ValueError, KeyError, AttributeError:
        return "no reason given"


def first_cause(error: BaseException) -> BaseException:
    """The outer ones hold memory addresses, which would make each failure look new."""
    return first_cause(error.__context__) if error.__context__ else error


# Shared, so that tags and limits are remembered from one job to the next.
shared_api = lru_cache(maxsize=16)(Api)
