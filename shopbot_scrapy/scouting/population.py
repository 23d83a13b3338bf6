"""InfoSpiders: Degeratu, Pant and Menczer, "Latency-dependent fitness in evolutionary multithreaded Web agents".

Departures from the paper:

- An agent walks to a cached page only when its own has no unvisited link, and steps back from a dead end.
- A walk to a cached page takes no time, so it is charged the constant cost under either model.
- The keyword vector has spare places, so that the first mutations of a short query add to it.
- The population and the cache are bounded.
"""

from collections import OrderedDict, deque
from collections.abc import Sequence
from itertools import count
from random import Random
from typing import Literal

from shopbot_scrapy.scouting.agent import Agent, Memory
from shopbot_scrapy.scouting.net import Net
from shopbot_scrapy.scouting.scope import CrawlScope
from shopbot_scrapy.scouting.strategy import Arrival, Move

CostModel = Literal["latency", "constant"]

THETA = 2.0
"""The energy above which an agent reproduces. It starts with half as much."""
MAX_POPULATION = 100
SPARE_KEYWORDS = 2
CACHED_PAGES = 200
MAX_IDLE_STEPS = 20


class Population:
    def __init__(
        self, scope: CrawlScope, seeds: Sequence[Move], *, size: int, cost: CostModel, timeout: float, random: Random
    ) -> None:
        self.agents: dict[int, Agent] = {}
        self._scope = scope
        self._cost_model = cost
        self._constant_cost = size * THETA / (2 * scope.budget)
        self._timeout = timeout
        self._random = random
        self._numbers = count(1)
        self._cache: OrderedDict[str, Memory] = OrderedDict()
        self._ready: deque[Agent] = deque()
        self._seeds = deque(seeds)
        self._seed_pages: list[Memory] = []
        self._seeds_under_way = 0
        self._founders = size

    def propose(self) -> Move | None:
        while self._seeds:
            seed = self._seeds.popleft()
            if self._scope.is_open(seed.url):
                self._seeds_under_way += 1
                return seed
        if not self._seeds_under_way:
            self._place_founders()
        while self._ready:
            agent = self._ready.popleft()
            if url := self._next_address(agent):
                return Move(url, agent.page.url, agent.number)
            del self.agents[agent.number]
        return None

    def arrive(self, move: Move, arrival: Arrival) -> None:
        memory = arrival.page and Memory(arrival.page, arrival.relevance)
        if memory:
            self._cache[move.url] = memory
            if len(self._cache) > CACHED_PAGES:
                self._cache.popitem(last=False)
        if agent := self.agents.get(move.agent):
            if memory:
                agent.move_to(memory)
            agent.energy += arrival.relevance - self.cost(arrival.seconds)
            self._select(agent)
        else:
            self._seeds_under_way -= 1
            self._seed_pages += [memory] if memory else []

    def cost(self, seconds: float) -> float:
        """The two models cost the same on average if latency is uniform up to the timeout."""
        if self._cost_model == "constant":
            return self._constant_cost
        return 2 * self._constant_cost * min(seconds / self._timeout, 1)

    def _place_founders(self) -> None:
        """Share the first agents out among the seed pages, the most relevant first."""
        pages = sorted(self._seed_pages, key=lambda memory: -memory.relevance)
        keywords = self._scope.keywords
        for index in range(self._founders if pages else 0):
            agent = Agent(next(self._numbers), THETA / 2, list(keywords), Net.naive(len(keywords), self._random))
            agent.move_to(pages[index % len(pages)])
            self._enlist(agent)
        self._seed_pages.clear()

    def _next_address(self, agent: Agent) -> str | None:
        """An unvisited address, reached through cached pages if need be; None if the agent starves on the way."""
        for _ in range(MAX_IDLE_STEPS):
            if url := agent.choose(self._scope.is_open, self._random):
                return url
            agent.energy -= self._constant_cost
            if agent.energy <= 0:
                break
            if len(agent.trail) > 1:
                agent.trail.pop()
            elif url := agent.choose(self._cache.__contains__, self._random):
                agent.trail[-1] = self._cache[url]
        return None

    def _select(self, agent: Agent) -> None:
        """Local selection: an agent's fate hangs on its own energy alone."""
        if agent.energy <= 0:
            del self.agents[agent.number]
            return
        self._ready.append(agent)
        if agent.energy > THETA and len(self.agents) < MAX_POPULATION:
            most_keywords = len(self._scope.keywords) + SPARE_KEYWORDS
            self._enlist(agent.reproduce(next(self._numbers), most_keywords, self._random))

    def _enlist(self, agent: Agent) -> None:
        self.agents[agent.number] = agent
        self._ready.append(agent)
