"""Takes a person's word on a match or on a shopping list's line, as they give it. It holds, or it is refused."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from shopbot_scrapy.arguments import NO, YES
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.lists.files.lines import read_line
from shopbot_scrapy.lists.files.tables import decoded, is_workbook, sheets_of, splittings_of, text_in
from shopbot_scrapy.lists.price_sheet import MARK, PAGE, REFERENCE
from shopbot_scrapy.lists.runs import known_lists
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.search.decisions import is_at, key_of, own_keys, references
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.storage.baskets import save_choice
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.lists import Decision, load_decisions, replace_decisions
from shopbot_scrapy.ways.links import is_safe_link
from shopbot_scrapy.ways.site import Site, web_address

Verdict = Literal["confirm", "reject", "forget"]

_MARKS: dict[str, Verdict] = {
    **dict.fromkeys((*YES, "y", "x", "confirm"), "confirm"),
    **dict.fromkeys((*NO, "n", "reject"), "reject"),
    "forget": "forget",
}
_MOST_NAMED = 3


class Decider:
    """Knows the rows of the saved lists, and of the files that were compared lately."""

    def __init__(self, learned: LearnedShops) -> None:
        self._learned, self._directory = learned, ShopDirectory(learned)
        self._decisions = load_decisions(learned.folder)
        self._before = list(self._decisions)
        self._rows: dict[str, tuple[Product, list[str]]] = {}
        for products in known_lists(learned.folder):
            self._rows |= zip(references(products), zip(products, own_keys(products), strict=True), strict=True)

    def decide(self, verdict: Verdict, product: str, url: str, shop: str | None = None) -> Decision:
        """Nothing is stored before `save`."""
        url, shop = self.page_at(url, shop)
        is_decided = verdict == "forget" and any(key_of(one.product) == key_of(product) for one in self._decisions)
        reference = product if is_decided else self._reference(product)
        keys = self._rows[reference][1] if reference in self._rows else [key_of(reference)]
        earlier = [one for one in self._decisions if one.shop == shop and key_of(one.product) in keys]
        page = Offer(title=reference, url=url)
        # A product has one confirmed page at a shop.
        outdated = [one for one in earlier if is_at(page, one.url) or (one.is_confirmed and verdict == "confirm")]
        if verdict == "forget" and not outdated:
            raise WrongCallError(f"nothing has been decided about {product!r} and that page")
        decision = Decision(reference, shop, url, verdict == "confirm")
        self._decisions = [one for one in self._decisions if one not in outdated] + [decision] * (verdict != "forget")
        return decision

    def save(self) -> int:
        """Returns how many decisions are new or gone."""
        old, new = set(self._before) - set(self._decisions), set(self._decisions) - set(self._before)
        replace_decisions(self._learned.folder, old, new)
        return len({(one.product, one.url) for one in old | new})

    def page_at(self, url: str, shop: str | None) -> tuple[str, str]:
        """The address, and its shop's name."""
        url = web_address(url)
        if not (shop := shop or getattr(self._directory.shop_of(url), "name", None)):
            raise WrongCallError(f"{url} is at no learned shop; learn its shop first, or name it")
        shop = self._learned.require(self._learned.present_name(shop))
        if not (is_safe_link(url) and Site(self._learned.summary(shop).home).is_related_to(url)):
            raise WrongCallError(f"{url} is no product's page at {shop}")
        return url, shop

    def _reference(self, typed: str) -> str:
        if not (key := key_of(typed)):
            raise WrongCallError("name the product by its SKU, GTIN, part number or name")
        words = set(words_of(fold(typed)))
        fitting = (
            [reference for reference in self._rows if key_of(reference) == key]
            or [reference for reference, (_, keys) in self._rows.items() if key in keys]
            or [name for name, (row, _) in self._rows.items() if words <= {*words_of(fold(f"{row.label} {name}"))}]
        )
        if len(fitting) > 1:
            raise WrongCallError(
                f"{typed!r} fits several products, such as {', '.join(fitting[:_MOST_NAMED])}; name one"
            )
        if not fitting and self._rows and not read_gtin(typed):
            raise WrongCallError(
                f"no list that you have saved or lately compared has {typed!r}; compare its list first"
            )
        return fitting[0] if fitting else typed.strip()


def load_marks(learned: LearnedShops, content: bytes) -> int:
    """From a table that a person has marked. All are taken, or none. Returns how many decisions changed."""
    decider = Decider(learned)
    for line, cells in _marked_rows(content):
        try:
            if not (verdict := _MARKS.get(cells[MARK].lower())):
                raise WrongCallError(f"write yes, no or forget, not {cells[MARK]!r}")
            decider.decide(verdict, cells[REFERENCE], cells[PAGE], cells.get("Shop"))
        except WrongCallError as error:
            raise WrongCallError(f"line {line}: {error}") from None
    return decider.save()


def _marked_rows(content: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    for table in sheets_of(content) if is_workbook(content) else splittings_of(decoded(content)):
        titles, rows = [], table.rows()
        with suppress(WrongCallError):  # another separator's quotes
            titles = next((list(map(text_in, row.cells)) for row in rows if MARK in row.cells), [])
        if {MARK, REFERENCE, PAGE} <= set(titles):
            for row in rows:
                if (cells := {title: text_in(row.at(column)) for column, title in enumerate(titles)})[MARK]:
                    yield row.number, cells
            return
    raise WrongCallError(f"it has no sheet with the columns {REFERENCE}, {PAGE} and {MARK}; mark the XLSX of a table")


def choose(learned: LearnedShops, line: str, url: str | None, shop: str | None = None) -> str:
    """Picks a page for any line that names this thing, whatever its count. Returns the thing."""
    if not key_of(thing := read_line(line).label):
        raise WrongCallError("give the line of the shopping list")
    url, shop = Decider(learned).page_at(url, shop) if url else (None, "")
    save_choice(learned.folder, key_of(thing), shop, url)
    return thing
