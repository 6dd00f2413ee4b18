"""Parsing for the commands that search."""

from argparse import ArgumentParser
from typing import Any


class TextParser(ArgumentParser):
    """Where no other `text` is given, one unknown option is it: `--no-verify`, say, or `->`."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, unknown = super().parse_known_args(args, namespace)
        if len(unknown) == 1 and getattr(arguments, "text", None) == []:
            arguments.text, unknown = unknown, []
        return arguments, unknown
