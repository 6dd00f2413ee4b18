"""What stands under a file's name: its diff, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanes.diffs.escaping import size_in_words
from lanes.diffs.files import File
from lanes.diffs.generated import has_banner
from lanes.diffs.objects import Edit, edits_between, read_blobs
from lanes.diffs.rows import diff_rows
from lanes.diffs.sides import both_sides
from lanes.workspace.changes import SUBMODULE
from lanes.workspace.repository import Repository

LARGEST_FILE = 8_000_000
FOLDED_ABOVE_LINES = 3000
MOST_LINES = 30_000


@dataclass(frozen=True)
class Options:
    ignore_whitespace: bool = False
    # Show even what is folded at first.
    unfold: bool = False


class Body(NamedTuple):
    html: str = ""
    remark: str = ""
    is_folded: bool = False


def render_bodies(repository: Repository, files: Sequence[File], options: Options) -> list[Body]:
    bodies = {file: known_body(file, options) for file in files}
    unread = [file for file in files if not bodies[file]]
    blobs = read_blobs(repository, (blob for file in unread for blob in file.contents if blob))
    contents = {f: (blobs.get(f.contents[0], b""), blobs.get(f.contents[1], b"")) for f in unread}
    if not options.unfold:
        bodies |= {file: folded_body(file, *contents[file]) for file in unread}
    pairs = {file: contents[file] for file in unread if all(file.contents) and not bodies[file]}
    found = edits_between(list(pairs.values()), options.ignore_whitespace)
    edits = dict(zip(pairs, found, strict=True))
    return [bodies[file] or text_body(file, *contents[file], edits.get(file)) for file in files]


def known_body(file: File, options: Options) -> Body | None:
    """What can be said without reading the file."""
    if not any(file.contents):
        return Body(remark=submodule_remark(file))
    if file.old_blob == file.blob:
        return Body(remark="The content is unchanged.")
    if not file.old_size and not file.size:
        return Body(remark="The file is empty.")
    if file.is_image and file.added is None:
        return Body(remark=f"Image, {sizes(file)}.")
    if max(file.old_size, file.size) > LARGEST_FILE:
        limit = size_in_words(LARGEST_FILE)
        return Body(remark=f"Not shown: the file is over {limit} ({sizes(file)}).")
    if file.is_generated and not options.unfold:
        return Body(remark="Folded: a generated file.", is_folded=True)
    if file.changed_lines > FOLDED_ABOVE_LINES and not options.unfold:
        return Body(remark=f"Folded: {file.changed_lines:,} lines changed.", is_folded=True)
    return None


def folded_body(file: File, before: bytes, after: bytes) -> Body | None:
    if b"\0" in before[:8000] or b"\0" in after[:8000]:
        return Body(remark=f"Folded: a binary file, {sizes(file)}.", is_folded=True)
    if has_banner(before) and has_banner(after):
        return Body(remark="Folded: a generated file.", is_folded=True)
    return None


def text_body(file: File, before: bytes, after: bytes, edits: list[Edit] | None) -> Body:
    old, new = both_sides(file.old_path, before, file.path, after)
    if edits is None:
        edits = [Edit(range(len(old.lines)), range(len(new.lines)))]
    if not edits:
        return Body(remark="Only whitespace changed.")
    changed = sum(len(edit.old) + len(edit.new) for edit in edits)
    if changed > MOST_LINES:
        return Body(remark=f"Not shown: {changed:,} lines changed, which is over {MOST_LINES:,}.")
    return Body("".join(diff_rows(old, new, edits)), submodule_remark(file))


def submodule_remark(file: File) -> str:
    sides = (("was at", file.old_mode, file.old_blob), ("is now at", file.mode, file.blob))
    facts = [f"{verb} {commit[:12]}" for verb, mode, commit in sides if mode == SUBMODULE]
    return f"The submodule {' and '.join(facts)}." if facts else ""


def sizes(file: File) -> str:
    sides = zip(file.contents, (file.old_size, file.size), strict=True)
    return " → ".join(size_in_words(size) for blob, size in sides if blob)
