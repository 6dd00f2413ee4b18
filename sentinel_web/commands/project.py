import sys
from argparse import ArgumentParser, Namespace

from lanes.actions.projects import add_project
from lanes.agents import AGENTS
from lanes.detection import detect_project, files_worth_copying
from lanes.models import Project
from ledger.actors import COMMAND_LINE, Refusal
from sentinel_web.commands.options import NO_PROJECT

NAMED_AGENTS = [name for name, agent in AGENTS.items() if not agent.needs_command]


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("list", help="list the projects")
    add = verbs.add_parser("add", help="add a repository; what is left out is detected")
    add.add_argument("path", metavar="PATH")
    add.add_argument("--target", metavar="BRANCH", help="the branch to merge into")
    add.add_argument("--test", metavar="CMD", help="{junit} stands for the results file")
    add.add_argument("--setup", metavar="CMD", help="run in every fresh checkout")
    coder = add.add_mutually_exclusive_group()
    coder.add_argument("--agent", choices=NAMED_AGENTS)
    coder.add_argument("--agent-command", metavar="CMD", help="any command as the coder")
    add.add_argument("--reviewer-command", metavar="CMD", help="any command as the reviewer")
    add.add_argument("--use-api-key", action="store_true", help="bill runs to your API key")


def run(arguments: Namespace) -> int:
    if arguments.verb == "list":
        for project in Project.objects.all():
            print(project.name, project.path, sep="\t")
        if not Project.objects.exists():
            print(NO_PROJECT, file=sys.stderr)
        return 0
    project = add_project(COMMAND_LINE, described_by(arguments))
    print(f"Added {project}, which merges into {project.target_branch}.")
    print(f"  setup: {project.setup_command or 'none'}")
    print(f"  test:  {project.test_command or 'none was detected; set one in Settings'}")
    print(f"  agent: {project.coder_command or project.coder_agent or 'none; set one in Settings'}")
    if offers := files_worth_copying(project.repository):
        print(f"Lanes do not get {', '.join(offers)} unless you add them in Settings.")
    return 0


def described_by(arguments: Namespace) -> Project:
    project = detect_project(arguments.path, arguments.target)
    if arguments.test is not None:
        project.test_command = arguments.test
    if arguments.setup is not None:
        project.setup_command = arguments.setup
    for role, command in (
        ("agent", arguments.agent_command),
        ("reviewer", arguments.reviewer_command),
    ):
        if command is not None and not command.strip():
            raise Refusal(f"--{role}-command is empty.")
    if arguments.agent or arguments.agent_command:
        project.use_for_every_role(arguments.agent or "command")
        project.coder_command = arguments.agent_command or ""
    if arguments.reviewer_command:
        project.reviewer_agent, project.reviewer_command = "command", arguments.reviewer_command
    project.use_api_key = arguments.use_api_key
    return project
