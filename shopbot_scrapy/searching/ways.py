"""Every way to ask a shop, including the two that are no plain request."""

from msgspec import Struct

from shopbot_scrapy.searching.form import FormSearch
from shopbot_scrapy.searching.route import Route
from shopbot_scrapy.searching.template import UrlTemplate
from shopbot_scrapy.searching.way import WebAddress


class BrowserSearch(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind", tag="browser"
):
    """Open `address` with the words in it, or else type them into the search box on `page`."""

    page: WebAddress
    address: UrlTemplate | None = None

    def describe(self) -> str:
        return f"a browser at {self.address.url}" if self.address else f"a browser, typing into the box on {self.page}"


class Catalogue(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="catalogue"):
    """Keep a copy of the products that can be reached from `starts`, and search that."""

    starts: tuple[WebAddress, ...]
    within: WebAddress | None = None
    """The folder that the walk keeps to; the home page's by default."""

    def describe(self) -> str:
        return "a stored catalogue of its permitted pages"


PlainWay = FormSearch | UrlTemplate | Route
LiveWay = PlainWay | BrowserSearch
Way = LiveWay | Catalogue
