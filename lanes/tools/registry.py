import inspect
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from lanes.agents import Tool
from lanes.formats.brief import BriefError
from lanes.models import Role, Run
from ledger.actors import Refusal


class Offer(NamedTuple):
    tool: Tool
    handler: Callable[..., str]
    is_for: Callable[[Run], bool]
    is_listed: bool


OFFERS: dict[str, Offer] = {}


def in_role(*roles: Role) -> Callable[[Run], bool]:
    return lambda run: run.role in roles


def tool[Handler: Callable[..., str]](
    is_for: Callable[[Run], bool], *, is_listed: bool = True, **parameters: str
) -> Callable[[Handler], Handler]:
    """The function's name and docstring are what the agent sees. It gets the run, then strings."""

    def register(handler: Handler) -> Handler:
        signature = inspect.signature(handler).parameters
        optional = [name for name in parameters if signature[name].default == ""]
        description = " ".join((handler.__doc__ or "").split())
        described = Tool(handler.__name__, description, parameters, optional)
        OFFERS[described.name] = Offer(described, handler, is_for, is_listed)
        return handler

    return register


def tools_for(run: Run) -> list[Tool]:
    return [offer.tool for offer in OFFERS.values() if offer.is_listed and offer.is_for(run)]


def answer(run: Run, request: object) -> dict[str, object]:
    try:
        return {"ok": True, "text": call(run, request)}
    except (Refusal, BriefError) as refusal:
        return {"ok": False, "text": str(refusal)}


def call(run: Run, request: object) -> str:
    match request:
        case {"tool": str(name), "arguments": dict(arguments)}:
            offer = OFFERS.get(name)
        case _:
            raise Refusal("A call needs a tool's name and its arguments.")
    if offer is None or not offer.is_for(run):
        names = ", ".join(tool.name for tool in tools_for(run))
        raise Refusal(f"This run has no tool {name[:50]}. It has: {names}.")
    if run.ended_at:
        raise Refusal("This run has ended.")
    return offer.handler(run, **checked(offer.tool, arguments))


def checked(tool: Tool, arguments: Mapping[str, object]) -> dict[str, str]:
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    needed: Collection[str] = [name for name in tool.parameters if name not in tool.optional]
    if texts.keys() != arguments.keys() or not texts.keys() <= tool.parameters.keys():
        raise Refusal(f"{tool.name} takes only these, as text: {', '.join(tool.parameters)}.")
    if missing := [name for name in needed if not texts.get(name, "").strip()]:
        raise Refusal(f"{tool.name} needs {', '.join(missing)}.")
    # JSON can carry half of a surrogate pair, which the database will not take.
    return {name: text.encode(errors="replace").decode() for name, text in texts.items()}
