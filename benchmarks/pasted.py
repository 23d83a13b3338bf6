"""When a product's address is pasted, are the other shops' offers of it found, and nothing else?

    python benchmarks/pasted.py

It pastes each product page of the demo's three shops, one of which is German. Equal SKUs are one product. A rival is
found if it is shown as exact; a false match is an exact offer of another SKU, and a false hint is a near one of
another kind of goods.
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from importlib.resources import files
from pathlib import Path

from shopbot_scrapy import parse_title
from shopbot_scrapy.commands.running import crawl, crawler_process, run_to_end
from shopbot_scrapy.demo.server import demo_sites
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.parsing.kinds import Kinship

CATALOGUE = tomllib.loads((files("shopbot_scrapy.demo") / "catalogue.toml").read_text(encoding="utf-8"))


async def paste_all(process, sites, show_misses: bool) -> Counter[str]:
    await crawl(process, "learn", {"home": " ".join(sites.shops)}, {})
    stock = {home: {each["sku"]: each["title"] for each in CATALOGUE[sites.name_of(home)]} for home in sites.shops}
    tally: Counter[str] = Counter()
    for home, titles in stock.items():
        for sku, title in titles.items():
            spider = await crawl(process, "shop", {"q": sites.product_page(home, sku), "match": "near"}, {})
            offers = [offer for offer in spider.answer.offers if not offer.url.startswith(home)]
            exact = {offer.title for offer in offers if offer.match == "exact"}
            rivals = {others[sku] for other, others in stock.items() if other != home and sku in others}
            hints = {
                each.title for each in offers if kinship_of(parse_title(title), parse_title(each.title)) is Kinship.NONE
            }
            faults = {"missed": rivals - exact, "false matches": exact - rivals, "false hints": hints - rivals}
            tally.update({name: len(found) for name, found in faults.items()}, pages=1, rivals=len(rivals))
            if show_misses and any(faults.values()):
                print(f"  {title}: { ({name: found for name, found in faults.items() if found}) }")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--misses", action="store_true")
    show_misses = parser.parse_args().misses
    with demo_sites() as sites, tempfile.TemporaryDirectory() as folder:
        process = crawler_process([f"SHOPBOT_LEARNED_DIR={Path(folder)}", "DOWNLOAD_DELAY=0"], False)
        tally = run_to_end(process, paste_all(process, sites, show_misses))
    found = 1 - tally["missed"] / tally["rivals"]
    print(f"{tally['pages']} pages; {found:.1%} of {tally['rivals']} rivals found", end="; ")
    print(f"{tally['false matches']} false matches; {tally['false hints']} false hints")


if __name__ == "__main__":
    main()
