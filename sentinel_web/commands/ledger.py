import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger import export
from ledger.actors import COMMAND_LINE, Refusal
from ledger.search.form import SearchForm
from ledger.search.highlight import Highlighter
from ledger.search.query import Query, search
from sentinel_web.commands.options import add_project_option, chosen_project, project_in
from sentinel_web.commands.text import TextParser

FILTERS = {
    "ticket": "such as T-42",
    "kind": "such as merge or check",
    "author": "such as person, coder or run-7",
    "since": "the first day, as 2027-01-31 (UTC)",
    "until": "the last day",
    "commit": "at least four characters of its id",
    "path": "a file or a folder",
}


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION", parser_class=TextParser)
    searching = actions.add_parser("search", help="find entries, newest first")
    searching.add_argument("text", nargs="*", metavar="TEXT", help='words, or a "phrase" in quotes')
    searching.add_argument("--limit", type=count, default=50, metavar="N", help="default: 50")
    searching.set_defaults(action=print_matches)
    exporting = actions.add_parser("export", help="print the logbook, oldest first")
    exporting.set_defaults(action=print_logbook, text=())
    for reading in (searching, exporting):
        reading.add_argument("--json", action="store_true")
        add_project_option(reading)
        reading.add_argument("--all", action="store_true", help="every project")
        for name, explanation in FILTERS.items():
            reading.add_argument(f"--{name}", help=explanation)
    verifying = actions.add_parser("verify", help="exit 1 if an entry was changed or lost")
    add_project_option(verifying)
    verifying.set_defaults(action=print_verification)
    importing = actions.add_parser("import-rules", help="propose rules from CLAUDE.md or AGENTS.md")
    importing.add_argument("file", nargs="?", type=Path, help="default: those on the target branch")
    add_project_option(importing)
    importing.set_defaults(action=import_rules)


def count(text: str) -> int:
    return range(1, 10**9).index(int(text)) + 1


def run(arguments: Namespace) -> int:
    return int(arguments.action(arguments) or 0)


def query_in(arguments: Namespace) -> Query:
    form = SearchForm(vars(arguments) | {"q": " ".join(arguments.text)})
    if not form.is_valid():
        raise Refusal(form.problem)
    project = None if arguments.all else project_in(arguments)
    return form.query(project.pk if project else None)


def print_matches(arguments: Namespace) -> None:
    query = query_in(arguments)
    found = search(query, arguments.limit + 1)
    hits, highlighter = found[: arguments.limit], Highlighter(query.terms)
    if arguments.json:
        sys.stdout.writelines(export.as_json(hits))
    for entry in [] if arguments.json else hits:
        line = f"#{entry.pk}  {entry.at:%Y-%m-%d %H:%M}  {entry.kind}  {entry.summary}"
        print(export.printable(f"{line}\n    {highlighter.excerpt(entry)}".rstrip()))
    if len(found) > len(hits):
        print(f"These are the newest {len(hits)}. Raise --limit for more.", file=sys.stderr)
    elif not hits and not arguments.json:
        print("No entry matches.", file=sys.stderr)


def print_logbook(arguments: Namespace) -> None:
    write = export.as_json if arguments.json else export.logbook
    sys.stdout.writelines(write(export.oldest_first(query_in(arguments))))


def print_verification(arguments: Namespace) -> int:
    """There is one chain for all projects, so all of it is read whichever is named."""
    from ledger.verify import verify

    result = verify()
    print(result.summary, *result.warnings, sep="\n")
    return 1 if result.problem else 0


def import_rules(arguments: Namespace) -> None:
    from ledger.instructions import MAX_BYTES, files_in_project, import_files

    project = chosen_project(arguments)
    try:
        if arguments.file:
            with arguments.file.open("rb") as file:
                files = {arguments.file.name: file.read(MAX_BYTES + 1)}
        else:
            files = files_in_project(project.pk)
    except OSError as error:
        raise Refusal(f"Cannot read {arguments.file}: {error.strerror}.") from error
    result = import_files(COMMAND_LINE, project.pk, files)
    for rule in result.new:
        print(export.printable(f"{rule}  {rule.title}"))
    print(result.summary)
