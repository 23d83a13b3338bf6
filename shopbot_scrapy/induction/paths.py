"""Ways to point at an element in XPath, each with a cost that says how likely it is to break."""

import re
from functools import lru_cache
from typing import NamedTuple

from shopbot_scrapy.induction.hints import HEADING_TAGS, hints_in, is_naming
from shopbot_scrapy.reading.pages.page import Element, text_of
from shopbot_scrapy.reading.pages.selectors import literal

MEANINGFUL, PLAIN, TAG_ONLY, UTILITY, HASHED, POSITIONAL = 0.0, 1.0, 2.0, 2.5, 3.0, 4.0
_EXTRA_STEP = 0.5
_MEANINGS = frozenset({"list", "record", "title", "sku", "brand", "not_title"})
_STEPS_PER_ELEMENT = 3
_ANCHOR_LEVELS = 3

_XML_NAME = re.compile(r"[a-zA-Z][\w-]*", re.ASCII)
_GENERATED_CLASS = re.compile(r"(?:css|sc|jsx|svelte|emotion)-[a-zA-Z0-9]+$")
_HASH = re.compile(
    r"""(?<![a-zA-Z0-9]) (?:
        (?=[a-zA-Z]*\d) [a-zA-Z0-9]{4,} | \d{2,}    # x7kq2, 1042
      | (?:[a-z]{0,2}[A-Z]){2,12} [a-z]{0,2}        # cvAXgx
      | (?<=__) (?=\w{5}$) [a-z]*[A-Z]\w*           # title__lqjTr, as CSS modules write
      | odd | even
    ) (?![a-zA-Z0-9])""",
    re.VERBOSE,
)
_SHORTEST_STEM = 4
_LONGEST_NAME = 80


class Path(NamedTuple):
    cost: float
    xpath: str


def is_xml_name(name: str) -> bool:
    """HTML allows names, such as "o:p" and "@click", that cannot stand in an XPath."""
    return bool(_XML_NAME.fullmatch(name))


def tag_of(element: Element) -> str:
    return element.tag if is_xml_name(element.tag) else "*"


def tests_of(element: Element) -> list[Path]:
    """The predicates that hold for the element, cheapest first."""
    return sorted(test for name, value in element.items() for test in _attribute_tests(str(name), str(value)))


def marks_of(element: Element) -> list[str]:
    """The predicates that could pick out the element's kind."""
    return list({test.xpath: None for test in tests_of(element) if test.cost < POSITIONAL})


def _attribute_tests(name: str, value: str) -> tuple[Path, ...]:
    if name == "class":
        return _class_tests(value)
    if is_naming(name):
        return _name_tests(name, value) if value else ()
    return _presence_tests(name)


@lru_cache(maxsize=2**14)
def _class_tests(classes: str) -> tuple[Path, ...]:
    return tuple(test for name in classes.split() for test in _name_tests("class", name))


@lru_cache(maxsize=2**10)
def _presence_tests(attribute: str) -> tuple[Path, ...]:
    is_mark = attribute.startswith("data-") and is_xml_name(attribute) and not _HASH.search(attribute)
    return (Path(_cost_of(attribute) + PLAIN, f"[@{attribute}]"),) if is_mark else ()


@lru_cache(maxsize=2**14)
def _name_tests(attribute: str, name: str) -> tuple[Path, ...]:
    """A generated name is matched by its stem too, which outlives the shop's next build."""
    if not name.isprintable() or len(name) > _LONGEST_NAME:
        return ()
    whole = f"[contains(@class, {literal(name)})]" if attribute == "class" else f"[@{attribute}={literal(name)}]"
    if _GENERATED_CLASS.match(name):
        return (Path(HASHED, whole),)
    if not _HASH.search(name):
        test = Path(_cost_of(name), whole)
        return (whole_class(test) if len(name) < _SHORTEST_STEM else test,)
    stem = max(_HASH.split(name), key=len)
    if len(stem.strip("-_")) < _SHORTEST_STEM:
        return (Path(POSITIONAL if name.isdigit() else HASHED, whole),)
    return Path(_cost_of(stem) + _EXTRA_STEP / 2, f"[contains(@{attribute}, {literal(stem)})]"), Path(HASHED, whole)


def _cost_of(name: str) -> float:
    hints = hints_in(name)
    if "state" in hints:
        return POSITIONAL
    if ":" in name.replace("://", "") or "[" in name or ("utility" in hints and not hints & {"title", "record"}):
        return UTILITY
    return (MEANINGFUL if hints & _MEANINGS else PLAIN) + (PLAIN if any(map(str.isdigit, name)) else 0)


def whole_class(step: Path) -> Path:
    """The same step, for when "item" must not match "item-title"."""
    xpath = re.sub(
        r"contains\(@class, '([^']*)'\)", r"contains(concat(' ', normalize-space(@class), ' '), ' \1 ')", step.xpath
    )
    return Path(step.cost + _EXTRA_STEP / 2, xpath)


def steps_to(element: Element) -> list[Path]:
    """The best few location steps that match the element, then its bare tag."""
    tag = tag_of(element)
    steps = [Path(test.cost, tag + test.xpath) for test in tests_of(element)[:_STEPS_PER_ELEMENT]]
    return [
        *steps,
        Path(PLAIN if tag in HEADING_TAGS else POSITIONAL if tag in ("div", "span", "a", "p") else TAG_ONLY, tag),
    ]


def paths_to(element: Element, record: Element) -> list[Path]:
    """Paths from the record to the element: by its own marks, its first child's or an ancestor's, and by position."""
    if element is record:
        return [Path(PLAIN, ".")]
    steps = steps_to(element)
    paths = [Path(step.cost, f".//{step.xpath}") for step in steps]
    if (classes := element.get("class", "")) and classes.isprintable():
        paths.append(Path(steps[0].cost + TAG_ONLY, f".//{tag_of(element)}[@class={literal(classes)}]"))
    is_known_by_child = steps[0].cost >= UTILITY and len(element) and text_of(element[0])  # an icon may come and go
    if is_known_by_child and (child := min(steps_to(element[0]))).cost <= PLAIN:
        paths.append(Path(child.cost + TAG_ONLY, f".//{tag_of(element)}[{child.xpath}]"))
    below = numbered(element)
    for level, ancestor in enumerate(element.iterancestors(), start=1):
        if ancestor is record:
            break
        if level <= _ANCHOR_LEVELS and (anchor := min(steps_to(ancestor))).cost < POSITIONAL:
            cost = anchor.cost + _EXTRA_STEP * level
            paths.append(Path(cost + below.count("["), f".//{anchor.xpath}/{below}"))
        below = f"{numbered(ancestor)}/{below}"
    return [*paths, Path(min(POSITIONAL, TAG_ONLY + below.count("/") + below.count("[")), f"./{below}")]


def numbered(element: Element) -> str:
    tag = tag_of(element)
    position = 1 + sum(1 for _ in element.itersiblings(tag, preceding=True))
    is_alone = position == 1 and next(element.itersiblings(tag), None) is None
    return tag if is_alone else f"{tag}[{position}]"
