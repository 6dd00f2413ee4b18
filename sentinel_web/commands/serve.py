from argparse import ArgumentParser, Namespace

from sentinel_web.address import DEFAULT_PORT


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=port, metavar="N", help=f"default: {DEFAULT_PORT}")
    parser.add_argument("--no-browser", action="store_true", help="only print the sign-in link")


def port(text: str) -> int:
    return range(65536).index(int(text))


def run(arguments: Namespace) -> int:
    from sentinel_web.server import claim_port, serve

    serve(claim_port(arguments.port), browser=not arguments.no_browser)
    return 0
