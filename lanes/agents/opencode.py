"""OpenCode, over ACP."""

import json
import secrets
from dataclasses import replace
from typing import Any

from lanes.agents.acp import Acp
from lanes.agents.briefing import Briefing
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
from lanes.workspace.interception import can_intercept

AUTH_FILE, SETTINGS_FILE = "opencode/auth.json", "opencode/opencode.json"
KEYS = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "google": "GEMINI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
}
# Each provider's variable, and what OpenCode expects after the address in it.
GATEWAYS = {"anthropic": ("ANTHROPIC_BASE_URL", "/v1"), "openai": ("OPENAI_BASE_URL", "")}
SETTINGS = {
    # Unless it has to ask, the guard never sees a call.
    "permission": {"edit": "ask", "bash": "ask", "external_directory": "allow"},
    "experimental": {"continue_loop_on_deny": True},
    "autoupdate": False,
    "share": "disabled",
    "snapshot": False,
}
# It loads settings and tools from these, where the lane's setup could have left its own.
FOLDERS = ("OPENCODE_TEST_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
SIGNED_OUT = f"OpenCode has no current login. Run `opencode auth login`, or {ALLOW_KEY}."


class OpenCode(Acp):
    name = program = "opencode"
    label = "OpenCode"
    package = "opencode-ai"
    needs_command = False
    history = "opencode/opencode*.db"

    def login(self, use_api_key: bool) -> Login:
        stored = saved(own_folder("XDG_DATA_HOME", ".local/share") / AUTH_FILE)
        stored = {name: entry for name, entry in stored.items() if isinstance(entry, dict)}
        users = saved(own_folder("XDG_CONFIG_HOME", ".config") / SETTINGS_FILE)
        # A provider's settings can hold its key.
        kept = ("model", "provider") if use_api_key else ("model",)
        settings: dict[str, Any] = {"provider": gateways()}
        settings |= {name: users[name] for name in kept if name in users}
        if use_api_key:
            auth = keys(stored)
            billing = by_key(self.name, "set" if auth or "provider" in users else "", "an API key")
        else:
            auth = access_tokens(stored)
            problem = "" if auth else SIGNED_OUT
            billing = Billing("opencode:subscription", "Your subscription in OpenCode", problem)
        # Otherwise OpenCode picks a hosted model of its own, which the user never chose.
        chosen = [users["model"].partition("/")[0]] if "model" in users else []
        settings["enabled_providers"] = sorted({*auth, *users.get("provider", ()), *chosen})
        files = {AUTH_FILE: json.dumps(auth), SETTINGS_FILE: json.dumps(settings)}
        return Login(billing, files=files, lasting=not use_api_key)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        state, only_reads = briefing.launch.state, briefing.launch.guard.read_only
        variables = {
            "XDG_DATA_HOME": str(state),
            "OPENCODE_CONFIG": str(state / SETTINGS_FILE),
            "OPENCODE_CONFIG_CONTENT": json.dumps(SETTINGS),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            # It listens on loopback, where any other lane could give it orders.
            "OPENCODE_SERVER_PASSWORD": secrets.token_hex(16),
        }
        variables |= {name: str(state / name.lower()) for name in FOLDERS if only_reads}
        program = self.executable()
        prepared = self.drive(briefing, login, [str(program), "acp", "--pure"], variables, {})
        # Its own commands are told the password.
        return replace(prepared, private_server=program) if can_intercept() else prepared


def gateways() -> dict[str, Any]:
    return {
        provider: {"options": {"baseURL": url.rstrip("/") + suffix}}
        for provider, (variable, suffix) in GATEWAYS.items()
        for url in from_environment(variable).values()
    }


def keys(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: entry for name, entry in stored.items() if entry.get("type") == "api"} | {
        provider: {"type": "api", "key": key}
        for provider, variable in KEYS.items()
        for key in from_environment(variable).values()
    }


def access_tokens(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        provider: entry | {"refresh": ""}
        for provider, entry in stored.items()
        if entry.get("type") == "oauth" and not has_expired(entry.get("expires"), unit=0.001)
    }
