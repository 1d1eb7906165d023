"""Dates, lengths of time and time zones as people type them."""

import re
import warnings
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from vidrec.errors import UsageError

MAX_LENGTH = 100
MAX_DAYS_AHEAD = 60
UNIT_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_UNIT = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?"
_AMOUNT = rf"(\d{{1,6}}(?:\.\d+)?)\s*({_UNIT})\s*"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EXAMPLE = "write it like 2026-03-14 09:30, 14 March, yesterday 18:00 or 2h ago"


@lru_cache(64)
def zone_named(name: str | None) -> tzinfo:
    """This machine's zone if no name is given."""
    if name is None:
        return tz.gettz() or tz.tzlocal()
    spellings = {known.lower(): known for known in available_timezones()}
    if name.lower() not in spellings:
        raise UsageError(f"unknown time zone {name!r}; write it like Europe/Berlin or UTC")
    return ZoneInfo(spellings[name.lower()])


def readings(local: datetime, zone: tzinfo) -> list[datetime]:
    """The moments at which a clock in the zone showed this: two in autumn, none in spring."""
    moments = {local.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(m for m in moments if m.astimezone(zone).replace(tzinfo=None) == local)


def parse_duration(text: str) -> timedelta:
    """Such as 90s, -1h30m, 2 days or +01:02:03."""
    body = text.strip().lower()
    sign = -1 if body.startswith("-") else 1
    body = body.lstrip("+-").strip()
    if clock := re.fullmatch(r"(\d{1,6}):(\d\d):(\d\d)", body):
        hours, minutes, seconds = map(int, clock.groups())
        return sign * timedelta(hours=hours, minutes=minutes, seconds=seconds)
    if len(body) > MAX_LENGTH or not re.fullmatch(f"(?:{_AMOUNT})+", body):
        raise UsageError(f"cannot read {text!r} as a length of time; write it like 90s or -1h30m")
    total_s = sum(float(n) * UNIT_S[unit[0]] for n, unit in re.findall(_AMOUNT, body))
    if total_s > 100 * 365 * UNIT_S["d"]:
        raise UsageError(f"{text!r} is more than a hundred years")
    return timedelta(seconds=sign * total_s)


def parse_moment(text: str, zone: tzinfo, now: datetime, closing: bool = False) -> datetime:
    """With `closing`, a day or a month with no time of day means its end."""
    body = " ".join(text.lower().split())
    if not body or len(body) > MAX_LENGTH:
        raise UsageError(f"cannot read {text[:MAX_LENGTH]!r} as a date; {_EXAMPLE}")
    if body == "now":
        return now
    if ago := re.fullmatch(f"((?:{_AMOUNT})+)(?:ago)?", body):
        return now - parse_duration(ago[1])
    today = now.astimezone(zone).replace(tzinfo=None, hour=0, minute=0, second=0, microsecond=0)
    moment = _calendar_moment(text, _spelled_out(body, today), today, closing)
    if moment.tzinfo:
        return moment
    found = readings(moment, zone)
    if len(found) > 1:
        offsets = " or ".join(f"{one.astimezone(zone):%z}" for one in found)
        raise UsageError(f"{text!r} came twice when the clocks went back; add {offsets}")
    if not found and (moment.hour or moment.minute):
        raise UsageError(f"{text!r} never came, because the clocks went forward; give another time")
    return found[0] if found else moment.replace(tzinfo=zone)


def _spelled_out(body: str, today: datetime) -> str:
    """Put a date in place of a word for a recent day, and colons in a time written with dots."""
    days_back = {name: (today.weekday() - day) % 7 for day, name in enumerate(_WEEKDAYS)}
    days_back |= {name[:3]: days for name, days in days_back.items()}
    days_back |= {f"last {name}": days or 7 for name, days in days_back.items()}
    days_back |= {"today": 0, "yesterday": 1}
    body = re.sub(r"(?<=[ t])(\d\d?)\.(\d\d)(?![.\d])", r"\1:\2", body)
    words = re.fullmatch(r"((?:last )?[a-z]+),?(?: at)?( [\d:]+(?: ?[ap]m)?)?", body)
    if words and words[1] in days_back:
        return f"{today - timedelta(days=days_back[words[1]]):%Y-%m-%d}{words[2] or ''}"
    return body


def _calendar_moment(text: str, body: str, today: datetime, closing: bool) -> datetime:
    def read(default: datetime, day_first: bool = False, year_first: bool = False) -> datetime:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            return parser.parse(
                body.upper(), default=default, dayfirst=day_first, yearfirst=year_first
            )

    try:
        if re.fullmatch(
            r"\d{1,7}|.*(?:utc|gmt) ?[+-].*", body
        ):  # a bare number; a sign read two ways
            raise ValueError
        moment = read(today)
        moment.utcoffset()  # an impossible offset fails only when it is used
        other = moment if re.match(r"\d{4}", body) else read(today, day_first=True)
        # What was not typed shows as a difference between two defaults.
        early, late = read(today.replace(2000, 1, 1, 0)), read(today.replace(2004, 12, 28, 23))
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise UsageError(f"cannot read {text!r} as a date; {_EXAMPLE}") from None
    if other != moment:
        raise UsageError(
            f"{text!r} could be {moment:%d %B} or {other:%d %B}; write it like {other:%Y-%m-%d}"
        )
    if not 1971 <= moment.year <= 2200:
        raise UsageError(f"{text!r} is in the year {moment.year}; {_EXAMPLE}")
    has_month = early.month == late.month
    # A history looks back, but a span may end in the weeks to come.
    horizon = today + timedelta(days=MAX_DAYS_AHEAD * closing)
    if early.year != late.year and has_month and moment.date() > horizon.date():
        moment = read(today.replace(year=today.year - 1, day=1))  # a history looks back
    if has_month and early.day != late.day:
        first = moment.replace(day=1)
        return (first + timedelta(days=32)).replace(day=1) if closing else first
    return moment + timedelta(days=1) if closing and early.hour != late.hour else moment
