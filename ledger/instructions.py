"""Turning a CLAUDE.md or an AGENTS.md into proposed rules."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.db import transaction
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ledger.actors import Actor, Refusal
from ledger.models import Rule
from ledger.projects import projects
from ledger.rules import propose_rule
from ledger.search.words import readable

FILE_NAMES = ("CLAUDE.md", "AGENTS.md")
MAX_BYTES = 200_000
MAX_INSTRUCTIONS = 300
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+:.*?\n---[ \t]*\n", re.DOTALL)
# Word processors put these in place of a hyphen.
BULLET = re.compile(r"^([ \t]*)[•◦▪‣–](?=\s)", re.MULTILINE)
SPACES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
LISTS = ("bullet_list", "ordered_list")


@dataclass(frozen=True)
class Instruction:
    line: int
    heading: str
    text: str


@dataclass
class Imported:
    new: list[Rule] = field(default_factory=list)
    known: int = 0

    @property
    def summary(self) -> str:
        known = f" {self.known} had been seen before." if self.known else ""
        count = f"{len(self.new)} rule{'' if len(self.new) == 1 else 's'}"
        return f"Proposed {count}, marked as untraced.{known}"


def read_instructions(name: str, content: bytes) -> list[Instruction]:
    if len(content) > MAX_BYTES:
        raise Refusal(f"{name} is larger than {MAX_BYTES // 1000} kB. Import it in parts.")
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8, and try again.") from error
    if "\0" in text:
        raise Refusal(f"{name} holds NUL bytes, as UTF-16 does. Save it as UTF-8, and try again.")
    text = BULLET.sub(r"\1-", "\n".join(readable(text).translate(SPACES).splitlines()) + "\n")
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), textwrap.dedent(text))
    found = list(instructions_in(text))
    if len(found) > MAX_INSTRUCTIONS:
        raise Refusal(f"{name} has more than {MAX_INSTRUCTIONS} instructions. Import it in parts.")
    return found


def instructions_in(text: str) -> Iterator[Instruction]:
    """Each list item or paragraph is one. A line that ends in a colon goes with what follows."""
    lines, heading, lead = text.split("\n"), "", ""
    for block in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children:
        if block.type == "heading":
            heading, lead = written(block.children[0], lines), ""
        elif block.type in LISTS:
            for item in block.children:
                if words := written(item, lines):
                    yield Instruction(span(item)[0] + 1, heading, f"{lead} {words}".strip())
            lead = ""
        elif is_instruction(block, words := written(block, lines)):
            following = block.next_sibling
            words = f"{lead}\n{words}".strip("\n")
            lead = words if words.endswith(":") and following and is_content(following) else ""
            if not lead:
                yield Instruction(span(block)[0] + 1, heading, words)


def is_content(block: SyntaxTreeNode) -> bool:
    is_comment = block.type == "html_block" and block.content.lstrip().startswith("<!--")
    return block.type not in ("heading", "hr") and not is_comment


def is_instruction(block: SyntaxTreeNode, words: str) -> bool:
    # `@path` only includes another file.
    return is_content(block) and not re.fullmatch(r"(?:@\S+\s*)+", words)


def span(block: SyntaxTreeNode) -> tuple[int, int]:
    return block.map or (0, 0)


def written(block: SyntaxTreeNode, lines: list[str]) -> str:
    """Prose loses its line wrapping. Code, tables and inner lists keep their shape."""
    if block.type == "inline":
        return " ".join(block.content.split())
    if block.type == "paragraph":
        return written(block.children[0], lines)
    if block.type == "list_item":
        parts = "\n".join(written(child, lines) for child in block.children)
        return re.sub(r"^\[[ xX]\] ", "", parts)
    start, end = span(block)
    return textwrap.dedent("\n".join(line.rstrip() for line in lines[start:end])).strip("\n")


@transaction.atomic
def import_files(actor: Actor, project_id: int | None, files: dict[str, bytes]) -> Imported:
    """A file in a folder gives rules for that folder. All are imported, or none."""
    result = Imported()
    known = set(Rule.objects.values_list("pk", flat=True))
    for name, content in files.items():
        folder = PurePosixPath(name).parent
        paths = [f"{folder}/"] if folder.name and not folder.name.startswith(".") else []
        for found in read_instructions(name, content):
            place = f"{name}:{found.line}"
            reason = f"It stood in {name}" + (
                f", under “{found.heading}”." if found.heading else "."
            )
            try:
                rule = propose_rule(
                    actor, project_id, found.text, reason, paths=paths, imported_from=place
                )
            except Refusal as error:
                raise Refusal(f"{place}: {error} Nothing was imported.") from error
            if rule.pk in known:
                result.known += 1
            else:
                known.add(rule.pk)
                result.new.append(rule)
    if not result.new and not result.known:
        raise Refusal(f"Found no instructions in {', '.join(files)}.")
    return result


def files_in_project(project_id: int | None) -> dict[str, bytes]:
    files = dict(projects().files_named(project_id, FILE_NAMES)) if project_id else {}
    if not files:
        raise Refusal("The target branch has no CLAUDE.md or AGENTS.md. Choose a file instead.")
    # A rule for the whole project comes first, since it makes the same rule for a folder needless.
    return dict(sorted(files.items(), key=lambda file: file[0].count("/")))
