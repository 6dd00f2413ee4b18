"""A repository's CLAUDE.md and AGENTS.md, which a CLI skips along with the repository's hooks."""

import posixpath
import re
from collections.abc import Iterator

from lanes.workspace.repository import Repository

AT_THE_TOP = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
FOR_A_PART = re.compile(r".+/(?:CLAUDE|AGENTS)\.md|\.claude/rules/.+\.md")
MAX_CHARACTERS, MAX_NAMED = 60_000, 100
# Claude Code takes @path for an import, except in code.
IMPORT_OR_CODE = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@([\w./-]*\w)", re.S)


def repository_instructions(repository: Repository, commit: str) -> str:
    """Give the target branch, so that a lane cannot write its reviewer's instructions."""
    files = repository.files(commit)
    seen: set[str] = set()
    sections: dict[str, str] = {}
    unread, room = [], MAX_CHARACTERS
    for top in AT_THE_TOP:
        for path, text in with_imports(repository, commit, top, seen):
            if len(text) > room:
                unread.append(path)
            elif text and text not in sections:
                sections[text] = f"# The repository's instructions, from {path}\n\n{text}"
                room -= len(text)
    unread += [path for path in files if FOR_A_PART.fullmatch(path) and path not in seen]
    parts = list(sections.values())
    if unread:
        names = "\n".join(f"- {path}" for path in unread[:MAX_NAMED])
        parts.append(f"# More instructions\n\nRead those that bear on your work:\n{names}")
    return "\n\n".join(parts)


def with_imports(
    repository: Repository, commit: str, path: str, seen: set[str]
) -> Iterator[tuple[str, str]]:
    if path in seen or path.startswith(("/", "..")):
        return
    seen.add(path)
    # CLAUDE.md is often a link to AGENTS.md. Git follows links only within the commit.
    query = f"{commit}:{path}\n".encode()
    found = repository.git("cat-file", "--batch", "--follow-symlinks", stdin=query).data
    header, _, content = found.partition(b"\n")
    if header.split()[1:2] != [b"blob"] or b"\0" in content:
        return
    text = content.decode("utf-8-sig", errors="replace").strip()
    yield path, text
    for name in filter(None, IMPORT_OR_CODE.findall(text)):
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        yield from with_imports(repository, commit, imported, seen)
