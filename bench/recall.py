"""How much recall finds and how quickly, through the `sentinel note` commands.

python -m bench.recall locomo FOLDER    N.notes.jsonl and N.questions.jsonl for each conversation
python -m bench.recall engineering
python -m bench.recall scale
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any, NamedTuple

import psutil

from bench.recall_notes import Question, engineering
from memory.vectors import DIMENSIONS

NOTE = [sys.executable, "-m", "sentinel_web", "note"]
BUDGET_SECONDS = 0.5
MANY = 100_000
EMBEDDED = 1000
Note = dict[str, Any]


class Answer(NamedTuple):
    question: Question
    ids: list[str]
    seconds: float
    processor_seconds: float

    def found(self, top: int) -> float:
        evidence = set(self.question.evidence)
        return len(evidence.intersection(self.ids[:top])) / len(evidence)


def answers(notes: list[Note], questions: list[Question], filler: int = 0) -> list[Answer]:
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"SENTINEL_HOME": home}
        # Which kind of recall the figures are for.
        print(load(notes, variables), file=sys.stderr)
        if filler:
            load(made_of(notes, filler), variables | {"SENTINEL_MODELS": "off"})
            lend_vectors(Path(home), len(notes))
        command, pipe = [*NOTE, "recall", "-", "--json"], subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=variables, text=True
        ) as process:
            ask(process, Question("", "Load the models first.", []))
            return [ask(process, question) for question in questions]


def load(notes: list[Note], variables: dict[str, str]) -> str:
    lines, command = "\n".join(map(json.dumps, notes)), [*NOTE, "import", "-"]
    done = subprocess.run(
        command, input=lines, env=variables, capture_output=True, text=True, check=True
    )
    return done.stderr.splitlines()[-1]


def made_of(notes: list[Note], count: int) -> list[Note]:
    """Each has the opening words of three real ones, so words are as common as they really are."""
    chance = random.Random(2)
    openings = [" ".join(note["text"].split()[:9]) for note in notes]
    return [
        {
            "id": f"filler-{n}",
            "author": f"lane-{n % 8}",
            "text": " ".join(chance.sample(openings, 3)),
        }
        for n in range(count)
    ]


def lend_vectors(home: Path, real: int) -> None:
    """Embedding the filler would take minutes, and a query's time does not depend on the values."""
    with closing(sqlite3.connect(home / "state/sentinel.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO memory_meaning (note_id, vectors) "
            "SELECT id, substr(vectors, 1, :size) FROM memory_note "
            "JOIN memory_meaning ON note_id = id % :real + 1 WHERE id > :real",
            {"real": real, "size": DIMENSIONS},
        )


def ask(process: subprocess.Popen[str], question: Question) -> Answer:
    assert process.stdin and process.stdout
    used = psutil.Process(process.pid).cpu_times
    started, before = time.perf_counter(), sum(used()[:2])
    print(" ".join(question.query.split()), file=process.stdin, flush=True)
    notes = json.loads(process.stdout.readline())["notes"]
    ids = [note["id"] for note in notes]
    return Answer(question, ids, time.perf_counter() - started, sum(used()[:2]) - before)


def locomo(folder: Path) -> Iterator[Answer]:
    for file in sorted(folder.glob("*.notes.jsonl")):
        name = file.name.partition(".")[0]
        asked = objects_in(folder / f"{name}.questions.jsonl")
        questions = [Question(name, each["query"], each["evidence"]) for each in asked]
        yield from answers(objects_in(file), questions)


def objects_in(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def at_scale() -> list[Answer]:
    notes, questions = engineering(seed=2)
    return answers(notes[:EMBEDDED], questions[::3], filler=MANY - EMBEDDED)


def measure() -> list[dict[str, Any]]:
    """No peer is run: `peer` is the time that a query may take."""
    seconds = median(answer.seconds for answer in at_scale())
    return [{"name": "recall-100k-against-budget", "ours": seconds, "peer": BUDGET_SECONDS}]


def timings(found: list[Answer]) -> str:
    clock = [answer.seconds * 1000 for answer in found]
    processor = [answer.processor_seconds * 1000 for answer in found]
    return ", ".join(
        f"{name} {median(times):.0f} ms (p95 {quantiles(times, n=20)[-1]:.0f})"
        for name, times in (("clock", clock), ("processor", processor))
    )


def show(found: list[Answer]) -> None:
    kinds = groupby(found, key=lambda answer: answer.question.kind)
    print(f"{'':22}questions  Recall@1  Recall@10  median query")
    for kind, group in [*((kind, list(group)) for kind, group in kinds), ("all", found)]:
        first, ten = (mean(answer.found(top) for answer in group) for top in (1, 10))
        print(f"{kind:22}{len(group):9}{first:10.3f}{ten:11.3f}  {timings(group)}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure recall.")
    sets = parser.add_subparsers(required=True, dest="set")
    sets.add_parser("locomo").add_argument("folder", type=Path)
    sets.add_parser("engineering")
    sets.add_parser("scale")
    arguments = parser.parse_args()
    if arguments.set == "locomo":
        show(list(locomo(arguments.folder)))
    elif arguments.set == "scale":
        print(f"{MANY:,} notes: {timings(at_scale())}")
    else:
        # The weights were set with seed 1.
        show(answers(*engineering(seed=2)))


if __name__ == "__main__":
    main()
