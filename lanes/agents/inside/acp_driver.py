"""Speaks the Agent Client Protocol to an agent for one run, and prints what happens."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from lanes.agents.events import Event, Kind, Span, TroubleKind, Usage, failure
from lanes.agents.inside import ACP_FILE
from lanes.agents.inside.acp_updates import Printer, command_of, paths_of
from lanes.agents.inside.guard import Checks
from lanes.agents.inside.run import Run
from lanes.agents.login import saved
from lanes.agents.quota import explained

LONGEST_LINE = 1 << 28
MAX_FOLLOW_UPS = 20
EXIT_SECONDS = 5
LAST_WORDS_BYTES = 2000
GO_ON = "Carry on. If you had finished, give your final message again in full."


class NoSession(Exception):
    pass


class Driver:
    def __init__(self, briefing: str, diary: IO[bytes]) -> None:
        self.diary = diary
        self.order = json.loads(Path(briefing, ACP_FILE).read_bytes())
        self.checks = Checks(Run(briefing))
        self.printer = Printer(is_metered=self.order["is_metered"])
        self.session = ""
        # The protocol has no place for a refusal's reason, so these go in the next prompt.
        self.untold: list[str] = []
        self.used = Usage(Span.RUN, 0, 0)

    async def drive(self, channel: socket.socket, prompt: str) -> bool:
        reader, writer = await asyncio.open_connection(sock=channel, limit=LONGEST_LINE)
        self.connection = Connection(self.handle, writer, reader)
        try:
            await self.open_session()
            trouble = await self.converse(prompt)
        except NoSession as error:
            trouble = failure(TroubleKind.NO_SESSION, f"Cannot resume the conversation: {error}")
        except RequestError as error:
            trouble = explained(f"{error} {json.dumps(error.data) if error.data else ''}".strip())
        except ConnectionError:
            problem = f"The agent ended without an answer.\n{self.last_words()}"
            self.printer.print(failure(TroubleKind.ERROR, problem.strip()))
            return False
        self.printer.print(*([trouble] if trouble else []))
        self.printer.print(Event(Kind.RESULT, self.printer.answer, failed=bool(trouble)))
        return not trouble

    def last_words(self) -> str:
        self.diary.seek(max(self.diary.seek(0, os.SEEK_END) - LAST_WORDS_BYTES, 0))
        return self.diary.read().decode(errors="replace")

    async def open_session(self) -> None:
        ask, session = self.connection.send_request, self.order["session"]
        hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}}
        able = (await ask("initialize", hello)).get("agentCapabilities", {})
        if credentials := saved(Path(self.order["credentials"])):
            await ask("authenticate", credentials)
        transports = {"stdio": True, **able.get("mcpCapabilities", {})}
        servers = [s for s in self.order["servers"] if transports.get(s.get("type", "stdio"))]
        place = {"cwd": os.getcwd(), "mcpServers": servers}
        if not session:
            opened = await ask("session/new", place)
        elif not able.get("loadSession"):
            raise NoSession("this agent keeps none.")
        else:
            try:
                opened = await ask("session/load", place | {"sessionId": session}) or {}
            except RequestError as error:
                if error.code == RequestError.auth_required().code:
                    raise
                raise NoSession(error) from error
        self.session = session or opened["sessionId"]
        self.printer.print(Event(Kind.SESSION, self.session, await self.choose_model(opened)))

    async def choose_model(self, opened: dict[str, Any]) -> str:
        ask, wanted = self.connection.send_request, self.order["model"]
        options = [o for o in opened.get("configOptions") or () if o.get("category") == "model"]
        listed = (opened.get("models") or {}).get("currentModelId", "")
        current = options[0]["currentValue"] if options else listed
        if wanted and wanted != current and options:
            choice = {"configId": options[0]["id"], "value": wanted}
            await ask("session/set_config_option", {"sessionId": self.session, **choice})
        elif wanted and wanted != current:
            await ask("session/set_model", {"sessionId": self.session, "modelId": wanted})
        return str(wanted or current)

    async def converse(self, prompt: str) -> Event | None:
        if self.order["instructions"] and not self.order["session"]:
            prompt = f"{self.order['instructions']}\n\n{prompt}"
        for _ in range(MAX_FOLLOW_UPS):
            message = {"sessionId": self.session, "prompt": [{"type": "text", "text": prompt}]}
            reply = await self.connection.send_request("session/prompt", message)
            self.count(reply)
            if (reason := reply["stopReason"]) != "end_turn":
                kind = TroubleKind.CAP if reason.startswith("max_") else TroubleKind.ERROR
                return failure(kind, f"The agent stopped early: {reason}.")
            if self.untold:
                prompt, self.untold = "\n\n".join([*dict.fromkeys(self.untold), GO_ON]), []
            elif prompt := self.checks.before_stop():
                self.printer.print(Event(Kind.NOTICE, prompt))
            else:
                return None
        return failure(TroubleKind.CAP, f"The agent was corrected {MAX_FOLLOW_UPS} times.")

    def count(self, reply: dict[str, Any]) -> None:
        self.printer.print(Event(Kind.USAGE, usage=Usage(Span.REPLY)))
        match reply:
            case {"usage": {"inputTokens": taken, "outputTokens": given}} | {
                "_meta": {"quota": {"token_count": {"input_tokens": taken, "output_tokens": given}}}
            }:
                _, earlier_taken, earlier_given, *_ = self.used
                self.used = Usage(Span.RUN, earlier_taken + taken, earlier_given + given)
                self.printer.print(Event(Kind.USAGE, usage=self.used))

    async def handle(self, method: str, given: Any, is_notification: bool) -> Any:
        if method == "session/request_permission":
            return self.permit(self.printer.merged(given["toolCall"]), given["options"])
        if not is_notification:
            raise RequestError.method_not_found(method)
        # Until the session is open, updates only replay its history.
        if method == "session/update" and self.session:
            self.printer.follow(update := given["update"])
            if update.get("status") == "completed" and "toolCallId" in update:
                self.tell(self.checks.after_write(paths_of(self.printer.merged(update))))
        return None

    def permit(self, call: dict[str, Any], options: list[dict[str, str]]) -> dict[str, Any]:
        refusal = self.checks.before_command(command_of(call), os.getcwd())
        refusal = refusal or self.checks.before_write(paths_of(call))
        self.printer.announce(call)
        self.tell(refusal)
        # "Always" would keep the next call from being checked.
        wanted = "reject_once" if refusal else "allow_once"
        for option in options:
            if option["kind"] == wanted:
                return {"outcome": {"outcome": "selected", "optionId": option["optionId"]}}
        return {"outcome": {"outcome": "cancelled"}}

    def tell(self, text: str) -> None:
        if text:
            self.untold.append(text)
            self.printer.print(Event(Kind.NOTICE, text))


def main() -> None:
    prompt = sys.stdin.buffer.read().decode()
    # A socket, for the keeper's reason: the agent's commands could open a pipe through /proc.
    ours, theirs = socket.socketpair()
    # Standard error is a debugging log, which matters only if the agent dies.
    with tempfile.TemporaryFile() as diary:
        driver, end = Driver(sys.argv[1], diary), theirs.fileno()
        with theirs:
            agent = subprocess.Popen(driver.order["argv"], stdin=end, stdout=end, stderr=diary)
        succeeded = asyncio.run(driver.drive(ours, prompt))
    agent.terminate()
    try:
        agent.wait(EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        agent.kill()
    sys.exit(0 if succeeded else 1)
