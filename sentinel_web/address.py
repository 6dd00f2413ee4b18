"""Where the server of this home is, or last was."""

import html
import webbrowser
from pathlib import Path

from django.conf import settings

from sentinel_web.signin import new_link

DEFAULT_PORT = 8642


def port_file() -> Path:
    return Path(settings.SENTINEL_HOME.state, "port")


def origin() -> str:
    return f"http://127.0.0.1:{port_file().read_text() if port_file().exists() else DEFAULT_PORT}"


def public_url(page: str) -> str:
    """An address that holds no secret. A signed-in browser finds its way from there."""
    return f"{origin()}/{page}"


def open_browser() -> None:
    """Through a private file, since any process can read a browser's command line."""
    page = Path(settings.SENTINEL_HOME.state, "open.html")
    link = html.escape(new_link(origin()))
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={link}">')
    webbrowser.open(page.as_uri())
