"""The one process: daphne, the engine, and the doorbell between them."""

import asyncio
import errno
import gc
import socket
import sys
from threading import Thread

from django.conf import settings

from lanes.workspace.locks import try_lock
from ledger.actors import Refusal
from sentinel_web import address, signin


def claim_port(port: int | None) -> socket.socket:
    if try_lock(settings.SENTINEL_HOME.state / "server.lock") is None:
        raise Refusal(
            f"Sentinel is already running on {settings.SENTINEL_HOME.root}, at {address.origin()}. "
            "Run `sentinel open` to sign in to it, or set SENTINEL_HOME to another folder."
        )
    port = address.DEFAULT_PORT if port is None else port
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = (
            "is in use by another program"
            if error.errno == errno.EADDRINUSE
            else "is closed to you"
        )
        raise Refusal(f"Port {port} {cause}. Choose another with --port.") from error
    # Headers and body go out in separate writes; with Nagle's algorithm the second would wait.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address.port_file().write_text(str(listener.getsockname()[1]))
    return listener


def serve(listener: socket.socket, *, browser: bool) -> None:
    # Importing daphne installs its event loop, and takes a while.
    from daphne.server import Server, twisted_loop

    from lanes.engine.loop import Engine
    from sentinel_web.asgi import application
    from sentinel_web.live import tell_browsers

    loop: asyncio.AbstractEventLoop = twisted_loop
    engine = Engine()

    def ready() -> None:
        engine.start(lambda topics: loop.call_soon_threadsafe(tell_browsers, topics))
        print(f"Open {signin.new_link(address.origin())}", flush=True)
        if browser:
            Thread(target=address.open_browser, daemon=True).start()

    # What has been imported stays for good, and a page makes thousands of short-lived objects.
    gc.freeze()
    gc.set_threshold(20_000)
    # Beside a long request, a short one waits this long after each of its reads and writes.
    sys.setswitchinterval(0.001)
    listener.setblocking(False)
    endpoints = [f"fd:fileno={listener.detach()}"]
    server = Server(application, endpoints, ready_callable=ready, verbosity=0)
    try:
        server.run()
    finally:
        engine.stop()
