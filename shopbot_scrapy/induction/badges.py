"""Learns which parts of a title's element are not the title: "Just listed", "Sponsored", "opens in a new window"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Record
from shopbot_scrapy.induction.hints import hints_of
from shopbot_scrapy.induction.outline import Node
from shopbot_scrapy.induction.paths import tag_of
from shopbot_scrapy.induction.scoring import Clues, score
from shopbot_scrapy.induction.witnesses import words_in
from shopbot_scrapy.reading.pages.page import Element, is_hidden
from shopbot_scrapy.reading.pages.selectors import literal, select
from shopbot_scrapy.reading.results.record import LONGEST_BADGE


class _Part(NamedTuple):
    record: Record
    element: Element
    text: str
    is_at_edge: bool
    title_pieces: int
    """The runs of text in the title's whole element."""


def learn_badges(records: Sequence[Record], title: tuple[str, ...]) -> tuple[str, ...]:
    """Selectors for the badges in and beside what `title` finds: by class where that tells them, or else by text."""
    titles = {record: nodes for record in records if (nodes := _title_nodes(record, title))}
    fewest_pieces = min((_pieces(record, nodes) for record, nodes in titles.items()), default=0)
    by_class: dict[str, list[_Part]] = defaultdict(list)
    by_text: dict[str, list[_Part]] = defaultdict(list)
    for part in (part for record, nodes in titles.items() for part in _parts(record, nodes)):
        tag, classes = tag_of(part.element), part.element.get("class", "")
        if classes.strip() and classes.isprintable():
            by_class[f".//{tag}[@class={literal(classes)}]"].append(part)
        if part.title_pieces > fewest_pieces and part.text.isprintable():
            by_text[f".//{tag}[normalize-space()={literal(part.text)}]"].append(part)
    selectors, found = [], set[_Part]()
    for selector, parts in (by_class | by_text).items():
        is_possible = not found.issuperset(parts) and all(len(part.text) <= LONGEST_BADGE for part in parts)
        if is_possible and score("badge", _clues(parts, fewest_pieces)) > 0:
            selectors.append(selector)
            found.update(parts)
    return tuple(selectors)


def _title_nodes(record: Record, title: tuple[str, ...]) -> list[Node]:
    """What the title's selector finds side by side, and the elements within, if they show text."""
    matches = next(filter(None, (select(selector, record.element) for selector in title)), [])
    elements = [match for match in matches if not isinstance(match, str)]
    siblings = [element for element in elements if element.getparent() is elements[0].getparent()]
    nodes = (record.page.nodes.get(part) for element in siblings for part in element.iter("*"))
    return [node for node in nodes if node and node.end > node.start]


def _pieces(record: Record, nodes: list[Node]) -> int:
    layout = record.page.layout
    return layout.piece_at(max(node.end for node in nodes) - 1) - layout.piece_at(nodes[0].start - 1)


def _parts(record: Record, nodes: list[Node]) -> Iterator[_Part]:
    """The elements that show some of the title's text, but not all."""
    start, end = nodes[0].start, max(node.end for node in nodes)
    for node in nodes:
        if (node.start, node.end) != (start, end):
            is_at_edge = node.start == start or node.end == end
            yield _Part(record, node.element, record.page.text(node), is_at_edge, _pieces(record, nodes))


def _clues(parts: list[_Part], fewest_pieces: int) -> Clues:
    hints = hints_of(parts[0].element)
    texts = {part.text for part in parts}
    is_extra = all(part.title_pieces > fewest_pieces for part in parts)
    return {
        "bias": 1,
        "named_badge": bool(hints & {"badge", "unseen"}) or is_hidden(parts[0].element),
        "named_title": bool(hints & {"brand", "title"}) and "badge" not in hints,
        "repeats": len(parts) >= 2 * len(texts),
        "extra": is_extra,
        "varied": len(texts) > 1 and not is_extra,
        "inside": fmean(not part.is_at_edge for part in parts),
        "query": fmean(part.record.page.query_share(part.text) > 0 for part in parts),
        "told_elsewhere": fmean(map(_told_elsewhere, parts)),
    }


def _told_elsewhere(part: _Part) -> float:
    """1 if the product's other names hold the text, -1 if they lack it, and 0 if it has none."""
    words = words_in(part.text)
    rest = words_in(part.record.text(part.record.element)) - words
    others = [names for names in map(words_in, part.record.names) if len(names & rest) > 1]
    if not others:
        return 0
    return 1 if any(2 * len(words & names) >= len(words) for names in others) else -1
