"""The user's Codex login and model provider."""

import base64
import json
import os
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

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

KEPT_SETTINGS = """
    model model_reasoning_effort model_reasoning_summary model_verbosity model_context_window
    model_provider openai_base_url chatgpt_base_url
"""
KEPT_OF_PROVIDER = """
    name base_url wire_api query_params request_max_retries stream_max_retries
    stream_idle_timeout_ms requires_openai_auth
"""
SIGNED_OUT = (
    "Codex has no ChatGPT login in its auth.json. Run `codex login`, with "
    f'cli_auth_credentials_store = "file" in its config.toml, or {ALLOW_KEY}.'
)
EXPIRED = "Your Codex login has expired. Send a message in `codex` to renew it."


def folder() -> Path:
    return own_folder("CODEX_HOME", ".codex")


def user_settings() -> dict[str, Any]:
    path = folder() / "config.toml"
    return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}


def provider_in(settings: dict[str, Any]) -> dict[str, Any]:
    return dict(settings.get("model_providers", {}).get(settings.get("model_provider"), {}))


def needs_key(provider: dict[str, Any]) -> bool:
    return bool(provider.keys() & {"env_key", "experimental_bearer_token"})


def model_settings(use_api_key: bool) -> dict[str, Any]:
    users = user_settings()
    settings = {name: users[name] for name in KEPT_SETTINGS.split() if name in users}
    if provider := provider_in(users):
        kept = {name: provider[name] for name in KEPT_OF_PROVIDER.split() if name in provider}
        # This makes Codex take the key from auth.json, where a variable would be seen.
        kept |= {"requires_openai_auth": True} if needs_key(provider) else {}
        if use_api_key and "http_headers" in provider:
            kept["http_headers"] = provider["http_headers"]
        settings["model_providers"] = {users["model_provider"]: kept}
    elif url := os.environ.get("OPENAI_BASE_URL"):
        settings.setdefault("openai_base_url", url)
    return settings


def login(use_api_key: bool) -> Login:
    try:
        provider = provider_in(user_settings())
    except (OSError, ValueError) as error:
        return Login(Billing("codex", "Codex", f"Mend {folder() / 'config.toml'}: {error}"))
    if needs_key(provider) and not use_api_key:
        problem = f"Your Codex provider takes an API key. To use it, {ALLOW_KEY}."
        return Login(Billing("codex:key", "Your Codex provider", problem))
    if provider and not needs_key(provider) and not provider.get("requires_openai_auth"):
        return Login(Billing("codex:provider", "Your Codex provider, with no key"))
    return with_key(provider) if use_api_key else with_subscription()


def with_key(provider: dict[str, Any]) -> Login:
    variable = provider.get("env_key", "OPENAI_API_KEY")
    key = provider.get("experimental_bearer_token") or from_environment(variable).get(variable)
    if not key and not needs_key(provider):
        key = os.environ.get("CODEX_API_KEY") or saved(folder() / "auth.json").get(variable)
    auth = {"auth_mode": "apikey", "OPENAI_API_KEY": key}
    return Login(by_key("codex", key or "", variable), files={"auth.json": json.dumps(auth)})


def with_subscription() -> Login:
    stored = saved(folder() / "auth.json", "tokens")
    tokens = {name: stored.get(name) for name in ("id_token", "access_token", "account_id")}
    token = tokens["access_token"]
    problem = SIGNED_OUT if not token else EXPIRED if has_expired(expiry(token)) else ""
    # In this mode Codex leaves renewing the token to whoever gave it.
    auth = {"auth_mode": "chatgptAuthTokens", "tokens": tokens | {"refresh_token": ""}}
    auth["last_refresh"] = datetime.now(UTC).isoformat()
    billing = Billing("codex:subscription", "Your ChatGPT subscription", problem)
    return Login(billing, files={"auth.json": json.dumps(auth)})


def expiry(token: str) -> object:
    try:
        return saved(base64.urlsafe_b64decode(token.split(".")[1] + "==")).get("exp")
    except ValueError, IndexError:
        return None
