"""Learns where a record keeps the product's own link and picture."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from shopbot_scrapy.induction.columns import Cell, Place, Record, learn_selectors, variety
from shopbot_scrapy.induction.hints import hints_in, hints_of
from shopbot_scrapy.induction.outline import LINK_ATTRIBUTES
from shopbot_scrapy.reading.page import absolute_url

_IMAGE_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "src", "data-srcset", "srcset")
_IMAGES_TRIED = 4
_HOLDS_TITLE = 3.0
_HOLDS_IMAGE = 1.0
_MOST_REPEATED = 1.0
_ACTION = -2.5
_NOT_AN_ANCHOR = -0.7
_LEAST_VARIETY = 0.3
_ICON = 0.3


def learn_link(titles: dict[Record, str]) -> tuple[str, ...]:
    """The link round the title or the picture, which the record repeats, and which differs between records."""

    @cache
    def merit(cell: Cell) -> float:
        record, (element, suffix), link = cell
        page, node = record.page, record.page.nodes[element]
        if not page.leads_away(link) or not absolute_url(page.base_url, link):
            return -1
        links = page.links(page.nodes[record.element])
        holds_title = titles[record][:20] in f"{page.text(node)} {element.get('title', '')}"
        return (
            1
            + _HOLDS_TITLE * holds_title
            + _HOLDS_IMAGE * page.has_image(node)
            + _MOST_REPEATED * links.count(link.partition("#")[0]) / (len(links) or 1)
            + _ACTION * (not holds_title and "action" in hints_of(element) | hints_in(link))
            + _NOT_AN_ANCHOR * (suffix != "/@href")
        )

    def judge(cells: list[Cell]) -> float:
        return fmean(map(merit, cells)) * variety(cells) if variety(cells) >= _LEAST_VARIETY else 0

    return learn_selectors(list(titles), _link_places, judge)


def _link_places(record: Record) -> Iterator[Place]:
    for element in record.parts:
        yield from (
            Place(element, f"/@{name}") for name in LINK_ATTRIBUTES if element.get(name) and element.tag != "link"
        )


def learn_image(records: Sequence[Record]) -> tuple[str, ...]:
    """The first picture that differs between records. A lazy page keeps it in an attribute other than `src`."""
    return learn_selectors(records, _image_places, _judge_images)


def _image_places(record: Record) -> Iterator[Place]:
    for image in [element for element in record.parts if element.tag == "img"][:_IMAGES_TRIED]:
        yield from (Place(image, f"/@{name}") for name in _IMAGE_ATTRIBUTES if image.get(name))


def _judge_images(cells: list[Cell]) -> float:
    def merit(cell: Cell) -> float:
        if cell.value.startswith("data:"):
            return 0
        rank = _IMAGE_ATTRIBUTES.index(cell.place.suffix.removeprefix("/@"))
        is_first = next(cell.record.element.iter("img")) is cell.place.element
        return (_ICON if "icon" in hints_of(cell.place.element) else 1) * (1 + 0.2 * is_first - 0.02 * rank)

    return fmean(map(merit, cells)) * variety(cells)
