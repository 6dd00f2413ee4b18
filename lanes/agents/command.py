"""Any command as the agent: the prompt on standard input, the report in $SENTINEL_REPORT."""

import re
from collections.abc import Iterator

from lanes.agents.agent import Agent
from lanes.agents.briefing import Briefing
from lanes.agents.events import MAX_TEXT, Event, Kind
from lanes.agents.launch import Prepared
from lanes.agents.login import PER_TOKEN, Billing, Login, from_environment
from lanes.formats.text import clean_lines
from lanes.workspace.steps import Step

API_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY")
GATEWAYS = ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
PIECE = re.compile(rf"(?s:.{{0,{MAX_TEXT}}})\n|.*\n")


class Command(Agent):
    name = "command"
    label = "Any command"
    needs_command = True
    can_resume = False
    answers_by_file = True

    def login(self, use_api_key: bool) -> Login:
        return keys_as_variables(self.name, use_api_key)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        launch = briefing.launch
        variables = {**briefing.variables, **login.variables}
        step = Step("agent", ["sh", "-c", launch.command], launch.prompt, variables)
        return Prepared([step], briefing.readable())

    def read(self, output: str) -> Iterator[Event]:
        if output:
            lines = clean_lines(output.removesuffix("\n").removesuffix("\r"))
            # Whole lines, in pieces that one event can hold without leaving any out.
            for piece in PIECE.finditer("\n".join([*lines, ""])):
                yield Event(Kind.OUTPUT, piece[0][:-1])


def keys_as_variables(account: str, use_api_key: bool) -> Login:
    """An unknown program can be given a key in no other way."""
    billing = Billing(account, PER_TOKEN if use_api_key else "No login or key is passed")
    return Login(billing, variables=from_environment(*GATEWAYS, *(API_KEYS if use_api_key else ())))
