"""What a way to crawl must offer. Whoever drives it does the fetching, of any number of moves at once."""

from dataclasses import dataclass
from typing import Protocol

from shopbot_scrapy.scouting.page import Page


@dataclass(frozen=True, slots=True)
class Move:
    url: str
    source: str
    """The page that named this address, which may not lead anywhere more private than it is itself."""
    agent: int = 0
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Arrival:
    """`page` is None when the fetch failed, or brought nothing that had not been seen."""

    page: Page | None
    relevance: float
    seconds: float


class Strategy(Protocol):
    def propose(self) -> Move | None:
        """A move to an open address, or None if there is none until a move under way arrives."""

    def arrive(self, move: Move, arrival: Arrival) -> None:
        """Called once for each proposed move."""
