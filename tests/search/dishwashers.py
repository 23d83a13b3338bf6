from decimal import Decimal

from tests.support import BRANDS, Product, Shop

NOISE = [54, 49, 47, 46, 44, 42, 43, 40, 41, 39, 44, 50]
NAMES = [f"{brand} {line} dishwasher" for line in ("Quiet", "Prime") for brand in BRANDS]
MACHINES = [Product(number, name, Decimal(300 + 20 * number)) for number, name in enumerate(NAMES)]


class Dishwashers(Shop):
    """From the cheapest to the dearest. Only a machine's own page gives its noise."""

    def answer(self, request):
        if not request.path.startswith("/item/"):
            return super().answer(request)
        number = int(request.path.rpartition("/")[2])
        rows = f"<tr><th>Noise level</th><td>{NOISE[number]} dB</td></tr><tr><th>Width</th><td>60 cm</td></tr>"
        return f"{self.product_page(MACHINES[number])}<table>{rows}</table>"

    def results(self, words, page):
        return self.cards(MACHINES) if words == "dishwasher" else "<p>Sorry, nothing matches.</p>"

    @property
    def opened(self):
        return sorted(int(one.path.rpartition("/")[2]) for one in self.asked if one.path.startswith("/item/"))
