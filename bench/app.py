"""A real server on a throwaway home, with Django open on the same home in this process."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from lanes.workspace.home import Home
from tests.support.repos import SHOP, Repo
from tests.support.server import Server


@contextmanager
def app(files: dict[str, str] = SHOP, under: Path | None = None) -> Iterator[tuple]:
    """A project with a scripted agent, and a server that is yet to be started. Once a process."""
    with tempfile.TemporaryDirectory(dir=under) as folder:
        os.environ |= {"SENTINEL_HOME": f"{folder}/home", "SENTINEL_MODELS": "off"}
        from sentinel_web.boot import open_database

        open_database()
        from django.conf import settings

        from tests.support.fixtures import stop_all_agents
        from tests.support.shop import Shop

        server = Server(settings.SENTINEL_HOME)
        try:
            yield Shop(Repo.create(Path(folder, "shop"), files)), server
        finally:
            server.stop()
            stop_all_agents()


@contextmanager
def serving(home: Path) -> Iterator[Server]:
    """On a home that another process has filled."""
    server = Server(Home(home))
    try:
        yield server.start()
    finally:
        server.stop()


def signed_in(server: Server, headers: dict[str, str] | None = None) -> Callable[..., bytes]:
    """Fetches a page by its path within the app. Given a form, it posts that."""
    cookies = CookieJar()
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
    opener.open(server.link).close()
    root = server.origin + next(iter(cookies)).path
    opener.addheaders += (headers or {}).items()
    return lambda page, form=None: opener.open(urljoin(root, page), form).read()


def seconds(work: Callable[[], object], rounds: int = 9) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)
