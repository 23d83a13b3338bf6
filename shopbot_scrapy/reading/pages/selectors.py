"""The selectors in a wrapper: ordinary XPath or CSS, compiled once."""

import re
from functools import lru_cache
from typing import cast

from lxml import etree

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.page import Element, squeeze, text_of

Match = Element | str

_XPATH_START = re.compile(r"\s*(?:[/(@]|\.(?:[./\[\s]|$)|[\w-]+(?:\(|/|\[@|::(?!text(?!\()|attr\()))")
_SLOW_STEP = re.compile(
    r"""//(?=\w+\[(?:@[\w-]+(?:='[^']*')?|contains\((?:@[\w-]+|concat\([^\[\]]*\)), '[^']*'\))\](?!\s*\[))"""
)
_BLANK = etree.Element("blank")
_LABEL = re.compile(r"^[^\d:：]{2,25}(?:: |：)")
_SEPARATORS = " -–—|·•,:"


@lru_cache(maxsize=2**15)
def compiled(selector: str) -> etree.XPath:
    """The selector, ready to run. It is XPath if it starts as only XPath can (`/`, `./`, `@`, `(`), or else CSS."""
    try:
        source = selector if _XPATH_START.match(selector) else _css_to_xpath(selector)
        # Where no position is tested these two axes mean the same, and libxml2 runs the second far faster.
        xpath = etree.XPath(_SLOW_STEP.sub("/descendant::", source), smart_strings=False, regexp=False)
        result = xpath(_BLANK)
    except (etree.XPathError, ValueError) as error:
        raise ValueError(f"{selector!r} is not a valid XPath or CSS selector ({error})") from None
    if "namespace::" in selector or not isinstance(result, list | str):
        raise ValueError(f"the selector {selector!r} does not give elements or text")
    return xpath


def _css_to_xpath(selector: str) -> str:
    from cssselect import SelectorError
    from parsel import css2xpath

    try:
        return css2xpath(selector)
    except SelectorError as error:
        raise ValueError(error) from None


def select(selector: str, context: Element) -> list[Match]:
    """The elements, texts or attribute values that the selector finds from `context`."""
    try:
        found = compiled(selector)(context)
    except etree.XPathEvalError as error:  # an unknown function in a predicate shows only once the predicate runs
        raise UnreadablePageError(f"the selector {selector!r} cannot be applied ({error})") from None
    if not isinstance(found, list):
        return [str(found)]
    return cast("list[Match]", found)


def text_of_match(match: Match) -> str:
    return squeeze(match) if isinstance(match, str) else text_of(match)


def first_text(selectors: tuple[str, ...], context: Element) -> str | None:
    """The first text that any of the selectors finds, trying them in order."""
    for selector in selectors:
        for match in select(selector, context):
            if text := text_of_match(match):
                return text
    return None


def bare_value(text: str) -> str | None:
    """A value without its label ("Brand: Acme") or the punctuation that set it apart from its neighbours."""
    return _LABEL.sub("", text).strip(_SEPARATORS) or None


def literal(text: str) -> str:
    """The text as an XPath string."""
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')"
