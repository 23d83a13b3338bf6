"""Search addresses that a site declares: schema.org's SearchAction and OpenSearch descriptions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree
from scrapy import Selector
from scrapy.http import TextResponse

from shopbot_scrapy.reading.markup.nodes import json_ld, values_of
from shopbot_scrapy.reading.pages.page import absolute_url, base_url_of, strings_at, tree_of
from shopbot_scrapy.ways.template import SLOT, UrlTemplate

_MICRODATA_TARGETS = etree.XPath("//*[contains(@itemtype, 'SearchAction')]//*[@itemprop='target']/@content")
_OPENSEARCH_LINKS = etree.XPath("//link[@rel='search'][contains(@type, 'opensearch')]/@href")
_PLACEHOLDER = re.compile(r"\{[\w:-]+\??\}|%7B[\w-]+%7D")
_OPTIONAL_PARAMETER = re.compile(r"(?<=[?&])[^=&?]+=\{(?!searchTerms)[\w:]+\?\}&?")


def search_actions(response: TextResponse) -> Iterator[UrlTemplate]:
    targets = [target for node in json_ld(tree_of(response)) for target in _targets(node)]
    targets += strings_at(_MICRODATA_TARGETS, tree_of(response))
    for target in dict.fromkeys(targets):
        yield from _template(response, _PLACEHOLDER.sub(SLOT, target))


def opensearch_link(response: TextResponse) -> str | None:
    href = next(iter(strings_at(_OPENSEARCH_LINKS, tree_of(response))), "")
    return absolute_url(base_url_of(response), href)


def opensearch_templates(description: TextResponse) -> Iterator[UrlTemplate]:
    document = Selector(text=description.text, type="xml")
    document.remove_namespaces()
    if document.xpath("normalize-space(//SyndicationRight)").get("").lower() in ("closed", "private"):
        return
    encoding = document.xpath("normalize-space(//InputEncoding)").get("").lower() or "utf-8"
    for url in document.xpath("//Url[@type='text/html'][not(@rel) or @rel='results']/@template").getall():
        required = _OPTIONAL_PARAMETER.sub("", url).rstrip("&")
        filled = _PLACEHOLDER.sub(lambda name: _opensearch_value(name[0].strip("{}?"), encoding), required)
        yield from _template(description, filled, encoding)


def _opensearch_value(parameter: str, encoding: str) -> str:
    known = {"searchTerms": SLOT, "startPage": "1", "startIndex": "1", "count": "50", "language": "*"}
    return encoding if parameter.endswith("Encoding") else known.get(parameter, "")


def _targets(node: dict[str, Any]) -> Iterator[str]:
    for action in (node, *values_of(node, "potentialAction")):
        if isinstance(action, dict) and "SearchAction" in str(action.get("@type")):
            for target in values_of(action, "target"):
                url = target.get("urlTemplate") if isinstance(target, dict) else target
                if isinstance(url, str):
                    yield url


def _template(response: TextResponse, reference: str, encoding: str = "utf-8") -> Iterator[UrlTemplate]:
    if url := absolute_url(response.url, reference):
        with suppress(ValueError):  # no slot, or an unknown encoding
            yield UrlTemplate(url=url, encoding=encoding)
