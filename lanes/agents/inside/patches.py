"""Codex says which files it patched, but not how. The hook sees the patch, and notes it down."""

import json
import os
import re
import zlib

_HEADER = re.compile(r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)\s*?$", re.M)
MAX_NOTED = 100_000


def hunks(patch: str) -> dict[str, str]:
    """Each path that the patch writes, and its part of the patch."""
    if "*** Begin Patch" not in patch:
        return {}
    _, *parts = _HEADER.split(patch.partition("\n*** End Patch")[0])
    return {path: text.strip("\n") for path, text in zip(parts[::2], parts[1::2], strict=True)}


def note_for(memory: str, path: str) -> str:
    return os.path.join(memory, f"patch-{zlib.crc32(os.fsencode(os.path.realpath(path)))}")


def note(memory: str, path: str, text: str) -> None:
    os.makedirs(memory, exist_ok=True)
    with open(note_for(memory, path), "w", errors="replace") as file:
        file.write(text)


def with_diffs(memory: str, line: bytes) -> bytes:
    if b'"type":"file_change"' not in line[:100]:
        return line
    try:
        record = json.loads(line)
        for change in record["item"]["changes"]:
            if os.path.isfile(path := note_for(memory, change["path"])):
                with open(path, errors="replace") as file:
                    change["diff"] = file.read(MAX_NOTED)
    except OSError, ValueError, LookupError:
        return line
    return json.dumps(record).encode()
