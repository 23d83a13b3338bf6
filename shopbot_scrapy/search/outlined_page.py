"""A shop's result page with the parts that were read outlined, as a file that is safe to open.

The page is written anew from its text and a list of harmless tags. None of its attributes is kept, so it has no
script, style, link or picture, and loads nothing.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import singledispatch
from html import escape

from lxml import etree
from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.json_data import is_json, json_of
from shopbot_scrapy.reading.pages.page import INLINE_TAGS, UNSHOWN_TAGS, Element, is_hidden, tree_of
from shopbot_scrapy.reading.pages.selectors import select
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS, Wrapper
from shopbot_scrapy.search.search_trace import SearchTrace, verdict_on
from shopbot_scrapy.text import money
from shopbot_scrapy.ways.way import Reader

_KEPT_TAGS = frozenset("h1 h2 h3 h4 h5 h6 ul ol li table thead tbody tr td th b strong i em s del small sup".split())  # noqa: SIM905
_LEFT_OUT = {*UNSHOWN_TAGS, "head", "svg", "select", "iframe"}
_HEAD = """<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.7 sans-serif; margin: 2em }
pre { white-space: pre-wrap }
span { margin-right: .2em }
[data-part] { outline: 2px solid var(--colour); margin: 8px 4px; padding: 3px; --colour: #15803d }
[data-part^=record] { --colour: #1d4ed8 }
[data-part^=rival] { --colour: #b45309; outline-style: dashed }
[data-part]:not(tr)::before { content: attr(data-part); font: 11px monospace; color: #fff; background: var(--colour);
  padding: 1px 4px; margin-right: 4px }
</style>"""

Labels = Mapping[Element, list[str]]


def outlined_page(trace: SearchTrace, read: Reader, page: TextResponse) -> str:
    title = escape(f"{trace.report.shop}: {trace.query}")
    body = _outlined(read, trace, page)
    fields = _table(list(trace.fields.items()))
    offers = _table([(offer.title, money(offer.price, offer.currency), verdict_on(offer)) for offer in trace.offers])
    return (
        f"{_HEAD}<title>{title}</title><h1>{title}</h1><p>{escape(page.url)}</p>"
        f"<h2>Fields</h2>{fields}<h2>Offers</h2>{offers}<h2>The first page</h2>"
        f"<p>Records are blue, their fields green, and other lists that were weighed dashed.</p><hr>{body}\n"
    )


def _table(rows: list[tuple[str, ...]]) -> str:
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    return f"<table cellpadding=4>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


@singledispatch
def _outlined(read: Reader, trace: SearchTrace, page: TextResponse) -> str:
    return f"<pre>{escape(page.text)}</pre>"


@_outlined.register
def _json_page(read: JsonWrapper, trace: SearchTrace, page: TextResponse) -> str:
    def shown(value: object) -> str:
        return escape(json.dumps(value, indent=2, ensure_ascii=False, default=str))

    if not (read.embedded or is_json(page)):
        return f"<pre>{escape(page.text)}</pre>"
    if records := read.records_in(page):
        return "".join(f'<pre data-part="record {n}">\n\n{shown(one)}</pre>' for n, one in enumerate(records, 1))
    return f"<pre>{escape(page.text) if read.embedded else shown(json_of(page))}</pre>"


@_outlined.register
def _html_page(wrapper: Wrapper, trace: SearchTrace, page: TextResponse) -> str:
    root = tree_of(page)
    labels = defaultdict[Element, list[str]](list)
    rules = {name: getattr(wrapper, name) for name in SELECTOR_FIELDS} | wrapper.attributes
    for number, record in enumerate(_elements(wrapper.records, root), 1):
        labels[record].append(f"record {number}")
        for name, selectors in rules.items():
            if (source := next((found for one in selectors for found in _elements(one, record)), None)) is not None:
                labels[source].append(name)
    for place, rival in enumerate(trace.lists, 1):
        for element in () if rival.is_read else _elements(rival.selector, root):
            labels[element].append(f"rival list {place}")
    return "".join(_rewritten(root, labels))


def _elements(selector: str, context: Element) -> list[Element]:
    """For a selector that ends in an attribute or a text, the elements that hold it."""
    path, at, attribute = selector.rpartition("/@")
    holder = path if at and attribute.replace("-", "").isalnum() else selector.removesuffix("/text()")
    return [match for match in select(holder, context) if not isinstance(match, str)]


def _rewritten(root: Element, labels: Labels) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        tag = element.tag if element.tag in _KEPT_TAGS else "span" if element.tag in INLINE_TAGS else "div"
        if event != "start":
            yield f"</{tag}>" * (event == "end") + escape(element.tail or "")
            continue
        yield f'<{tag} data-part="{escape(", ".join(labels[element]))}">' if element in labels else f"<{tag}>"
        if element.tag in _LEFT_OUT or (is_hidden(element) and element not in labels):
            walk.skip_subtree()
        else:
            yield "[picture]" if element.tag == "img" else escape(element.text or "")
