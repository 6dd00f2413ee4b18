from django import template

from lanes.workers.config import is_configured
from lanes.workers.placement import the_pool
from lanes.workspace.errors import WorkspaceError

register = template.Library()


@register.simple_tag
def why_checks_wait() -> str:
    """From the last roll call, so that no page waits for a broker that is down."""
    if not is_configured():
        return ""
    try:
        pool = the_pool()
    except WorkspaceError as error:
        return str(error)
    if pool.last_roster.workers or not pool.waiting:
        return ""
    return pool.last_roster.trouble or "No worker is running."
