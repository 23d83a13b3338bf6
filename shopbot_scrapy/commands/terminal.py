"""What the commands share: the terminal, and a live view of each shop's progress."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from shopbot_scrapy.arguments import named_values, refuse_unknown
from shopbot_scrapy.commands.lines import Listeners, correction_line, discard_further_output, summary_of
from shopbot_scrapy.crawling.signals import checks_started, offer_checked, shop_finished, shop_progressed, warned
from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.storage.files import learned_dir
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.text import one_line

MAX_LIVE_ROWS = 10
REDRAW_SECONDS = 0.1
OUTCOME_STYLES = {"ok": "green", "no_results": "dim", "skipped": "dim"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit, which hangs Scrapy if it happens in a callback."""
        discard_further_output(self.file)


# Markup is off: a shop's text that looks like [bold] is only text.
out = _Console(markup=False, highlight=False, emoji=False)
err = _Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

Preview = Callable[[Any], RenderableType]
"""From a running spider to its list as it stands, which is shown while the checks go on."""


def learned_shops(changes: list[str] | None = None) -> LearnedShops:
    typed = named_values(changes)
    refuse_unknown(typed)
    return LearnedShops(learned_dir(typed.get("SHOPBOT_LEARNED_DIR")))


def access_arguments(
    headers: list[str] | None, cookies: list[str] | None, user: str | None, proxy: str | None
) -> dict[str, str]:
    typed = {"header": "\n".join(headers or ()), "cookie": "\n".join(cookies or ()), "user": user, "proxy": proxy}
    return {name: value for name, value in typed.items() if value}


def print_json(value: object) -> None:
    try:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
        sys.stdout.flush()
    except BrokenPipeError:
        discard_further_output(sys.stdout)


class Progress:
    """A spinner for each shop that is busy, and a lasting line for each that is done."""

    def __init__(self, preview: Preview | None = None) -> None:
        self._busy: dict[str, Spinner] = {}
        self._preview = preview
        self._checking: Any = None
        self._checking_spinner = Spinner("dots", "checking the first rows on their product pages")

    @property
    def listeners(self) -> Listeners:
        return {
            shop_progressed: self.progressed,
            shop_finished: self.finished,
            checks_started: self.checking,
            offer_checked: self.checked,
            warned: self.warned,
        }

    def progressed(self, shop: str, activity: str) -> None:
        line = Text(one_line(f"{shop}: {activity}"), no_wrap=True, overflow="ellipsis")
        self._busy.setdefault(shop, Spinner("dots")).update(text=line)
        if not err.is_terminal and activity.startswith("waiting for you"):
            err.print(line)

    def finished(self, report: ShopReport | LearningReport) -> None:
        self._busy.pop(report.shop, None)
        verdict, reason, details = summary_of(report)
        style = OUTCOME_STYLES.get(str(report.outcome), "red")
        err.print(Text.assemble((one_line(report.shop), "bold"), ": ", (verdict, style), ": ", one_line(reason)))
        for line in details:
            err.print(f"  {one_line(line)}", style="dim")

    def checking(self, sender: Any) -> None:
        self._checking = sender

    def checked(self, offer: Offer, corrections: list[str]) -> None:
        if corrections:
            err.print(one_line(correction_line(offer, corrections)), style="yellow")

    def warned(self, message: str) -> None:
        err.print(one_line(message), style="yellow")

    def render(self) -> RenderableType:
        busy = list(self._busy.values())
        more = [Text(f"  and {len(busy) - MAX_LIVE_ROWS} more")] if len(busy) > MAX_LIVE_ROWS else []
        listed = (
            [self._preview(self._checking.spider), self._checking_spinner] if self._preview and self._checking else []
        )
        return Group(*busy[:MAX_LIVE_ROWS], *more, *listed)


@contextmanager
def showing_progress(preview: Preview | None = None) -> Iterator[Listeners]:
    progress = Progress(preview)
    with showing_live(progress.render):
        yield progress.listeners


@contextmanager
def showing_live(render: Callable[[], RenderableType]) -> Iterator[None]:
    """Redraws from the event loop. Rich's own thread would race with printed lines, and leave stale ones behind."""
    if not err.is_terminal:
        yield
        return
    loop = asyncio.get_event_loop()

    def redraw() -> None:
        if live.is_started:
            live.refresh()
            loop.call_later(REDRAW_SECONDS, redraw)

    with Live(get_renderable=render, console=err, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        redraw()
        yield
