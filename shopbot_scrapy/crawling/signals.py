"""How a job tells of its progress: to a Listener, which passes that on as Scrapy signals."""

from collections.abc import Callable

search_started = object()
"""With `so_far`, a function that gives the answer as it stands."""
shop_progressed = object()
"""With `shop` and `activity`, a few words on what is being done there."""
shop_finished = object()
"""With `report`, once for each shop."""
checks_started = object()
"""The list is in, and its first rows are being held against their product pages."""
offer_checked = object()
"""With `offer`, and `corrections`: a few words on each thing that its product page changed."""
offers_piped = object()
"""One search's offers, or one list's, have all been through the item pipelines."""
robots_wanted = object()
"""With `request`. The politeness middleware answers with its host's robots.txt."""
warned = object()
"""With `message`."""


class Listener:
    def __init__(self, send: Callable[..., object] = lambda signal, **details: None) -> None:
        self.send = send
        self.warnings: list[str] = []
        self.has_lost_output = False

    def progress(self, shop: str, activity: str) -> None:
        self.send(shop_progressed, shop=shop, activity=activity)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.send(warned, message=message)

    def lose_output(self, message: str) -> None:
        """Something that the person asked for could not be written, which fails the run."""
        self.has_lost_output = True
        self.warn(message)
