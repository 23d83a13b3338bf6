"""A watch's state in words, the same in the terminal and on the page."""

import time

from shopbot_scrapy.arguments import NO
from shopbot_scrapy.storage.watches import BestOffer, Watch
from shopbot_scrapy.text import money

_FILTERS = {
    "min_price": "from {value}{unit}",
    "max_price": "up to {value}{unit}",
    "currency": "compared in{unit}",
    "shops": "only at {value}",
    "shops=all": "at all shops",
    "in_stock": "only in stock",
    **dict.fromkeys((f"in_stock={no}" for no in NO), "in stock or not"),
    "condition": "only {value}",
    "domain": "in the category {value}",
    "min_salary": "paying at least {value}",
    "max_age": "posted within {value} days",
    "profile": "ranked for “{value}”",
    "match": "showing {value} matches",
    "sort": "ordered by {value} price",
    "pages": "reading {value} pages",
    "check": "checking {value} rows",
    "deadline": "for {value} seconds at most",
}


def moment(seconds: float) -> str:
    return time.strftime("%d %b at %H:%M", time.localtime(seconds))


def filters(watch: Watch) -> str:
    """What narrows its search, such as "up to 50 EUR, only at Orla"."""
    search = watch.plan.search
    unit = f" {search['currency'].upper()}" if "currency" in search else ""
    said_with_a_price = {"currency"} if search.keys() & {"min_price", "max_price"} else set()
    return ", ".join(
        _FILTERS.get(f"{name}={value.lower()}", _FILTERS.get(name, "{name} {value}")).format(
            name=name, value=value, unit=unit
        )
        for name, value in search.items()
        if "q" in search and name not in {"q", *said_with_a_price}
    )


def about_twin(watch: Watch) -> str:
    """For a person who has asked for a watch that is there already."""
    state = "but it is paused; resume it to hear of changes" if watch.paused else "so none was added"
    return f"watch {watch.id} does this already, {state}"


def next_check(watch: Watch) -> str:
    if watch.next_check is None:
        return "paused"
    return "next check due now" if watch.next_check <= time.time() else f"next check on {moment(watch.next_check)}"


def last_check(watch: Watch) -> str:
    return f"{moment(watch.checked_at)}: {watch.status}" if watch.checked_at else watch.status


def best_label(watch: Watch) -> str:
    """An offer from before a check that failed is not passed off as today's."""
    is_stale = watch.best and watch.best.seen_at != watch.checked_at
    return f"last seen on {moment(watch.best.seen_at)}" if watch.best and is_stale else "best now"


def best_price(best: BestOffer) -> str:
    """Empty for what has no price, such as a job."""
    price = [] if best.price is None else [money(best.price, best.currency)]
    return ", ".join(price + ["sold out"] * (best.availability == "out_of_stock"))
