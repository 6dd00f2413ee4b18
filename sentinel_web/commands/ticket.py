import sys
import time
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from django.db import transaction

from lanes.audit.terminal import inert
from lanes.models import Ending, State, Ticket
from ledger.actors import COMMAND_LINE, Refusal
from sentinel_web.commands.audit import brief_in, text_in
from sentinel_web.commands.options import add_project_option, chosen_project

EXIT_CODES: dict[str, int] = {
    Ending.COMPLETE: 0,
    Ending.BLOCKED: 10,
    Ending.NEEDS_DECISION: 11,
    Ending.CAP_REACHED: 12,
    Ending.STALLED: 13,
    Ending.OUT_OF_QUOTA: 14,
    Ending.CRASHED: 15,
    Ending.STOPPED: 16,
    Ending.SETUP_FAILED: 17,
    Ending.INTERNAL_ERROR: 18,
}
TIMED_OUT = 124
MOVING = (State.QUEUED, State.WORKING, State.AUDITING, State.REVIEWING)


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    adding = verbs.add_parser("add", help="add a ticket from a brief, and print its id")
    adding.add_argument("brief", type=brief_in, metavar="FILE")
    adding.add_argument("--start", action="store_true", help="queue it at once")
    way = adding.add_mutually_exclusive_group()
    way.add_argument("--paired", action="store_true", help="a plan first, then reviewed segments")
    way.add_argument("--explore", action="store_true", help="it makes notes, and no diff")
    way.add_argument("--branch", metavar="REF", help="take work made elsewhere to the gate")
    adding.add_argument("--priority", type=int, choices=range(-99, 100), default=0, metavar="N")
    adding.add_argument("--report", type=text_in, metavar="FILE", help="that work's report")
    for verb in ("start", "stop"):
        verbs.add_parser(verb, help=f"{verb} a ticket").add_argument("ticket", metavar="ID")
    codes = ", ".join(f"{code} {ending.replace('_', ' ')}" for ending, code in EXIT_CODES.items())
    waiting = verbs.add_parser("wait", help="wait until it rests", epilog=f"Exit codes: {codes}.")
    waiting.add_argument("ticket", metavar="ID")
    waiting.add_argument("--timeout", type=float, metavar="SECONDS", help=f"then exit {TIMED_OUT}")
    for verb_parser in verbs.choices.values():
        add_project_option(verb_parser)


def run(arguments: Namespace) -> int:
    if arguments.verb == "add":
        print(add(arguments))
        return 0
    ticket = Ticket.named(arguments.ticket)
    if arguments.verb == "wait":
        return wait(ticket, arguments.timeout)
    from lanes.actions.steering import stop_ticket
    from lanes.actions.tickets import start_ticket

    (start_ticket if arguments.verb == "start" else stop_ticket)(COMMAND_LINE, ticket)
    return 0


def add(arguments: Namespace) -> Ticket:
    from lanes.actions.tickets import add_ticket, start_ticket, take_branch

    ticket = Ticket(project=chosen_project(arguments), **asdict(arguments.brief))
    if arguments.branch:
        return take_branch(COMMAND_LINE, ticket, arguments.branch, arguments.report)
    if arguments.report is not None:
        raise Refusal("--report describes work made elsewhere, so it needs --branch.")
    ticket.priority = arguments.priority
    ticket.process = Ticket.Process.PAIRED if arguments.paired else ""
    ticket.kind = Ticket.Kind.EXPLORATION if arguments.explore else Ticket.Kind.CHANGE
    with transaction.atomic():
        add_ticket(COMMAND_LINE, ticket)
        if arguments.start:
            start_ticket(COMMAND_LINE, ticket)
    return ticket


def wait(ticket: Ticket, timeout: float | None) -> int:
    if ticket.state == State.DRAFT:
        raise Refusal(f"{ticket} is a draft. Start it with `sentinel ticket start {ticket}`.")
    started = time.monotonic()
    while ticket.state in MOVING:
        if timeout is not None and time.monotonic() - started >= timeout:
            print(f"{ticket} is still {ticket.standing.lower()}.", file=sys.stderr)
            return TIMED_OUT
        time.sleep(0.05)
        ticket.refresh_from_db()
    ending = ending_of(ticket)
    verdict = f", audit {ticket.audit.verdict}" if ticket.audit and ticket.audit.verdict else ""
    print(f"{ticket} {ending.label.lower()} ({ticket.get_state_display().lower()}{verdict})")
    for line in ticket.remark.splitlines():
        print(inert(line))
    return EXIT_CODES[ending]


def ending_of(ticket: Ticket) -> Ending:
    if ticket.ending in EXIT_CODES:
        return Ending(ticket.ending)
    if ticket.state == State.HALTED:
        return Ending.CAP_REACHED if ticket.ending else Ending.NEEDS_DECISION
    return Ending.STOPPED if ticket.state in (State.REJECTED, State.DRAFT) else Ending.COMPLETE
