"""One crawl: a strategy at work within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from shopbot_scrapy.scouting.frontier import BestFirst, BreadthFirst
from shopbot_scrapy.scouting.page import Page
from shopbot_scrapy.scouting.population import CostModel, Population
from shopbot_scrapy.scouting.scope import CrawlScope
from shopbot_scrapy.scouting.strategy import Arrival, Move, Strategy

StrategyName = Literal["best-first", "infospiders", "breadth-first"]


@dataclass(frozen=True, kw_only=True)
class Plan:
    keywords: Sequence[str]
    pages: int
    strategy: StrategyName
    agents: int
    cost: CostModel
    timeout: float
    random_seed: int


class FocusedCrawl:
    """The same plan and the same arrivals, in the same order, give the same moves."""

    def __init__(self, plan: Plan, seeds: Sequence[Move]) -> None:
        self.scope = CrawlScope(plan.keywords, plan.pages)
        self._strategy = _strategy(plan, self.scope, seeds)

    def next_move(self) -> Move | None:
        """A move that the budget has paid for."""
        move = None if self.scope.is_spent else self._strategy.propose()
        return move if move and self.scope.claim(move.url) else None

    def arrive(self, move: Move, page: Page | None, seconds: float, *, host_failed: bool = False) -> float:
        """The page's relevance to the query; 0 for a copy of an earlier page."""
        if page and not self.scope.admit(page):
            page = None
        relevance = page.relevance(self.scope.keywords) if page else 0.0
        self.scope.record(move.url, fruitful=relevance > 0, host_failed=host_failed)
        self._strategy.arrive(move, Arrival(page, relevance, seconds))
        return relevance


def _strategy(plan: Plan, scope: CrawlScope, seeds: Sequence[Move]) -> Strategy:
    match plan.strategy:
        case "best-first":
            return BestFirst(scope, seeds)
        case "breadth-first":
            return BreadthFirst(scope, seeds)
        case "infospiders":
            random = Random(plan.random_seed)
            return Population(scope, seeds, size=plan.agents, cost=plan.cost, timeout=plan.timeout, random=random)
