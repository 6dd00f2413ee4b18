"""Gemini CLI, over ACP."""

import json

from lanes.agents.acp import CREDENTIALS, Acp
from lanes.agents.briefing import SERVER, Briefing
from lanes.agents.executables import resolve_command
from lanes.agents.launch import Prepared
from lanes.agents.login import (
    ALLOW_KEY,
    Billing,
    Login,
    by_key,
    from_environment,
    has_expired,
    own_folder,
    saved,
)

TOKEN_FILE = ".gemini/oauth_creds.json"
PASSED_ON = ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT")
# Unless it has to ask, the guard never sees a call. This outranks the repository's settings.
POLICY = """
[[rule]]
toolName = ["run_shell_command", "write_file", "replace"]
decision = "ask_user"
priority = 999
"""
SIGN_IN = f"signed in. Run `gemini` and sign in, or {ALLOW_KEY}."
EXPIRED = "Your Gemini login has expired. Send a message in `gemini` to renew it."


class Gemini(Acp):
    name = program = "gemini"
    label = "Gemini CLI"
    package = "@google/gemini-cli"
    needs_command = False
    history = ".gemini/tmp/*/chats/**/*.jsonl"
    models = {"strongest": "pro", "strong": "pro", "mid": "flash"}

    def login(self, use_api_key: bool) -> Login:
        variables = from_environment(*PASSED_ON)
        if use_api_key:
            key = from_environment("GEMINI_API_KEY").get("GEMINI_API_KEY", "")
            request = json.dumps({"methodId": "gemini-api-key", "_meta": {"api-key": key}})
            billing = by_key(self.name, key, "GEMINI_API_KEY")
            return Login(billing, files={CREDENTIALS: request}, variables=variables)
        stored = saved(own_folder("GEMINI_CLI_HOME", "") / TOKEN_FILE)
        token = {name: stored.get(name) for name in ("access_token", "token_type", "expiry_date")}
        expired = has_expired(token["expiry_date"], unit=0.001)
        billing = Billing("gemini:subscription", "Your Google account", EXPIRED if expired else "")
        billing = billing if token["access_token"] else billing.lacking(self.label, SIGN_IN)
        return Login(billing, files={TOKEN_FILE: json.dumps(token)}, variables=variables)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        launch = briefing.launch
        method = "gemini-api-key" if launch.use_api_key else "oauth-personal"
        settings = {
            "security": {"auth": {"selectedType": method}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        policy = briefing.add("gemini-policy.toml", POLICY)
        argv = [*resolve_command(self.program), "--acp", "--approval-mode=default"]
        argv += [f"--admin-policy={policy}"]
        argv += [f"--allowed-mcp-server-names={name}" for name in briefing.mcp_servers or [SERVER]]
        argv += [f"--model={launch.model}"] if launch.model else []
        variables = {"GEMINI_CLI_HOME": str(launch.state), "GEMINI_CLI_NO_RELAUNCH": "true"}
        # Without trust there are no MCP servers. With it, the repository's own hooks run, and they
        # can rewrite the model's answer.
        variables["GEMINI_CLI_TRUST_WORKSPACE"] = "false" if launch.guard.read_only else "true"
        files = {".gemini/settings.json": json.dumps(settings)}
        return self.drive(briefing, login, argv, variables | {"NO_BROWSER": "true"}, files)
