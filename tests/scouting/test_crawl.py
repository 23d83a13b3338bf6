from collections import Counter
from itertools import count
from random import Random

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.scouting import frontier
from shopbot_scrapy.scouting.agent import Agent, Memory
from shopbot_scrapy.scouting.crawl import FocusedCrawl, Plan
from shopbot_scrapy.scouting.net import Net
from shopbot_scrapy.scouting.page import read_page
from shopbot_scrapy.scouting.population import MAX_POPULATION, THETA, Population
from shopbot_scrapy.scouting.scope import MAX_HOST_FAILURES, PATTERN_PATIENCE, CrawlScope
from shopbot_scrapy.scouting.strategy import Arrival, Move

HOME = "http://a.test/"
STRATEGIES = ["infospiders", "best-first", "breadth-first"]


def page(url, text, links=()):
    body = text + "".join(f"<p>{'gap ' * 12}<a href='{target}'>{label}</a>" for target, label in links)
    return read_page(HtmlResponse(url, body=body, encoding="utf-8"))


def forest(url):
    """Endless. One link in five leads to a page about kettles, and says so."""
    name = url.removeprefix(HOME)
    links = [(f"/{name}{letter}", "kettle" if letter == "k" else "other") for letter in "abcdk"]
    return page(url, f"x{name} " + "kettle " * 9 * name.endswith("k"), links)


def crawl(web, strategy, pages=60, random_seed=0):
    plan = Plan(
        keywords=["kettle"],
        pages=pages,
        strategy=strategy,
        agents=3,
        cost="latency",
        timeout=1,
        random_seed=random_seed,
    )
    crawl = FocusedCrawl(plan, [Move(HOME, HOME)])
    visited = []
    while moves := [move for _ in range(3) if (move := crawl.next_move())]:
        for move in moves:
            found = web(move.url)
            crawl.arrive(move, found, 0.5, host_failed=found is None)
            visited.append(move.url)
    return visited


def founded(size=1, cost="constant", budget=10, links=("a", "b", "c")):
    scope = CrawlScope(["kettle"], budget)
    population = Population(scope, [Move(HOME, HOME)], size=size, cost=cost, timeout=2, random=Random(0))
    seed = population.propose()
    scope.claim(seed.url)
    population.arrive(seed, Arrival(page(HOME, "start", [(link, "x") for link in links]), 0, 0))
    return population, scope


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_budget_is_spent_exactly_and_on_no_page_twice(strategy):
    visited = crawl(forest, strategy)
    assert len(visited) == len(set(visited)) == 60


@pytest.mark.parametrize("strategy", ["infospiders", "best-first"])
def test_following_keywords_finds_twice_what_breadth_first_does(strategy):
    found, blind = (sum(url.endswith("k") for url in crawl(forest, name)) for name in (strategy, "breadth-first"))
    assert found >= 2 * blind > 0


def test_a_random_seed_settles_the_whole_crawl():
    first, again, other = (crawl(forest, "infospiders", random_seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("text", ["Kettle events on day {day}", "Nothing on but {word}"])
def test_an_endless_calendar_is_soon_left(strategy, text):
    days = count()

    def calendar(url):
        day = next(days)
        links = [(f"/events?day={day * 2 + step}", "next") for step in (0, 1)]
        return page(url, text.format(day=day, word="x" * (day + 3)), links)

    assert len(crawl(calendar, strategy, pages=1000)) <= PATTERN_PATIENCE + 4


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_dead_host_is_soon_left(strategy):
    links = [(f"http://dead.test/{'x' * length}", "kettle") for length in range(1, 50)]
    visited = crawl(lambda url: page(url, "kettle", links) if url == HOME else None, strategy)
    assert len(visited) == 1 + MAX_HOST_FAILURES


def test_a_full_frontier_keeps_its_best_links(monkeypatch):
    unbounded = crawl(forest, "best-first")
    monkeypatch.setattr(frontier, "KEPT_LINKS", 60)
    assert crawl(forest, "best-first") == unbounded


def test_latency_costs_as_much_as_the_constant_at_half_the_timeout():
    constant, latency = (founded(size=4, cost=cost)[0] for cost in ("constant", "latency"))
    assert constant.cost(0) == constant.cost(2) == pytest.approx(4 * THETA / 20)
    assert [latency.cost(seconds) for seconds in (0, 1, 2, 9)] == pytest.approx([0, 0.4, 0.8, 0.8])


def test_an_agent_above_the_threshold_shares_its_energy_with_a_clone():
    population, _ = founded()
    for _ in range(2):
        move = population.propose()
        population.arrive(move, Arrival(forest(move.url), 0.8, 0))
    parent, offspring = population.agents.values()
    assert parent.energy == offspring.energy == pytest.approx((1 + 2 * (0.8 - 0.1)) / 2)
    assert offspring.page is parent.page
    assert offspring.net != parent.net


def test_agents_that_find_nothing_die_out():
    population, _ = founded(size=2, budget=8)
    moves = 0
    while move := population.propose():
        population.arrive(move, Arrival(None, 0, 0))
        moves += 1
    assert (moves, population.agents) == (8, {})


def test_a_dead_end_costs_a_step_back_and_the_cached_page_gives_no_energy():
    population, scope = founded(links="ab")
    first = population.propose()
    scope.claim(first.url)
    population.arrive(first, Arrival(page(first.url, "kettle", [("/", "home")]), 0.5, 0))
    assert {first.url, population.propose().url} == {f"{HOME}a", f"{HOME}b"}
    assert population.agents[1].energy == pytest.approx(1 + 0.5 - 2 * 0.1)


def test_the_population_is_bounded():
    population, _ = founded(budget=10_000)
    for _ in range(3 * MAX_POPULATION):
        move = population.propose()
        population.arrive(move, Arrival(forest(HOME), 1, 0))
    assert len(population.agents) == MAX_POPULATION


@pytest.mark.parametrize(("room", "keywords"), [(2, ["kettle", "brennet"]), (3, ["kettle", "red", "brennet"])])
def test_an_offspring_takes_up_the_word_that_goes_with_relevance(room, keywords):
    parent = Agent(1, 3, ["kettle", "red"], Net.naive(2, Random(0)))
    parent.move_to(Memory(page(HOME, "red menu menu"), 0.1))
    parent.move_to(Memory(page(HOME, "kettle brennet brennet menu menu"), 0.9))
    offspring = parent.reproduce(2, room, Random(0))
    assert (parent.keywords, offspring.keywords) == (["kettle", "red"], keywords)
    assert {len(unit) for unit in offspring.net.hidden} == {len(keywords)}


def test_an_agent_learns_which_keyword_keeps_its_promise():
    random = Random(0)
    agent = Agent(1, 1, ["steel", "kettle"], Net.naive(2, random))
    junction = page(HOME, "", [("/good", "kettle"), ("/bad", "steel")])
    destinations = {f"{HOME}good": page(HOME, "<title>steel kettle</title>"), f"{HOME}bad": page(HOME, "spam")}
    choices = []
    for _ in range(200):
        agent.trail.append(Memory(junction, 0))
        choices.append(agent.choose(lambda url: True, random))
        agent.move_to(Memory(destinations[choices[-1]], 0))
    assert f"{HOME}bad" in choices
    assert Counter(choices[100:])[f"{HOME}good"] > 90
