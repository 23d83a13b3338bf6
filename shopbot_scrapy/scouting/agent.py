"""One InfoSpider: how it chooses a link, what it learns from the choice, and how its offspring differs."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.scouting.net import Net
from shopbot_scrapy.scouting.page import Page

GREED = 30.0
REMEMBERED_PAGES = 8
CANDIDATE_WORDS = 20
NEW_KEYWORD_WEIGHT = 0.15


class Memory(NamedTuple):
    page: Page
    relevance: float


@dataclass(slots=True)
class Agent:
    number: int
    energy: float
    keywords: list[str]
    net: Net
    trail: deque[Memory] = field(default_factory=lambda: deque(maxlen=REMEMBERED_PAGES))
    """The pages that led here, ending with the one that it is on."""
    followed_cue: tuple[float, ...] | None = None

    @property
    def page(self) -> Page:
        return self.trail[-1].page

    def choose(self, is_allowed: Callable[[str], bool], random: Random) -> str | None:
        """One of its page's allowed links, at odds that grow exponentially with the net's estimate."""
        cues = {url: cue for url, cue in self.page.cues(self.keywords).items() if is_allowed(url)}
        if not cues:
            return None
        estimates = {cue: self.net.estimate(cue) for cue in set(cues.values())}
        best = max(estimates.values())
        [url] = random.choices(list(cues), [math.exp(GREED * (estimates[cue] - best)) for cue in cues.values()])
        self.followed_cue = cues[url]
        return url

    def move_to(self, memory: Memory) -> None:
        """Arrive, and learn how the page compares with what the link promised."""
        if self.followed_cue is not None:
            self.net.learn(self.followed_cue, memory.page.relevance(self.keywords))
        self.trail.append(memory)

    def reproduce(self, number: int, most_keywords: int, random: Random) -> "Agent":
        """A mutated clone on the same page, with half of the energy."""
        self.energy /= 2
        offspring = Agent(number, self.energy, list(self.keywords), self.net.mutated(random), self.trail.copy())
        offspring._mutate_keywords(most_keywords)
        return offspring

    def _mutate_keywords(self, most_keywords: int) -> None:
        """The page's most telling word takes a spare place, or else that of the weakest keyword if it is better."""
        frequent = (word for word, _ in self.page.counts.most_common(CANDIDATE_WORDS))
        candidates = [word for word in frequent if word not in self.keywords and not word.isdigit()]
        if not candidates:
            return
        newcomer = max(candidates, key=self._usefulness)
        weakest = min(self.keywords, key=self._usefulness)
        has_room = len(self.keywords) < most_keywords
        if self._usefulness(newcomer) > (0 if has_room else self._usefulness(weakest)):
            index = len(self.keywords) if has_room else self.keywords.index(weakest)
            self.keywords[index : index + 1] = [newcomer]
            self.net.set_input(index, NEW_KEYWORD_WEIGHT)

    def _usefulness(self, word: str) -> float:
        """The covariance, along the trail, of the word's prominence with the pages' relevance to the query."""
        mean = fmean(memory.relevance for memory in self.trail)
        return fmean((memory.relevance - mean) * memory.page.prominence(word) for memory in self.trail)
