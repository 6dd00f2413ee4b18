"""Engineering notes, and questions whose answers are known."""

import ast
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import django

QUESTIONS_OF_A_KIND = 50
PLACEHOLDER = re.compile(r"%(\(\w+\))?[srd]|\{\w*\}")
# Model-written and model-labelled: a question, then its note, which shares few of its words.
REWORDED = """
why do the tests hang on CI | The suite never ends on the runner: Redis is not started, and connect() has no timeout.
how is money stored | Amounts are integer cents in shop/money.py. Never use floats for a price.
can I upgrade the HTTP library | Keep urllib3 below 2: botocore pins it, and pip's resolver backtracks for minutes.
which test is unreliable | test_checkout_total is flaky. It fails about one run in ten, around midnight UTC.
customers get billed twice | A retried webhook charges the card again unless Idempotency-Key is sent.
users are signed out unexpectedly | Sessions expire early since SESSION_TTL is read as milliseconds, not seconds.
what makes the product list slow | The catalogue page runs one query for each row. prefetch_related("images") took it from 4 s to 90 ms.
how do I get sample data locally | `make seed` fills the development database with demo orders and accounts.
is it safe to edit the API client by hand | web/src/api.ts is generated from openapi.yaml, so manual changes are overwritten.
the container runs out of RAM | The worker pod is OOMKilled when it loads a whole CSV export. Stream the rows.
accented letters look garbled in the export | Excel shows mojibake unless the CSV starts with a UTF-8 byte order mark.
build fails on Apple Silicon | grpcio has no arm64 wheel for macOS at our pinned version, and compiling it needs OpenSSL.
where are credentials kept | API keys and passwords come from Vault at start-up, never from the repository.
how to undo a bad release | To roll back a deploy, run `helm rollback shop`. Migrations are not reversed.
two requests overwrite each other's stock count | There is a race in reserve_item: lock the inventory row with SELECT FOR UPDATE.
dates are off by one day | Delivery estimates use naive datetimes, so they slip for anybody west of UTC.
large pictures are rejected | nginx answers 413 to an image upload over 1 MB until client_max_body_size is raised.
emails are not arriving in staging | Outside production all outgoing mail is caught by Mailpit, on port 8025.
the browser blocks calls from the frontend | The CORS preflight fails since localhost:5173 is missing from the allowed origins.
why does my CSS change not show up | The service worker serves a cached stylesheet until its version is bumped.
GitHub keeps throttling us | The sync job hits the rate limit of 5,000 calls an hour. Send ETags and back off on 403.
how to turn on the new checkout for one person | Feature flags take a list of user ids: add the id to checkout_v2 in flags.yaml.
schema change froze production | Adding an index without CONCURRENTLY locked the orders table for nine minutes.
what code formatter do we use | Run `ruff format` before committing. Black was dropped.
deleted accounts still appear in search | Soft-removed users stay in the Elasticsearch index until the nightly reindex.
the disk fills up | Debug logs in /var/log/shop are never rotated, and grow by 3 GB a day.
items are skipped between pages | Offset pagination misses rows when two share created_at. Order by id as well.
TLS handshake error talking to the bank | The payment gateway's certificate chain lacks its intermediate, so we ship our own CA bundle.
how are translations updated | Run `make messages`, then send locale/*.po to the translators. Compile before release.
background jobs vanish after a restart | Celery drops a running task when its worker stops, unless acks_late is set.
"""  # noqa: E501


class Question(NamedTuple):
    kind: str
    query: str
    evidence: list[str]


class Function(NamedTuple):
    path: str
    name: str
    text: str
    error: str


def functions() -> Iterator[Function]:
    """Real names, paths, prose and error messages, from the installed Django."""
    root = Path(django.__file__).parent
    for file in sorted(root.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef) and (summary := ast.get_docstring(node)):
                path, error = file.relative_to(root).as_posix(), error_in(node)
                text = f"{node.name}() in {path}: {' '.join(summary.split())}"[:1500]
                yield Function(path, node.name, text + f" It raises: {error}" * bool(error), error)


def error_in(function: ast.FunctionDef) -> str:
    raises = (node for node in ast.walk(function) if isinstance(node, ast.Raise))
    values = (getattr(part, "value", None) for node in raises for part in ast.walk(node))
    return next((text for text in values if isinstance(text, str) and len(text) > 30), "")


def engineering(seed: int) -> tuple[list[dict[str, Any]], list[Question]]:
    """Shuffled, so that a note's neighbours are no help, and can only mislead."""
    chance = random.Random(seed)
    found = list(functions())
    reworded = [line.split(" | ") for line in REWORDED.strip().splitlines()]
    texts = [function.text for function in found] + [text for _, text in reworded]
    notes = [
        {"id": str(number), "author": f"lane-{chance.randrange(8)}", "text": text}
        for number, text in enumerate(texts)
    ]
    chance.shuffle(notes)
    questions = [
        Question("reworded", query, [str(number)])
        for number, (query, _) in enumerate(reworded, len(found))
    ]
    for kind, asked in questions_about(found).items():
        for number in chance.sample(sorted(asked), QUESTIONS_OF_A_KIND):
            questions.append(Question(kind, asked[number], [str(number)]))
    return notes, questions


def questions_about(found: list[Function]) -> dict[str, dict[int, str]]:
    """Only those with one right answer."""
    uses = Counter(value for each in found for value in (each.name, each.path, each.error))
    named = {n: f.name for n, f in enumerate(found) if uses[f.name] == 1 and "_" in f.name[1:-2]}
    return {
        "identifier": {number: f"what does {name} do?" for number, name in named.items()},
        "respelled identifier": {
            number: re.sub(r"_(\w)", lambda letter: letter[1].upper(), name.strip("_"))
            for number, name in named.items()
        },
        "path": {n: f.path for n, f in enumerate(found) if uses[f.path] == 1},
        "error text": {
            number: f"Got this: {PLACEHOLDER.sub('shop_order', function.error)}"
            for number, function in enumerate(found)
            if uses[function.error] == 1
        },
    }
