"""Recognising a quota stop, and when it ends, in an agent's own words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from lanes.agents.events import Event, Trouble, TroubleKind, failure

# Anchored at the start of a line, where a test's name, an assertion or a commit subject is not.
_STOP = re.compile(
    r"""(?:[^\w\s+#>"'`-]{1,3}\s*|\[[\w :.-]{1,30}\]\s*)?
    (?:(?:api\ |fatal\ )?error\b\W{0,3}|429\b\W{0,3}|sorry,\ )*
    (?:you(?:['’]ve|\ have)?\ (?:hit|reached|exceeded|exhausted)\ (?:your|the)\ [\w\ -]{0,30}
        (?:limit|quota|capacity)\b
      | (?:claude\ (?:ai\ )?|api\ |\d+-hour\ |daily\ |weekly\ |monthly\ |session\ )?
        (?:(?:usage|rate)[\ -]limit|(?<=[ryn]\ )limit|quota)
        \ (?:has\ been\ |was\ )?(?:reached|exceeded|exhausted|hit)
        (?=\s*$|\s*[^\w\s]|\ for\ )
      | rate[\ -]limited(?=\s*$|[.,:;])
      | (?:your\ )?credit\ balance\ is\ too\ low
      | exceeded\ retry\ limit,\ last\ status:\ 429
      | too\ many\ requests(?=\s*$|[.,:;])
      | (?:litellm|openai|anthropic)\.RateLimitError\b
      | \{.*"(?:rate_limit_error|insufficient_quota|usage_limit_reached|RESOURCE_EXHAUSTED)"
    )""",
    re.I | re.X,
)
_TEST_OUTPUT = re.compile(
    r"\b\d+ (?:passed|failed|passing|failing)\b|^Ran \d+ tests?|^(?:OK|PASS|FAIL|FAILED|ok)\b"
    r"|\.\.\. (?:ok|FAIL|ERROR)$|\(\d+(?:\.\d+)? ?ms\)$|^[✓✔√]"
)
_EPOCH = re.compile(r"\|(\d{10})\b")
_DELAY = re.compile(
    r"(?:again|retry|resets?) (?:in|after):? ((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)", re.I
)
_CLOCK = re.compile(
    r"(?:again|resets?)(?: at| on)? (?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?(?P<hour>\d\d?)(?=:| ?[ap]m)(?::(?P<minute>\d\d))?"
    r" ?(?P<half>[ap]m)?(?: \((?P<zone>[\w/+-]+)\))?",
    re.I,
)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
# A log may be read late, as after a restart, and that must not put the reset off by a day.
_JUST_PASSED = timedelta(hours=2)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def quota_stop(last_lines: Sequence[str]) -> Trouble | None:
    for at in reversed(range(len(last_lines))):
        if _TEST_OUTPUT.search(last_lines[at]):
            return None
        if _STOP.match(last_lines[at]):
            text = " ".join(last_lines[at:])
            return Trouble(TroubleKind.QUOTA, text, reset_time(text))
    return None


def explained(error: str) -> Event:
    """For text that is known to be the CLI's own error, where a looser match is safe."""
    if re.search(r"(usage|rate)[ _-]limit|quota|\b429\b|credit|exhausted", error, re.I):
        return failure(TroubleKind.QUOTA, error, reset_time(error))
    if re.search(r"\b401\b|unauthori[sz]ed|authenticat|(sign|log) ?in again|api.key", error, re.I):
        return failure(TroubleKind.LOGIN, error)
    return failure(TroubleKind.ERROR, error)


def reset_time(text: str, now: datetime | None = None) -> float | None:
    now = now or datetime.now()
    if epoch := _EPOCH.search(text):
        return float(epoch[1])
    with suppress(ValueError, KeyError, OSError):
        if delay := _DELAY.search(text):
            parts = re.findall(r"([\d.]+) ?(ms|[a-z])", delay[1].lower())
            return now.timestamp() + sum(float(n) * _SECONDS.get(unit, 0) for n, unit in parts)
        if clock := _CLOCK.search(text):
            return _next_moment(clock, now).timestamp()
    return None


def _next_moment(clock: re.Match[str], now: datetime) -> datetime:
    now = now.astimezone(ZoneInfo(clock["zone"])) if clock["zone"] else now
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    # The seconds are not told, so take the last one of that minute.
    moment = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=59, microsecond=0)
    if not clock["month"]:
        return moment if moment >= now - _JUST_PASSED else moment + timedelta(days=1)
    month = _MONTHS.split().index(clock["month"].lower()) + 1
    year = int(clock["year"] or now.year + (month < now.month))
    return moment.replace(year=year, month=month, day=int(clock["day"]))
