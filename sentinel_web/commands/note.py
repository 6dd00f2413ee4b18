import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from textwrap import indent

from lanes.models import Project
from ledger.actors import COMMAND_LINE, Refusal
from memory import indexer, shelf
from memory.importing import import_notes, read_notes
from memory.prompt import NOTHING, facts_about
from memory.recall import Hit, recall
from memory.status import status
from sentinel_web.commands.options import add_project_option, chosen_project
from sentinel_web.commands.text import TextParser

MOST_NOTES = 1000


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION", parser_class=TextParser)
    importing = actions.add_parser("import", help="add notes from a file, and index them")
    importing.add_argument("file", help='JSON Lines of {"id", "author", "text"}; - reads the input')
    importing.add_argument(
        "--replace", action="store_true", help="supersede notes that were imported with the same id"
    )
    importing.set_defaults(action=run_import)
    recalling = actions.add_parser("recall", help="find the notes that bear on a question")
    recalling.add_argument(
        "text", nargs="*", metavar="QUERY", help="- reads one query from each line of the input"
    )
    recalling.add_argument("--limit", type=limit, default=10, metavar="N", help="default: 10")
    recalling.add_argument("--json", action="store_true")
    recalling.set_defaults(action=run_recall)
    for action in (importing, recalling):
        add_project_option(action)
    indexing = actions.add_parser("index", help="fetch the models now, and index every note")
    indexing.set_defaults(action=run_index)


def run(arguments: Namespace) -> int:
    return int(arguments.action(arguments))


def run_import(arguments: Namespace) -> int:
    project_id, name = project_id_in(arguments), arguments.file
    try:
        with open(0 if name == "-" else name, encoding="utf-8-sig") as file:
            notes = read_notes(file)
    except OSError as error:
        raise Refusal(f"Cannot read {name}: {error.strerror}.") from error
    except UnicodeError as error:
        raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    if not notes:
        raise Refusal(f"{name} holds no notes.")
    source = "standard input" if name == "-" else Path(name).name
    new = import_notes(COMMAND_LINE, project_id, notes, source, replace=arguments.replace)
    known = "; the rest were here already" if len(new) < len(notes) else ""
    print(f"Imported {len(new):,} of {len(notes):,} notes{known}.", flush=True)
    if project_id is None:
        tell("There is no project yet. One that you add later will not see these notes.")
    run_index(arguments)
    return 0


def run_index(arguments: Namespace) -> int:
    def show_progress() -> None:
        indexer.announce()
        if (now := status()).text != shown[-1]:
            shown.append(now.text)
            tell(now.text, passing=now.total > 0)

    shown = [""]
    indexer.keep_indexed(report=show_progress)
    return 0 if shelf.is_ready() else 1


def run_recall(arguments: Namespace) -> int:
    if not arguments.text:
        raise Refusal("Give a QUERY, or - to read one from each line of the input.")
    project_id = project_id_in(arguments)
    if (now := status()).phase not in ("ready", "unneeded"):
        tell(now.text + ("" if now.phase == "off" else " `sentinel note index` completes it."))
    is_batch = arguments.text == ["-"]
    lines = (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer) if is_batch else []
    for query in lines or [" ".join(arguments.text)]:
        hits = recall(project_id, query, arguments.limit)
        print(as_json(hits) if arguments.json else as_text(hits, is_batch), flush=True)
    return 0


def as_json(hits: list[Hit]) -> str:
    notes = [
        {
            "id": hit.note.public_id,
            "author": hit.note.author,
            "text": hit.note.text,
            "score": hit.score,
            "close": hit.is_close,
            "ticket": hit.note.ticket_id and f"T-{hit.note.ticket_id}",
            "commit": hit.note.commit or None,
            "paths": hit.note.paths,
            "stale": hit.note.is_stale,
        }
        for hit in hits
    ]
    return json.dumps({"notes": notes, "method": "hybrid" if shelf.is_ready() else "full text"})


def as_text(hits: list[Hit], is_batch: bool) -> str:
    if is_batch:
        return " ".join(json.dumps(hit.note.public_id) for hit in hits)
    blocks = [
        f"{note} ({facts_about(note, is_close=is_close)})\n" + indent(note.text, "    ")
        for note, _, is_close in hits
    ]
    text, encoding = "\n\n".join(blocks) or NOTHING, sys.stdout.encoding
    return text.encode(encoding, "replace").decode(encoding)


def project_id_in(arguments: Namespace) -> int | None:
    if arguments.project or Project.objects.exists():
        return chosen_project(arguments).pk
    return None


def tell(text: str, *, passing: bool = False) -> None:
    """On a terminal, the next line takes the place of a passing one."""
    if sys.stderr.isatty():
        print(f"\x1b[K{text}", end="\r" if passing else "\n", file=sys.stderr, flush=True)
    else:
        print(text, file=sys.stderr, flush=True)


def limit(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= int(text) <= MOST_NOTES:
        raise ArgumentTypeError(f"give a whole number from 1 to {MOST_NOTES}")
    return int(text)
