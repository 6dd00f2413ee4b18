"""The `sentinel` command. Only the chosen command is imported, so that each starts quickly."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NamedTuple

from lanes.formats.brief import BriefError
from lanes.workspace.error_log import configure_logging, report_unexpected_error
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal

USAGE_ERROR = 2
INTERRUPTED = 130


class Command(NamedTuple):
    """Its module in `commands` has `add_arguments(parser)` and `run(arguments) -> exit code`."""

    summary: str
    needs_database: bool = True


COMMANDS = {
    "serve": Command("serve the app and run the engine (the default)"),
    "demo": Command("the same, on a sample repository with scripted agents", needs_database=False),
    "open": Command("sign a browser in to the running server"),
    "doctor": Command("check git, the sandbox, the agents and their logins"),
    "project": Command("add a repository"),
    "ticket": Command("add, start, stop or wait for a ticket"),
    "issues": Command("import issues from GitHub, Gitea or Forgejo as drafts"),
    "status": Command("show what is open and what was merged"),
    "mcp": Command("let your own assistant draft tickets and read evidence"),
    "audit": Command("audit one branch, with no server or project", needs_database=False),
    "ledger": Command("search, export or verify the ledger"),
    "backup": Command("save the database, its key and the evidence in one file"),
    "restore": Command("put a backup in place", needs_database=False),
    "worker": Command("run checks for a server on another machine", needs_database=False),
    "note": Command("import or recall notes"),
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, TextIOWrapper):
        # Agents write in any script, whatever the terminal's encoding is.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        configure_logging()
        return dispatch(words)
    except (BriefError, Refusal, WorkspaceError) as error:
        print(f"sentinel: {error}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, `head` for example, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        report_unexpected_error(error, f"sentinel {words[0]} failed.")
        return os.EX_SOFTWARE


def dispatch(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="sentinel", description="Run coding agents, and merge only what has been proved."
    )
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        own_parser = choices.add_parser(name, help=command.summary, description=command.summary)
        if name == words[0]:
            if command.needs_database:
                import_module("sentinel_web.boot").open_database()
            module = import_module(f"sentinel_web.commands.{name}")
            module.add_arguments(own_parser)
    arguments = parser.parse_args(words)
    return int(module.run(arguments))
