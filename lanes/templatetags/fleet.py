"""What the pages say of money and logins."""

import re
from collections.abc import Sequence

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from lanes.engine.holds import login_holds
from lanes.models import Run
from ledger.formatting import dollars

register = template.Library()
register.simple_tag(login_holds)


@register.filter
def cost(runs: Run | Sequence[Run]) -> str:
    """Empty where there is none."""
    runs = [runs] if isinstance(runs, Run) else runs
    about = "about " if estimated(runs) else ""
    total = sum(run.cost for run in runs)
    return f"{about}{dollars(total)}" if total else ""


@register.filter
def estimated(runs: Sequence[Run]) -> bool:
    return any(run.estimated_dollars for run in runs)


@register.filter
def unmetered(runs: Sequence[Run]) -> bool:
    return any(run.is_unmetered and not run.ended_at for run in runs)


@register.filter
def with_code(text: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
