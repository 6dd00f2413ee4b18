from argparse import ArgumentParser, Namespace

from lanes.audit.terminal import inert
from lanes.forge.importing import import_issues
from ledger.actors import COMMAND_LINE
from sentinel_web.commands.options import add_project_option, chosen_project


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    importing = verbs.add_parser("import", help="draft a ticket for each issue, and list them")
    importing.add_argument("issues", nargs="*", metavar="ISSUE", help="a number or an address")
    importing.add_argument("--label", default="", help="every open issue that has this label")
    add_project_option(importing)


def run(arguments: Namespace) -> int:
    project, typed = chosen_project(arguments), " ".join(arguments.issues)
    for number, ticket, is_new in import_issues(COMMAND_LINE, project, typed, arguments.label):
        print(inert(f"{ticket} #{number} {ticket.title}{'' if is_new else ' (imported before)'}"))
    return 0
