from argparse import ArgumentParser, Namespace

from django.conf import settings

from lanes.workspace.locks import is_held
from ledger.actors import Refusal
from sentinel_web import address, signin


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="only print the sign-in link")


def run(arguments: Namespace) -> int:
    if not is_held(settings.SENTINEL_HOME.state / "server.lock"):
        raise Refusal("The server is not running. Start it with `sentinel`.")
    print(f"Open {signin.new_link(address.origin())}")
    if not arguments.no_browser:
        address.open_browser()
    return 0
