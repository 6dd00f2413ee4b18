"""Any agent that speaks the Agent Client Protocol on its standard input and output."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lanes.agents.agent import Agent
from lanes.agents.briefing import Briefing
from lanes.agents.command import keys_as_variables
from lanes.agents.events import Event, Kind, Span, Trouble, TroubleKind, Usage
from lanes.agents.inside import ACP_FILE
from lanes.agents.launch import Prepared
from lanes.agents.login import Login

# A login file of this name is sent as the protocol's `authenticate` request.
CREDENTIALS = "authenticate.json"


class Acp(Agent):
    name = "acp"
    label = "Any ACP agent"
    needs_command = True

    def login(self, use_api_key: bool) -> Login:
        return keys_as_variables(self.name, use_api_key)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        return self.drive(briefing, login, ["sh", "-c", briefing.launch.command], {}, {})

    def drive(
        self,
        briefing: Briefing,
        login: Login,
        argv: Sequence[str],
        variables: Mapping[str, str],
        files: Mapping[str, str],
    ) -> Prepared:
        launch = briefing.launch
        order = {
            "argv": argv,
            "session": launch.session,
            "model": launch.model,
            "instructions": launch.instructions,
            "is_metered": bool(self.history),
            "credentials": str(launch.state / CREDENTIALS),
            "servers": [mcp_server(*named) for named in briefing.mcp_servers.items()],
        }
        briefing.add_json(ACP_FILE, order)
        driver = briefing.program("acp_driver", libraries=True)
        programs = self.installation() if self.program else []
        return briefing.keep(driver, login, variables, files, programs, self.history)

    def read_record(self, record: dict[str, Any]) -> Iterator[Event]:
        """The driver prints events as they are."""
        if usage := record.get("usage"):
            record["usage"] = Usage(Span(usage[0]), *usage[1:])
        if trouble := record.get("trouble"):
            record["trouble"] = Trouble(**trouble | {"kind": TroubleKind(trouble["kind"])})
        yield Event(Kind(record.pop("kind")), **record)


def mcp_server(name: str, server: Mapping[str, Any]) -> dict[str, Any]:
    def pairs(key: str) -> list[dict[str, str]]:
        return [{"name": name, "value": value} for name, value in server.get(key, {}).items()]

    if "url" in server:
        transport = server.get("type", "http")
        return {"type": transport, "name": name, "url": server["url"], "headers": pairs("headers")}
    arguments = server.get("args", [])
    return {"name": name, "command": server["command"], "args": arguments, "env": pairs("env")}
