"""Helpers for reading what runners print. The text is untrusted, so patterns stay linear."""

import re
from collections import Counter
from pathlib import Path

DETAIL_LIMIT = 2000
TITLE_LIMIT = 1000

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)")
_NUMBERED_WORD = re.compile(r"(?<![\w.])(\d{1,9}) +([a-z]+)")


def plain(text: str) -> str:
    """The text without colour codes, and with Unix line ends."""
    return _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def short_lines(text: str) -> list[str]:
    """The stripped lines that are short enough to be part of a summary."""
    return [line.strip() for line in text.split("\n") if len(line) <= 500]


def clip(detail: str) -> str:
    """Keeps both ends, since some runners give the cause first and others last."""
    detail = plain(detail).strip()
    if len(detail) <= DETAIL_LIMIT:
        return detail
    half = DETAIL_LIMIT // 2 - 2
    return f"{detail[:half]}\n…\n{detail[-half:]}"


def numbered_words(line: str) -> Counter[str]:
    """`2 failed, 3 passed` as {"failed": 2, "passed": 3}."""
    counts: Counter[str] = Counter()
    for number, word in _NUMBERED_WORD.findall(line):
        counts[word] += int(number)
    return counts


def checkout_prefixes(checkout: str) -> list[str]:
    """The ways in which a runner may spell the checkout at the start of a path, longest first."""
    if not checkout.strip("/"):
        return []
    folders = {str(Path(checkout)), str(Path(checkout).resolve())}
    prefixes = [f"{scheme}{folder}/" for folder in folders for scheme in ("file://", "")]
    return sorted(prefixes, key=len, reverse=True)
