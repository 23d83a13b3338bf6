"""Learns where a record keeps the product's own link and picture."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log

from shopbot_scrapy.induction.columns import Cell, Field, Place, Record, learn_selectors, variety
from shopbot_scrapy.induction.hints import hints_of, markup_of, names_action
from shopbot_scrapy.induction.outline import LINK_ATTRIBUTES
from shopbot_scrapy.induction.scoring import Clues, mean_clues
from shopbot_scrapy.reading.pages.page import absolute_url

_IMAGE_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "src", "data-srcset", "srcset")
_IMAGES_TRIED = 4
_LEAST_VARIETY = 0.3
_TITLE_START = 20


def learn_link(titles: dict[Record, str]) -> tuple[str, ...]:
    """The link round the title or the picture, which the record repeats, and which differs between records."""
    return learn_selectors(list(titles), link_field(titles))


def link_field(titles: dict[Record, str]) -> Field:
    clues_of = cache(lambda cell: _link_clues(cell, titles[cell.record]))

    def clues(cells: list[Cell]) -> Clues | None:
        means = mean_clues(list(map(clues_of, cells)))
        is_ruled_out = variety(cells) < _LEAST_VARIETY or means.get("leads_nowhere", 0) + means.get("action", 0) > 3 / 4
        return None if is_ruled_out else means | {"repeats": -log(variety(cells))}

    return Field("link", _link_places, clues)


def _link_clues(cell: Cell, title: str) -> Clues:
    record, (element, suffix), link = cell
    page, node = record.page, record.page.nodes[element]
    if not page.leads_away(link) or not absolute_url(page.base_url, link):
        return {"leads_nowhere": 1}
    links = page.links(record.node)
    holds_title = title[:_TITLE_START] in f"{page.text(node)} {element.get('title', '')}"
    holds_picture = page.has_image(node)
    return {
        "holds_title": holds_title,
        "holds_picture": holds_picture,
        "said_again": links.count(link.partition("#")[0]) / (len(links) or 1),
        "action": not holds_title and (names_action(markup_of(element)) or names_action(link)),
        "not_an_anchor": suffix != "/@href",
    }


def _link_places(record: Record) -> Iterator[Place]:
    for element in record.parts:
        yield from (
            Place(element, f"/@{name}") for name in LINK_ATTRIBUTES if element.get(name) and element.tag != "link"
        )


def learn_image(records: Sequence[Record]) -> tuple[str, ...]:
    """The first picture that differs between records. A lazy page keeps it in an attribute other than `src`."""
    return learn_selectors(records, Field("image", _image_places, _image_clues))


def _image_places(record: Record) -> Iterator[Place]:
    for image in [element for element in record.parts if element.tag == "img"][:_IMAGES_TRIED]:
        yield from (Place(image, f"/@{name}") for name in _IMAGE_ATTRIBUTES if image.get(name))


def _image_clues(cells: list[Cell]) -> Clues | None:
    def clues_of(cell: Cell) -> Clues:
        record, (element, _), address = cell
        return {
            "inline_data": address.startswith("data:"),
            "icon": "icon" in hints_of(element),
            "first": next(record.element.iter("img")) is element,
        }

    means = mean_clues(list(map(clues_of, cells)))
    return None if means.get("inline_data") == 1 else means | {"repeats": -log(variety(cells))}
