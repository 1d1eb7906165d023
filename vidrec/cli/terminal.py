"""Data goes to standard output, and everything else to standard error."""

import logging
import sys
from collections import deque
from functools import cache
from typing import TYPE_CHECKING

from vidrec.names import printable

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def show(line: str, style: str | None = None, flush: bool = True) -> None:
    if style and sys.stdout.isatty():
        console().print(printable(line), style=style, soft_wrap=True)
    else:
        print(printable(line), flush=flush)


def say(line: str, style: str | None = None) -> None:
    if sys.stderr.isatty():
        console(stderr=True).print(printable(line), style=style, soft_wrap=True)
    else:
        print(printable(line), file=sys.stderr, flush=True)


class Notices(logging.Handler):
    """The library's warnings. While a dashboard has the screen they are held for it."""

    def __init__(self) -> None:
        super().__init__()
        self.held: deque[str] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.held is None:
            say(record.getMessage(), "yellow")
        else:
            self.held.append(printable(record.getMessage()))


notices = Notices()


def show_notices() -> None:
    logging.getLogger("vidrec").addHandler(notices)
    logging.getLogger().addHandler(logging.NullHandler())  # other libraries' logs may hold secrets
