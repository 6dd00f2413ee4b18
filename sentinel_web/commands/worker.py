import logging
import re
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from lanes.workers.config import KEY, URL, Config
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.home import Home
from lanes.workspace.locks import try_lock
from lanes.workspace.policy import why_no_sandbox

MOST_SLOTS = 64


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"It needs {URL} and {KEY}, with the same values as the server."
    add("--name", type=name, default=socket.gethostname()[:64], help="default: %(default)s")
    add("--slots", type=slots, default=1, metavar="N", help="jobs at once; default: %(default)s")
    add("--allow-no-sandbox", action="store_true", help="run even where there is no sandbox")


def run(arguments: Namespace) -> int:
    config = Config.from_environment()
    if (reason := why_no_sandbox()) and not arguments.allow_no_sandbox:
        raise WorkspaceError(f"{reason} To run lanes' code anyway, add --allow-no-sandbox.")
    home = Home.from_environment().create()
    if try_lock(home.state / "worker.lock") is None:
        raise WorkspaceError(
            f"Another worker uses {home.root}. Give that one more --slots, "
            "or this one a SENTINEL_HOME of its own."
        )
    from lanes.workers.broker import Broker
    from lanes.workers.service import Service, log
    from lanes.workers.workshop import Workshop

    logging.getLogger().setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    broker = Broker(config)
    for warning in filter(None, [config.warning, broker.roster().trouble]):
        log.warning(warning)
    workshop = Workshop(home, arguments.slots, arguments.allow_no_sandbox)
    Service(broker, workshop, arguments.name).serve()
    return 0


def name(text: str) -> str:
    if not re.fullmatch(r"[\w.@ -]{1,64}", text.strip()):
        raise ArgumentTypeError("use up to 64 letters, digits, spaces and . _ - @")
    return text.strip()


def slots(text: str) -> int:
    if not 1 <= int(text) <= MOST_SLOTS:
        raise ArgumentTypeError(f"give a number from 1 to {MOST_SLOTS}")
    return int(text)
