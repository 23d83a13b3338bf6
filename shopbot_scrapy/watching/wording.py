"""A watch's state in words, the same in the terminal and on the page."""

import time

from shopbot_scrapy.storage.watches import BestOffer, Watch
from shopbot_scrapy.text import money


def moment(seconds: float) -> str:
    return time.strftime("%d %b at %H:%M", time.localtime(seconds))


def filters(watch: Watch) -> str:
    """What narrows its search, such as "max_price=50, shops=Orla"."""
    search = watch.plan.search
    return ", ".join(f"{name}={value}" for name, value in search.items() if name != "q" and "q" in search)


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
