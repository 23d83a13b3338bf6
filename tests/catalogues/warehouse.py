"""A shop with categories and a sitemap, whose goods a test can change."""

import json
from decimal import Decimal

from tests.plumbing import paths
from tests.support import BRANDS, KINDS, Answer, Product, Shop


def gtin_of(number):
    digits = f"40{number:010}"
    return digits + str(-sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(digits)) % 10)


class Warehouse(Shop):
    has_sitemap = True
    states_total = False

    def __init__(self, size=30):
        super().__init__()
        self.goods = [
            Product(n, f"{BRANDS[n % 6]} {KINDS[n % 5]} M{n}", Decimal(1000 + n * 737 % 6000).scaleb(-2))
            for n in range(size)
        ]
        self.unmapped, self.sold_out, self.faults = set(), set(), {}

    def answer(self, request):
        folder, _, last = request.path.rpartition("/")
        if request.path in self.faults:
            return self.faults[request.path]
        if request.path == "/sitemap.xml" and self.has_sitemap:
            urls = (
                f"<url><loc>{self.home}item/{one.id}</loc></url>" for one in self.goods if one.id not in self.unmapped
            )
            body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(urls)}</urlset>'
            return Answer(body, headers={"Content-Type": "application/xml"})
        if request.path == "/all":
            return self.category(int(request.values.get("page", 1)))
        if folder.endswith("/item"):
            product = self.product(int(last))
            return self.product_page(product) if product else Answer("Not found", 404)
        return super().answer(request)

    def product(self, number):
        is_in_place = number < len(self.goods) and self.goods[number].id == number
        return self.goods[number] if is_in_place else next((one for one in self.goods if one.id == number), None)

    def front(self):
        return '<h1>Welcome</h1><p><a href="/all">All products</a></p>'

    def results(self, words, page):
        found = [one for one in self.goods if words and words in one.title.lower()]
        return self.cards(found[: self.page_size]) if found else "<p>Sorry, nothing matches.</p>"

    def category(self, page):
        shown = self.goods[(page - 1) * self.page_size : page * self.page_size]
        total = f"<p>{len(self.goods)} products</p>" * self.states_total
        more = self.more(page + 1) if page * self.page_size < len(self.goods) else ""
        return f"<h1>All products</h1>{total}{self.cards(shown)}{more}"

    def more(self, page):
        return f'<a rel="next" href="/all?page={page}">Next</a>'

    def product_page(self, product):
        stock = "OutOfStock" if product.id in self.sold_out else "InStock"
        offer = {"price": str(product.price), "priceCurrency": "USD", "availability": f"https://schema.org/{stock}"}
        codes = {"sku": f"W{product.id}", "gtin13": gtin_of(product.id), "category": "Kitchen"}
        markup = json.dumps({"@type": "Product", "name": product.title, "offers": offer} | codes)
        return (
            f'<h1>{product.title}</h1><p class="price">${product.price}</p>'
            f"{'<button>Add to cart</button>' * (stock == 'InStock')}"
            "<table><tr><th>Net weight (g)</th><td>900</td></tr><tr><th>Colour</th><td>Grey</td></tr></table>"
            f'<script type="application/ld+json">{markup}</script>'
        )


def run(bot, shop, *options):
    shop.asked.clear()
    feed = bot.folder / "feed.jsonl"
    done = bot.shopbot("catalogue", shop.name, "-o", feed, "-s", "DOWNLOAD_DELAY=0", *options)
    assert "Traceback" not in done.stderr, done.stderr
    done.offers = list(map(json.loads, feed.read_text().splitlines())) if feed.exists() else None
    return done


def priced(offers):
    return sorted((offer["title"], offer["price"]) for offer in offers)


def stock_of(shop):
    return sorted((product.title, str(product.price)) for product in shop.goods)


def opened(shop):
    return [path for path in paths(shop) if "/item/" in path]
