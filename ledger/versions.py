"""Saving a rule or a skill as a new version, and showing what changed."""

import json
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ledger.actors import Actor, Refusal
from ledger.chain import record
from ledger.models import Entry
from ledger.models.versioned import Versioned

LABELS = {"entry_id": "ledger entry", "project_id": "project", "words": "exact words"}


class Change(NamedTuple):
    label: str
    # Each piece is ("same" | "removed" | "added", text).
    pieces: list[tuple[str, str]]


def plain_content(item: Versioned) -> dict[str, Any]:
    """As an entry holds it."""
    return dict(json.loads(json.dumps(item.content(), default=str)))


def stored_copy(item: Versioned) -> Any:
    """`item.version` is the version that was edited. Another edit since then must not be lost."""
    stored = type(item)._default_manager.filter(pk=item.pk).first()
    if stored and stored.version != item.version:
        raise Refusal(f"{item} has changed since this page was opened. Look at it again.")
    return stored


def save_version(actor: Actor, item: Versioned, verb: str, **data: Any) -> None:
    stored, content = stored_copy(item), plain_content(item)
    before = plain_content(stored) if stored else {}
    if content == before:
        return
    item.version += 1
    item.save()
    kind = str(item._meta.model_name)
    facts = [f"{label(name)}: {shown(value)}" for name, value in content.items() if shown(value)]
    entry = record(
        actor,
        kind,
        f"{verb} {kind} {item} (version {item.version}): {item.title}",
        "\n".join(facts),
        project_id=item.project_id,
        version=item.version,
        content=content,
        before={name: value for name, value in before.items() if value != content[name]},
        **{kind: item.pk},
        **data,
    )
    item.history.add(entry)


def label(name: str) -> str:
    return LABELS.get(name, name.replace("_", " "))


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def changes(entry: Entry) -> list[Change]:
    return [
        Change(label(name), word_diff(shown(old), shown(entry.data["content"][name])))
        for name, old in entry.data["before"].items()
    ]


def word_diff(old: str, new: str) -> list[tuple[str, str]]:
    old_words, new_words = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    matcher = SequenceMatcher(None, old_words, new_words)
    pieces = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change != "equal":
            pieces.append(("removed", "".join(old_words[old_start:old_end])))
        kind = "same" if change == "equal" else "added"
        pieces.append((kind, "".join(new_words[new_start:new_end])))
    return [piece for piece in pieces if piece[1]]
