"""Which files a tool wrote. Only the target has a say, so a lane cannot fold its own work away."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pathspec import GitIgnoreSpec

from lanes.audit.paths import LOCKFILES, Paths
from lanes.workspace.changes import Change
from lanes.workspace.git import as_text

BY_NAME = Paths(
    [
        *(name for name in LOCKFILES.patterns if name != ".gitmodules"),
        *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*_pb2.py", "*_pb2.pyi"),
    ]
)
ATTRIBUTE = re.compile(r"^[ \t]*([^\s#!]\S*)[ \t].*?([-!]?)linguist-generated(=false)?", re.M)
BANNER = re.compile(rb"^\W*(@generated\b|Code generated .* DO NOT EDIT)", re.M)


def generated_paths(attributes: bytes, changes: Sequence[Change]) -> set[str]:
    rules = GitIgnoreSpec([])
    for pattern, unset, false in ATTRIBUTE.findall(as_text(attributes).removeprefix("\ufeff")):
        # Git too passes over a pattern that it cannot read.
        with suppress(ValueError, re.error):
            rules += GitIgnoreSpec.from_lines([f"!{pattern}" if unset or false else pattern])

    def is_generated(path: str) -> bool:
        said = rules.check_file(path).include
        return path in BY_NAME if said is None else said

    return {c.path for c in changes if is_generated(c.path) and is_generated(c.old_path)}


def has_banner(content: bytes) -> bool:
    return BANNER.search(content[:500]) is not None
