import json
import os
import re
import shutil
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path

from lanes.audit.checks import run_checks
from lanes.audit.job import DEFAULT_TIME_LIMIT, Checker
from lanes.audit.standalone import as_json, subject_in
from lanes.audit.standard import Standard
from lanes.audit.subject import Subject
from lanes.audit.terminal import Printer, encodable, inert
from lanes.audit.verdict import EXIT_CODES, Check, worst
from lanes.formats.brief import Brief, BriefError, parse_brief
from lanes.formats.report import MAX_REPORT_BYTES, parse_report
from lanes.formats.touch import Touch
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.home import Home
from lanes.workspace.policy import why_no_sandbox
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository

# Each may be given several times.
LISTS = {
    "--gate": ("NAME=CMD", "a further command that must exit 0, such as lint='ruff check'"),
    "--test-path": ("PATTERN", "which files are tests; default: the usual names"),
    "--forbid": ("PATTERN", "a path that may not change"),
    "--acknowledge": (
        "TEST",
        "the id of a test, or name of a gate, that already fails on the base",
    ),
    "--copy": ("FILE", "an ignored file to copy into each checkout, such as .env"),
    "--env": ("NAME=VALUE", "a variable for the commands; may use {port} and {slot}"),
    "--allow": ("PATH", "a folder or socket that the commands may write to"),
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = (
        "A brief or report named - is read from standard input. "
        "Exit codes: 0 passed, 1 failed, 2 usage error, 3 unknown, 4 flagged."
    )
    add("--repo", type=Path, default=Path(), help="default: the current folder")
    add("--base", required=True, metavar="REF", help="the target branch")
    add("--head", required=True, metavar="REF", help="the work to audit")
    add("--brief", type=brief_in, metavar="FILE", help="its TOUCH and RAILS are enforced")
    add("--report", type=text_in, metavar="FILE", help="its claims are checked")
    add("--test", metavar="CMD", default="", help="may use {junit}; default: detected")
    add("--setup", metavar="CMD", help="default: detected, unless --test is given")
    for option, (value, text) in LISTS.items():
        kind = pair if "=" in value else pattern if value == "PATTERN" else str
        add(option, action="append", default=[], type=kind, metavar=value, help=text)
    add(
        "--time-limit",
        type=seconds,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help="for each run; default: %(default)s",
    )
    add("--fresh", action="store_true", help="reuse no earlier result")
    add("--allow-no-sandbox", action="store_true", help="run even where there is no sandbox")
    add("--verbose", action="store_true", help="show every row's evidence and command")
    add("--json", action="store_true")


def run(arguments: Namespace) -> int:
    gates = dict(arguments.gate)
    if len(gates) < len(arguments.gate) or not all(map(str.strip, gates.values())):
        raise WorkspaceError("Each --gate needs a name of its own and a command.")
    standard = Standard(
        arguments.test.strip(), arguments.acknowledge, arguments.test_path, gates, arguments.forbid
    )
    checker = Checker(recipe_from(arguments), time_limit=arguments.time_limit)
    with subject_in(
        checker, standard, arguments.base, arguments.head, setup=arguments.setup
    ) as found:
        claims = None if arguments.report is None else parse_report(arguments.report)
        subject = replace(found, brief=arguments.brief, claims=claims, fresh=arguments.fresh)
        if arguments.json:
            checks = list(run_checks(subject))
            print(json.dumps(as_json(subject, checks), indent=2))
        else:
            checks = print_as_they_come(subject, arguments.verbose)
    return EXIT_CODES[worst(check.verdict for check in checks)]


def print_as_they_come(subject: Subject, verbose: bool) -> list[Check]:
    def show(text: str) -> None:
        print(encodable(text, sys.stdout.encoding), flush=True)

    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size((120, 0)).columns
    printer = Printer(subject.checker.store, width, colour, verbose)
    show(inert(f"{subject.commit[:7]} on {subject.target_name}, from {subject.base[:7]}"))
    show(f"\n{printer.heading()}")
    checks = []
    for check in run_checks(subject):
        checks.append(check)
        show(printer.row(check))
    show("\n".join(printer.ending(checks)))
    return checks


def recipe_from(arguments: Namespace) -> Recipe:
    if (reason := why_no_sandbox()) and not arguments.allow_no_sandbox:
        raise WorkspaceError(f"{reason} To run the branch's code anyway, add --allow-no-sandbox.")
    repository = Repository.containing(arguments.repo)
    recipe = Recipe(
        Home.from_environment().create(),
        repository,
        copied=tuple(map(os.path.normpath, arguments.copy)),
        variables=dict(arguments.env),
        allowed=tuple(map(os.path.abspath, arguments.allow)),
        may_run_unsandboxed=arguments.allow_no_sandbox,
    )
    for name in recipe.copied:
        if name.startswith(("/", "../")) or not (repository.path / name).is_file():
            raise WorkspaceError(f"--copy {name}: give a file's path from {repository.path}.")
    for path in recipe.allowed:
        if refusal := recipe.why_not_allow(Path(path)):
            raise WorkspaceError(refusal)
    return recipe


def text_in(path: str) -> str:
    is_piped = path == "-"
    if is_piped and (not sys.stdin or sys.stdin.closed):
        raise ArgumentTypeError("standard input can be read only once. Give a file for this one.")
    name = "standard input" if is_piped else path
    try:
        with TextIOWrapper(sys.stdin.buffer if is_piped else open(path, "rb"), "utf-8-sig") as file:
            text = file.read(MAX_REPORT_BYTES + 1)
    except OSError as error:
        raise ArgumentTypeError(f"cannot read {name}: {error.strerror}") from error
    except UnicodeError as error:
        raise ArgumentTypeError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    if len(text.encode()) > MAX_REPORT_BYTES:
        raise ArgumentTypeError(f"{name} is larger than {MAX_REPORT_BYTES:,} bytes. Shorten it.")
    return text


def brief_in(path: str) -> Brief:
    try:
        brief = parse_brief(text_in(path))
        Touch(brief.touch)
    except BriefError as error:
        raise ArgumentTypeError(inert(str(error))) from error
    return brief


def pattern(text: str) -> str:
    try:
        Touch(text)
    except BriefError as error:
        raise ArgumentTypeError(str(error).replace("TOUCH", "It")) from error
    return text


def pair(text: str) -> tuple[str, str]:
    if found := re.fullmatch(r"\s*(\w[\w .-]*?)\s*=(.*)", text, re.S):
        return found[1], found[2]
    raise ArgumentTypeError(f"{text!r} does not start with a name and =")


def seconds(text: str) -> float:
    if not 0 < float(text) <= 7 * 24 * 3600:
        raise ArgumentTypeError("give a number of seconds above zero, and at most a week")
    return float(text)
