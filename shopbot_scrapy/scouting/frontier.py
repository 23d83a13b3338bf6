"""Best-first and breadth-first crawling: one queue of links for all, in two orders."""

import heapq
import math
from collections.abc import Iterable
from itertools import count
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.scouting.scope import CrawlScope
from shopbot_scrapy.scouting.strategy import Arrival, Move

KEPT_LINKS = 20_000
PAGE_WEIGHT = 1.0
NEW_HOST_WEIGHT = 1.0


class _Entry(NamedTuple):
    rank: float
    turn: int
    move: Move


class _Frontier:
    """Every seed is fetched first. A move's agent is the number of the seed that it descends from."""

    def __init__(self, scope: CrawlScope, seeds: Iterable[Move]) -> None:
        self._scope = scope
        self._queue: list[_Entry] = []
        self._priorities: dict[str, float] = {}
        self._turns = count()
        for number, seed in enumerate(seeds, start=1):
            self._offer(Move(seed.url, seed.source, number), math.inf)

    def propose(self) -> Move | None:
        while self._queue:
            move = heapq.heappop(self._queue).move
            if self._scope.is_open(move.url):
                return move
        return None

    def arrive(self, move: Move, arrival: Arrival) -> None:
        if arrival.page is None:
            return
        for url, cue in arrival.page.cues(self._scope.keywords).items():
            if self._scope.is_open(url):
                onward = Move(url, arrival.page.url, move.agent, move.depth + 1)
                self._offer(onward, self._priority(onward, fmean(cue), arrival.relevance))
        if len(self._queue) > 2 * KEPT_LINKS:
            self._queue = heapq.nsmallest(KEPT_LINKS, self._queue)
            self._priorities = {entry.move.url: -entry.rank for entry in reversed(self._queue)}

    def _offer(self, move: Move, priority: float) -> None:
        if priority > self._priorities.get(move.url, -math.inf):
            self._priorities[move.url] = priority
            heapq.heappush(self._queue, _Entry(-priority, next(self._turns), move))

    def _priority(self, move: Move, nearness: float, page_relevance: float) -> float:
        raise NotImplementedError


class BreadthFirst(_Frontier):
    def _priority(self, move: Move, nearness: float, page_relevance: float) -> float:
        return -move.depth


class BestFirst(_Frontier):
    """Prefers links near the keywords and on relevant pages, above all those that may lead to another shop."""

    def _priority(self, move: Move, nearness: float, page_relevance: float) -> float:
        weight = PAGE_WEIGHT + NEW_HOST_WEIGHT * self._scope.is_on_new_host(move.url)
        return nearness + weight * page_relevance
