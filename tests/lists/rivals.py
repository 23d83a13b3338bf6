"""Two shops with a few products each, for the jobs that start from a person's own."""

import json
from decimal import Decimal
from html import escape

from tests.support import PRODUCTS, Answer, Product, Shop

QUICKLY = ("-s", "DOWNLOAD_DELAY=0")
BARCODE = "4006381333931"


class Rival(Shop):
    """Until `stock` is set, it has the usual products to be learned by. Its search also finds barcodes."""

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.products, self.gtins, self.sold_out, self.status = list(PRODUCTS), {}, set(), 200

    def stock(self, prices):
        self.products = [Product(number, title, Decimal(price)) for number, (title, price) in enumerate(prices.items())]
        self.asked.clear()

    def link(self, title):
        return next(f"{self.home}item/{product.id}" for product in self.products if product.title == title)

    @property
    def queries(self):
        return [request.values["q"] for request in self.asked if request.path == self.search_path]

    def answer(self, request):
        if self.status != 200 and request.path != "/robots.txt":
            return Answer("No", self.status)
        if request.path.startswith("/item/"):
            found = [product for product in self.products if request.path == f"/item/{product.id}"]
            return self.product_page(found[0]) if found else Answer("Not found", 404)
        return super().answer(request)

    def results(self, words, page):
        texts = {one: f"{one.title} {self.gtins.get(one.title, '')}".lower() for one in self.products}
        found = [one for one, text in texts.items() if all(word in text for word in words.lower().split())]
        if not found:
            return f"<h1>Search</h1><p>Sorry, nothing matches {escape(words)}.</p>"
        return f"<h1>Results for {escape(words)}</h1>{self.cards(found)}"

    def product_page(self, product):
        stock = "OutOfStock" if product.title in self.sold_out else "InStock"
        offer = {"@type": "Offer", "price": str(product.price), "priceCurrency": "USD", "availability": stock}
        facts = {"@type": "Product", "name": product.title, "gtin13": self.gtins.get(product.title), "offers": offer}
        page = super().product_page(product)
        if product.title in self.sold_out:
            page = page.replace("<button>Add to cart", "<button disabled>Sold out")
        return f'<script type="application/ld+json">{json.dumps(facts)}</script>{page}'


def run(bot, command, text, *options):
    (bot.folder / "list.csv").write_text(text, encoding="utf-8")
    done = bot.shopbot(command, bot.folder / "list.csv", *options, *QUICKLY)
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout) if "--json" in options else done


def statuses(rows, shop):
    return [row["shops"][shop]["status"] for row in rows]
