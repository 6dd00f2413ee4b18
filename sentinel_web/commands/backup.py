import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from django.conf import settings

from ledger.actors import Refusal
from sentinel_web.backups.archive import default_path, write_archive


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        metavar="PATH",
        help="a new file, or a folder; default: state/backups in Sentinel's home",
    )


def run(arguments: Namespace) -> int:
    state = settings.SENTINEL_HOME.state
    usual = default_path(state, "sentinel")
    path = Path(os.path.expanduser(arguments.path)) if arguments.path else usual
    path = path / usual.name if path.is_dir() else path
    if path.exists():
        raise Refusal(f"{path} exists already. Choose another name.")
    try:
        head = write_archive(state, path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    print(f"Backed up to entry #{head}, in {path}")
    if not path.resolve().is_relative_to(state):
        print("It holds the ledger's key and your settings. Keep it where agents cannot read it.")
    return 0
