"""Time and memory of induction and extraction on a page ten times the usual size, as ratios to the usual size.

python benchmarks/reading_scale.py
"""

import time
import tracemalloc
from collections.abc import Callable

from scrapy.http import HtmlResponse

from shopbot_scrapy.induction.learner import induce

USUAL_RECORDS = 200
GROWTH = 10
REPEATS = 3
CARD = """<li class="product"><a href="/p/{n}"><img src="/i/{n}.jpg"></a><h3><a href="/p/{n}">Kettle no. {n}</a></h3>
<p>Boils {n} cups.</p><div class="price"><s>${n}9.00</s> <b>${n}1.50</b></div><button>Add to cart</button></li>"""


def page(records: int) -> HtmlResponse:
    menu = "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(records))
    cards = "".join(CARD.format(n=n) for n in range(1, records + 1))
    html = f'<html lang="en"><nav><ul>{menu}</ul></nav><main><ul class="results">{cards}</ul></main></html>'
    return HtmlResponse("http://shop.test/search?q=kettle", body=html, encoding="utf-8")


def seconds(work: Callable[[HtmlResponse], object], response: HtmlResponse) -> float:
    started = time.process_time()
    work(response)
    return time.process_time() - started


def peak_bytes(work: Callable[[HtmlResponse], object], response: HtmlResponse) -> int:
    """Python's own allocations; the parsed tree is libxml2's."""
    tracemalloc.start()
    work(response)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    wrapper = induce([("kettle", page(USUAL_RECORDS))])
    works: dict[str, Callable[[HtmlResponse], object]] = {
        "induce": lambda response: induce([("kettle", response)]),
        "extract": wrapper.extract,
    }
    sizes = (USUAL_RECORDS, USUAL_RECORDS * GROWTH)
    for name, work in works.items():
        usual_time, large_time = (min(seconds(work, page(size)) for _ in range(REPEATS)) for size in sizes)
        usual_peak, large_peak = (peak_bytes(work, page(size)) for size in sizes)
        print(f"{name}: time x{large_time / usual_time:.1f}, memory x{large_peak / usual_peak:.1f}")


if __name__ == "__main__":
    main()
