"""Some CLIs tell their tokens only when they finish. Their own history has them reply by reply."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

RECORD = "sentinel.reply"
# The lane can write to that history. No real reply is larger than this.
MOST_TOKENS = 3_000_000
OPENCODES_REPLIES = """
    SELECT id, data FROM message
    WHERE time_updated >= ? AND json_extract(data, '$.time.completed') IS NOT NULL
"""

# What names the reply, and its tokens: taken in, given out, and read from and put in the cache.
Reply = tuple[object, int, int, int, int]


class Meter:
    def __init__(self, state: str, pattern: str) -> None:
        self.state, self.pattern = Path(state), pattern
        self.read_up_to: dict[Path, int] = {}
        self.seen: set[object] = set()
        self.model = ""
        # What is there already was counted by earlier runs.
        self.news()

    def news(self) -> list[bytes]:
        lines = []
        for name, *tokens in self.replies():
            is_sound = all(isinstance(n, int) and 0 <= n <= MOST_TOKENS for n in tokens)
            if is_sound and str(name) not in self.seen:
                self.seen.add(str(name))
                record = {"type": RECORD, "model": str(self.model), "tokens": tokens}
                lines.append(json.dumps(record).encode())
        return lines

    def replies(self) -> Iterator[Reply]:
        for path in filter(Path.is_file, sorted(self.state.glob(self.pattern))):
            for name, text in self.rows(path) if path.suffix == ".db" else self.lines(path):
                with suppress(ValueError, LookupError, TypeError, RecursionError):
                    yield from self.reply_in(name, json.loads(text))

    def lines(self, path: Path) -> Iterator[tuple[str, bytes]]:
        with suppress(OSError), path.open("rb") as file:
            start = self.read_up_to.get(path, 0)
            file.seek(start if start <= path.stat().st_size else 0)
            while (line := file.readline()).endswith(b"\n"):
                self.read_up_to[path] = file.tell()
                yield "", line

    def rows(self, path: Path) -> Iterator[tuple[str, bytes]]:
        import sqlite3
        import time

        # A row is saved a moment after its time is taken.
        since, now = self.read_up_to.get(path, 0) - 60_000, int(time.time() * 1000)
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as history,
        ):
            yield from history.execute(OPENCODES_REPLIES, [since]).fetchall()
            self.read_up_to[path] = now

    def reply_in(self, name: str, record: Any) -> Iterator[Reply]:
        match record:
            case {"type": "turn_context", "payload": {"model": model}}:
                self.model = model
            case {"payload": {"type": "token_count", "info": {"last_token_usage": n} as info}}:
                cache = n["cached_input_tokens"], n.get("cache_write_input_tokens", 0)
                yield info["total_token_usage"], n["input_tokens"], n["output_tokens"], *cache
            case {"type": "gemini", "id": name, "model": model, "tokens": n}:
                self.model = model
                yield name, n["input"], n["output"] + n["thoughts"], n["cached"], 0
            case {"role": "assistant", "modelID": model, "tokens": n}:
                self.model, cache = model, (n["cache"]["read"], n["cache"]["write"])
                yield name, n["input"] + sum(cache), n["output"] + n["reasoning"], *cache
