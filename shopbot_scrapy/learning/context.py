"""What is known while one shop is being learned: test queries, the best trial so far, and why others failed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import InductionError, ShopbotError, ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.discovery import Discovery
from shopbot_scrapy.learning.trial import GOOD_SCORE, PATIENCE, Trial, try_way
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot
from shopbot_scrapy.storage.descriptions import Correction, VendorDescription
from shopbot_scrapy.ways.capture import SearchCapture
from shopbot_scrapy.ways.probes import shown_titles, telling_words
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.way import Reader, Way

_ENOUGH_TITLES = 4
_PAGES_FOR_TITLES = 3


@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    """What the learner is told besides the shop's address."""

    domain: Domain
    probes: tuple[str, ...] = ()
    previous: VendorDescription | None = None
    example: UrlTemplate | None = None
    """From a result page's address that a person pasted."""
    demonstration: SearchCapture | None = None
    """A search that a person made in the browser."""
    correction: Correction | None = None
    may_crawl_catalogue: bool = True
    progress: Callable[[str], None] = lambda _: None


@dataclass
class LearningContext:
    visit: Visit
    options: LearningOptions
    discovery: Discovery
    tried: list[str]
    """A line for each way that failed."""
    titles: dict[str, bool] = field(default_factory=dict)
    best: Trial | None = None
    witnesses: dict[str, Offer] = field(default_factory=dict)
    """What some results' own pages show, by their address."""
    snapshot: CatalogueSnapshot | None = None
    refusals: list[ShopError] = field(default_factory=list)
    """How the shop turned away searches that it offers itself."""
    drawn_pages: list[TextResponse] = field(default_factory=list)
    """Result pages as a browser showed them."""
    _attempted: list[tuple[Way, Reader | None]] = field(default_factory=list)

    @property
    def is_satisfied(self) -> bool:
        return self.best is not None and self.best.score >= GOOD_SCORE

    @property
    def probes(self) -> list[str]:
        """A person's own first; then the shop's words, with one of the domain's popular products after every two."""
        own = telling_words(self.titles)
        popular = [product["q"] for product in self.options.domain.popular if "q" in product]
        known = self.options.previous.known_queries[:1] if self.options.previous else ()
        mixed = chain.from_iterable(zip_longest(own[::2], own[1::2], popular))
        return list(dict.fromkeys(filter(None, (*self.options.probes, *known, *mixed))))

    async def gather_titles(self) -> None:
        """Read product names off the pages seen, and open a few more if those show none."""
        for page in self.discovery.pages:
            self.note_titles(page)
        for _ in range(_PAGES_FOR_TITLES):
            found = sum(self.titles.values()) if self.options.domain.priced else len(self.titles) // 3
            if found >= _ENOUGH_TITLES or not await self.discovery.look_for_goods():
                return
            self.note_titles(self.discovery.pages[-1])

    def note_titles(self, page: TextResponse) -> None:
        for title, priced in shown_titles(page).items():
            self.titles[title] = self.titles.get(title) or priced

    async def attempt(
        self, way: Way, read: Reader | None = None, patience: int = PATIENCE, is_a_guess: bool = False
    ) -> None:
        if self.is_satisfied or (way, read) in self._attempted:
            return
        self._attempted.append((way, read))
        self.options.progress(f"trying {way.describe()}")
        try:
            self.consider(await try_way(self.visit, self.options.domain, way, read, self.probes, patience))
        except (InductionError, ShopError, UnreadablePageError) as error:
            self.give_up(way.describe(), error, is_a_guess)

    def consider(self, trial: Trial) -> None:
        worse: Trial | None = trial
        if self.best is None or trial.score > self.best.score:
            self.best, worse = trial, self.best
        if worse:
            self.visit.fetcher.reject("candidate", "outscored", worse.way.describe())

    def give_up(self, what: str, error: ShopbotError, is_a_guess: bool = False) -> None:
        self.tried.append(f"{what}: {error}")
        self.visit.fetcher.reject("candidate", "failed", self.tried[-1])
        if isinstance(error, ShopError) and error.outcome != "broken" and not is_a_guess:
            self.refusals.append(error)
