"""The file tree, as HTML. A template would take seconds over thousands of files."""

from collections.abc import Container, Iterator, Sequence
from html import escape
from itertools import groupby
from posixpath import commonpath, dirname

from lanes.diffs.escaping import visible
from lanes.diffs.files import File

DEEPEST = 30


def tree_html(files: Sequence[File], viewed: Container[int]) -> str:
    return "".join(entries(files, viewed, "", 0))


def entries(files: Sequence[File], viewed: Container[int], above: str, depth: int) -> Iterator[str]:
    def folder_of(file: File) -> str:
        folder, slash, _ = file.path[len(above) :].partition("/")
        return folder if slash and depth < DEEPEST else ""

    for folder, group in groupby(files, folder_of):
        inside = list(group)
        if not folder:
            yield from (link(file, file.path[len(above) :], viewed) for file in inside)
            continue
        # Folders that hold nothing but another folder share a row.
        shared = commonpath([dirname(file.path) for file in inside])
        yield f"<details open><summary>{visible(shared[len(above) :])}</summary>"
        yield from entries(inside, viewed, f"{shared}/", depth + 1)
        yield "</details>"


def link(file: File, name: str, viewed: Container[int]) -> str:
    classes = f"{file.kind} viewed" if file.number in viewed else file.kind
    return (
        f'<a href="#file-{file.number}" class="{classes}" title="{escape(file.path)}">'
        f"<span>{visible(name)}</span>{counts_html(file.added, file.removed)}</a>"
    )


def counts_html(added: int | None, removed: int | None) -> str:
    plus, minus = f"<ins>+{added or 0:,}</ins>", f"<del>−{removed or 0:,}</del>"
    return f"{plus if added else ''}{minus if removed else ''}"
