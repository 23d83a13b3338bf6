"""Shops that sell one drive in three sizes, each telling its variants in another way."""

import json
from decimal import Decimal
from html import escape

from tests.lists.rivals import Rival
from tests.support import Answer

TITLE = "Novrik S3 portable SSD"
GTINS = {"1TB": "4006381333931", "2TB": "4006381333948", "4TB": "4006381333955"}
BUY = "<button>Add to cart</button>"


class Drives(Rival):
    """Its card gives the lowest price. A subclass's `variants` is the rest of the product's page."""

    prices = {"1TB": Decimal("80.00"), "2TB": Decimal("150.00"), "4TB": Decimal("290.00")}
    tells_stock, tells_barcodes = True, False

    def __init__(self):
        super().__init__()
        self.stock({TITLE: "80.00"})
        self.gtins = {TITLE: " ".join(GTINS.values())}

    def card(self, product):
        return super().card(product).replace('">$', '">from $')

    def product_page(self, product):
        return f'<h1>{TITLE}</h1><p class="price">$80.00</p>{self.variants()}'

    def each(self):
        return [(at, size, price, size not in self.sold_out) for at, (size, price) in enumerate(self.prices.items(), 1)]

    def offer(self, price, in_stock, **more):
        stock = "InStock" if in_stock else "OutOfStock"
        return {"@type": "Offer", "price": str(price), "priceCurrency": "USD", "availability": stock, **more}

    def variants(self):
        return BUY


def markup(node):
    return f'<script type="application/ld+json">{json.dumps(node)}</script>{BUY}'


class ProductGroup(Drives):
    tells_barcodes = True

    def variants(self):
        variants = [
            {"@type": "Product", "name": f"{TITLE} - {size}", "sku": f"S3-{at}", "gtin13": GTINS[size]}
            | {"offers": self.offer(price, in_stock, url=f"/item/0?size={size}")}
            for at, size, price, in_stock in self.each()
        ]
        return markup({"@type": "ProductGroup", "name": TITLE, "hasVariant": variants})


class OffersWithAnchors(Drives):
    def variants(self):
        offers = [self.offer(price, in_stock, url=f"/item/0#{size}") for _, size, price, in_stock in self.each()]
        return markup({"@type": "Product", "name": TITLE, "offers": offers})


class Shopify(Drives):
    tells_barcodes = True

    def variants(self):
        variants = [
            {"id": 70 + at, "option1": size, "price": int(price * 100), "available": in_stock, "barcode": GTINS[size]}
            for at, size, price, in_stock in self.each()
        ]
        other = {"variants": [{"id": number, "option1": f"{number}TB", "price": 100} for number in range(1, 6)]}
        scripts = f"<script>var also = {json.dumps(other)}; var own = {json.dumps({'variants': variants})}</script>"
        return f'<form><input type="hidden" name="id" value="71">{BUY}</form>{scripts}'


class WooCommerce(Drives):
    def variants(self):
        variations = [
            {"attributes": {"attribute_pa_size": f"s{at}"}, "display_price": float(price), "is_in_stock": in_stock}
            for at, _, price, in_stock in self.each()
        ]
        options = "".join(f'<option value="s{at}">{size}</option>' for at, size, *_ in self.each())
        data = escape(json.dumps(variations))
        return f'<form data-product_variations="{data}"><select name="attribute_pa_size">{options}</select>{BUY}</form>'


class PricedOptions(Drives):
    def label(self, size, price):
        return f"{size} - ${price}"

    def variants(self):
        options = "".join(
            f"<option>{self.label(size, price)}{' (sold out)' * (not in_stock)}</option>"
            for _, size, price, in_stock in self.each()
        )
        return f'<select name="option[4]"><option value="">Choose</option>{options}</select>{BUY}'


class Surcharges(PricedOptions):
    def label(self, size, price):
        return f"{size} (+${price - 80})" if price > 80 else size


class OwnPages(Drives):
    def card(self, product):
        return Rival.card(self, product)

    def variants(self):
        return "".join(f'<a href="/size/{size}">{TITLE} {size}</a><br>' for size in self.prices)

    def answer(self, request):
        if (size := request.path.removeprefix("/size/")) not in self.prices:
            return super().answer(request)
        button = "<button disabled>Sold out</button>" if size in self.sold_out else BUY
        return f'<h1>{TITLE} {size}</h1><p class="price">${self.prices[size]}</p>{button}'


class ChosenByScript(Drives):
    def answer(self, request):
        return (
            Answer(f"${self.prices[request.values['size']]}") if request.path == "/price" else super().answer(request)
        )

    def variants(self):
        show = "text => document.querySelector('.price').textContent = text"
        change = f"fetch('/price?size=' + this.value).then(answer => answer.text()).then({show})"
        options = "".join(f"<option>{size}</option>" for size in self.prices)
        return f'<select name="size" onchange="{change}">{options}</select>{BUY}'


STATING_PRICES = [ProductGroup, OffersWithAnchors, Shopify, WooCommerce, PricedOptions, Surcharges, OwnPages]
