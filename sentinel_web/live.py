"""Telling browsers that something changed. They then read the database, through their page."""

import asyncio
import json
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http.cookie import parse_cookie
from django.http.request import split_domain_port

from sentinel_web.signin import is_signed_in

# Topics that ring within this time of a message wait, and go out as one.
GATHERING_SECONDS = 0.01


class Browser(AsyncWebsocketConsumer):  # type: ignore[misc]
    connected: set[Browser] = set()

    async def connect(self) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}
        host = headers.get("host", "")
        # The port is compared too: a lane's own server is on this host.
        is_ours = headers.get("origin") == f"http://{host}"
        is_ours &= split_domain_port(host)[0] in settings.ALLOWED_HOSTS
        if not (is_ours and is_signed_in(parse_cookie(headers.get("cookie", "")))):
            await self.close()
            return
        self.topics: set[str] = set()
        self.has_news = asyncio.Event()
        self.connected.add(self)
        await self.accept()
        self.sender = asyncio.create_task(self.send_news())

    async def disconnect(self, code: Any) -> None:
        if self in self.connected:
            self.connected.remove(self)
            self.sender.cancel()

    async def send_news(self) -> None:
        while await self.has_news.wait():
            self.has_news.clear()
            topics, self.topics = self.topics, set()
            await self.send(json.dumps(sorted(topics)))
            await asyncio.sleep(GATHERING_SECONDS)


def tell_browsers(topics: set[str]) -> None:
    """Call it on the server's loop. A channel layer would be slower, and drops messages."""
    for browser in Browser.connected:
        browser.topics |= topics
        browser.has_news.set()
