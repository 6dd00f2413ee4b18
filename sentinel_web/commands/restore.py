import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from django.conf import settings

from sentinel_web.boot import set_up_django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE", help="made by `sentinel backup`")


def run(arguments: Namespace) -> int:
    # The database is not opened first, since it may be what is broken.
    set_up_django()
    from sentinel_web.backups.restoring import restore

    restored = restore(settings.SENTINEL_HOME, Path(os.path.expanduser(arguments.path)))
    print(f"Restored up to entry #{restored.last_entry}. Lanes are paused until you resume them.")
    print(f"What was here before is kept in {restored.kept}")
    return 0
