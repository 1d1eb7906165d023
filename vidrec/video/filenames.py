"""What recorders say in their files' names: when a recording began, and on which channel."""

import re
from datetime import UTC, datetime
from pathlib import PurePath

_YEAR_FIRST = r"(?P<year>20\d\d)[-_./]?(?P<month>[01]\d)[-_./]?(?P<day>[0-3]\d)"
_YEAR_LAST = r"(?P<first>\d\d?)[-_.](?P<second_part>\d\d?)[-_.](?P<year>20\d\d)"
_TIME = (
    r"(?P<hour>[0-2]\d|\d(?=[-_.:h]))[-_.:h]?(?P<minute>[0-5]\d)[-_.:m]?(?P<second>[0-5]\d)"
    r"(?:\.?\d{3})?s?(?!\d)(?:[\s_]?(?P<half>[ap]m)(?![a-z]))?"
    r"(?:[\s_]?(?P<utc>z|utc|gmt)(?![a-z]))?(?P<offset>\+\d\d:?\d\d(?!\d)|(?(utc)[+-]\d\d?(?::?\d\d)?|(?!)))?"
)
_BETWEEN = r"(?:[-_t,\s]{0,3}|\sat\s)"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR_FIRST}{_BETWEEN}{_TIME}[^/]*$",
        rf"(?<!\d){_YEAR_LAST}{_BETWEEN}{_TIME}[^/]*$",
        # A folder for each day, and a name that starts with the time, as on Dahua's cards.
        rf"/{_YEAR_FIRST}/(?:(?:\d{{1,3}}|dav|mp4)/){{0,3}}{_TIME}[^/]*$",
    )
]
_CHANNEL = re.compile(r"(?<![a-z])(?:ch|chn|channel|cam|camera)[-_ ]?(\d{1,3})(?!\d)")
_HIKVISION_CHANNEL = re.compile(r"^(?:[ad]|(?:\d{1,3}\.){3}\d{1,3}_)(\d\d)_20\d{12}")
_DATED_FOLDER = re.compile(r"[\d\-_. ]+|dav|mp4")


def start_in_name(path: PurePath) -> datetime | None:
    """Naive, unless the name gives a zone. None too if day and month could be either way round."""
    text = f"/{path.as_posix().lower()}"
    for pattern in _PATTERNS:
        if found := pattern.search(text):
            try:
                start = _start(found.groupdict())
            except ValueError:
                continue
            return start.replace(tzinfo=UTC) if path.name.startswith("PXL_") else start
    return None


def _start(parts: dict[str, str]) -> datetime:
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second_part"])))
        if month != day <= 12:
            raise ValueError("ambiguous")
    else:
        month, day = int(parts["month"]), int(parts["day"])
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    offset = re.sub(r"^(.)(\d(?::?\d\d)?)$", r"\g<1>0\2", parts["offset"] or "")
    return datetime.fromisoformat(
        f"{parts['year']}-{month:02}-{day:02}T{hour:02}:{parts['minute']}:{parts['second']}"
        + (offset or ("Z" if parts["utc"] else ""))
    )


def camera_of(path: PurePath) -> str:
    """The channel in the name, or else the nearest folder that is not named after a date."""
    name = path.name.lower()
    if channel := _CHANNEL.search(name) or _HIKVISION_CHANNEL.search(name):
        return f"ch{int(channel[1])}"
    folders = (folder.name for folder in path.parents)
    return next((name for name in folders if name and not _DATED_FOLDER.fullmatch(name)), "files")
