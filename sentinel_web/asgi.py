import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import django
from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import StreamingHttpResponse

from sentinel_web.live import Browser

PIECES_AT_ONCE = 64
# A thread is started only when none is idle. Each keeps its connection to the database.
threads = ThreadPoolExecutor(64, "request")


class Handler(ASGIHandler):
    """Each request goes to a thread once, with all its middleware.

    Django's own handler returns to the event loop between them. That is slower, and a request
    that is under way when the loop stops would keep the process alive for ever.
    """

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: Any) -> Any:
        return await sync_to_async(self.respond, thread_sensitive=False, executor=threads)(request)

    def respond(self, request: Any) -> Any:
        response = self.get_response(request)
        # A view that failed may have left a query open, and with it an old view of the database.
        if response.status_code >= 500:
            connection.close()
        if isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = piece_by_piece(response.streaming_content)
        return response


async def piece_by_piece(pieces: Any) -> AsyncIterator[bytes]:
    """Left to itself, Django would read a whole file or export into memory first."""
    while batch := await sync_to_async(lambda: list(islice(pieces, PIECES_AT_ONCE)))():
        yield b"".join(batch)


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sentinel_web.settings")
django.setup(set_prefix=False)
application = ProtocolTypeRouter({"http": Handler(), "websocket": Browser.as_asgi()})
