"""The terminal dashboard of `watch`. It is laid out anew for each refresh, at the size there is."""

from collections.abc import Iterator, Sequence

import cv2
from rich.color import Color
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.panel import Panel
from rich.style import Style
from rich.table import Table
from rich.text import Text

from vidrec.jobs.lookout import InView, Lookout
from vidrec.jobs.watching import Watch
from vidrec.names import printable
from vidrec.outputs import words
from vidrec.records import Image
from vidrec.video.inbox import State

STATE_COLOURS = {State.LIVE: "green", State.SLOW: "yellow", State.OFFLINE: "red"}
STATE_COLOURS |= {State.STALLED: "red", State.FAILED: "red"}
BORDER_ROWS, CAPTION_ROWS = 2, 2
FACE_ROWS = (3, 12)


class Dashboard:
    def __init__(self, watch: Watch, notices: Sequence[str], link: str | None = None) -> None:
        self._watch, self._notices, self._link = watch, notices, link

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        width, lookouts = options.size.width, list(self._watch.lookouts.values())
        footer = [Text(f"Web page: {self._link}", overflow="fold")] if self._link else []
        footer += [Text(notice, "yellow") for notice in list(self._notices)[-1:]]
        footer_rows = sum(len(line.wrap(console, width)) for line in footer)
        free = options.size.height - 1 - footer_rows - 3 * BORDER_ROWS
        camera_rows = max(min(len(lookouts), free // 4), 1)
        face_rows = min(
            max((free - camera_rows) * 3 // 5 - CAPTION_ROWS, FACE_ROWS[0]), FACE_ROWS[1]
        )
        recent_rows = free - camera_rows - face_rows - CAPTION_ROWS

        yield self._heading()
        yield _panel("Cameras", _cameras(lookouts, camera_rows), camera_rows)
        in_view = [(lookout.name, one) for lookout in lookouts for one in lookout.in_view]
        cards = _cards(in_view, face_rows, width - 4)
        yield _panel(f"In view: {len(in_view)}", cards, face_rows + CAPTION_ROWS)
        if recent_rows > 0:
            yield _panel("Recent", self._recent(recent_rows), recent_rows)
        yield from footer

    def _heading(self) -> Table:
        judge = self._watch.judge
        heading = Table.grid(expand=True)
        heading.add_column(no_wrap=True)
        heading.add_column(no_wrap=True, justify="right", style="dim")
        about = f"  {judge.engine.name} engine, {judge.gallery.size:,} enrolled"
        heading.add_row(Text.assemble((" vidrec", "bold"), about), "Ctrl-C stops ")
        return heading

    def _recent(self, rows: int) -> RenderableType:
        table = _grid(3)
        for one in self._watch.recent[:rows]:
            stay = f"{one.end - one.start:.0f} s" if one.final else "here"
            table.add_row(
                Text(f"{one.time:%H:%M:%S}", "dim"),
                _short(words.who_was(one), 28, f"bold {words.COLOURS[one.verdict]}"),
                f"{words.score(one.score):>4} {stay:>6}",
                Text(printable(one.camera)),
            )
        return table if table.rows else Text("No sightings yet.", "dim")


def _panel(title: str, content: RenderableType, rows: int) -> Panel:
    return Panel(
        content, title=title, title_align="left", height=rows + BORDER_ROWS, border_style="blue"
    )


def _grid(narrow_columns: int) -> Table:
    """The last column takes what the others leave."""
    table = Table.grid(padding=(0, 2), expand=True)
    for _ in range(narrow_columns):
        table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, ratio=1)
    return table


def _short(text: str, width: int, style: str = "") -> Text:
    """Paths and addresses differ at their end."""
    text = printable(text)
    return Text(text if len(text) <= width else f"…{text[1 - width :]}", style, no_wrap=True)


def _cameras(lookouts: list[Lookout], rows: int) -> RenderableType:
    if not lookouts:
        return Text("None yet. Open the web page to use a phone or a laptop as one.", "dim")
    healths = sorted(((one.inbox.health, one) for one in lookouts), key=lambda pair: pair[0].is_up)
    shown = healths if len(healths) <= rows else healths[: max(rows - 1, 1)]
    table = _grid(2)
    for health, lookout in shown:
        about = health.detail
        if health.is_up:
            size = "{}x{}".format(*lookout.size) if lookout.size else ""
            dropped = f"  dropped {words.counted(health.dropped, 'frame')}" * bool(health.dropped)
            about = f"{health.fps:2.0f} fps  {size}{dropped}"
        state = Text(f"● {health.state}", STATE_COLOURS.get(health.state, "dim"))
        table.add_row(_short(lookout.name, 22), state, Text(about))
    if hidden := healths[len(shown) :]:
        up = sum(health.is_up for health, _ in hidden)
        table.add_row(Text(f"and {len(hidden)} more", "dim"), Text(f"{up} live", "dim"))
    return table


def _cards(in_view: list[tuple[str, InView]], face_rows: int, width: int) -> RenderableType:
    if not in_view:
        return Text("Nobody.", "dim")
    card_width = max(2 * face_rows + 2, 17)
    cards = []
    for camera, (_, face, judgement) in in_view[: max((width + 1) // (card_width + 1), 1)]:
        label = words.who(judgement.verdict, judgement.name, judgement.ignored)
        style = f"bold {words.COLOURS[judgement.verdict]}"
        below = f"{words.score(judgement.score)} {_short(camera, card_width - 5)}"
        caption = Text(label, style, no_wrap=True, overflow="ellipsis")
        cards.append(Group(half_blocks(face, face_rows), caption, Text(below.strip(), "dim")))
    return Columns(cards, width=card_width)


def half_blocks(crop: Image, rows: int) -> Text:
    """The middle of a crop. Each character shows two pixels, one above the other."""
    height, width = crop.shape[:2]
    middle = crop[height // 5 : height - height // 5, width // 5 : width - width // 5]
    pixels = cv2.resize(middle, (2 * rows, 2 * rows), interpolation=cv2.INTER_AREA)[..., ::-1]
    text = Text(no_wrap=True)
    for upper, lower in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True):
        for top, bottom in zip(upper, lower, strict=True):
            text.append("▀", Style(color=Color.from_rgb(*top), bgcolor=Color.from_rgb(*bottom)))
        text.append("\n")
    return text[:-1]
