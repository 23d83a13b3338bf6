"""Decides what goes into which field of a search form (section 3.3.2 of the ShopBot paper)."""

import re
from collections.abc import Iterator

from scrapy.http import TextResponse

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.reading.pages.page import Element, plain_words, tree_of
from shopbot_scrapy.ways.controls import controls_of, kind_of, options_of, submission
from shopbot_scrapy.ways.detection import SearchBox
from shopbot_scrapy.ways.form import FormSearch
from shopbot_scrapy.ways.labels import label_of
from shopbot_scrapy.ways.tokens import is_token, without_tokens

MAX_MAPPINGS = 3
_TEXT_KINDS = ("text", "search", "")


def form_searches(response: TextResponse, box: SearchBox, domain: Domain) -> Iterator[FormSearch]:
    """The box's form with each field that might take the words, likeliest first. A scripted box gives none."""
    if box.index is None or box.query_field is None:
        return
    form = list(tree_of(response).iter("form"))[box.index]
    if (sent := submission(response, form, box.field)) is None:
        return
    has_tokens = any(is_token(*entry) for entry in sent.entries) or without_tokens(sent.action) != sent.action
    controls = [control for control in controls_of(response, form) if control.get("name")]
    by_attribute = _attribute_controls(controls, domain)
    others = [control for control in controls if kind_of(control) in _TEXT_KINDS and control is not box.field]
    # A field that is labelled for one attribute takes any words only as a last resort.
    boxes = sorted([box.field, *others], key=lambda control: control in by_attribute.values())
    for control in boxes[:MAX_MAPPINGS]:
        yield FormSearch(
            action=without_tokens(sent.action),
            method=sent.method,
            multipart=sent.multipart,
            encoding=sent.encoding,
            query_field=control.get("name", ""),
            attribute_fields={attribute: field.get("name", "") for attribute, field in by_attribute.items()},
            choices={
                field.get("name", ""): {text.lower(): value for value, text in options_of(field).items()}
                for field in by_attribute.values()
                if field.tag == "select"
            },
            fixed=tuple(entry for entry in sent.entries if entry[0] != control.get("name") and not is_token(*entry)),
            session_page=without_tokens(response.url) if has_tokens else None,
        )


def _attribute_controls(controls: list[Element], domain: Domain) -> dict[str, Element]:
    """Each attribute's field. One whose label names several attributes is a general box, and belongs to none."""
    found: dict[str, Element] = {}
    for control in controls:
        if kind_of(control) in (*_TEXT_KINDS, "select"):
            label = f"{label_of(control)} {plain_words(control.get('name'))}"
            named = [
                name
                for name, attribute in domain.attributes.items()
                if not attribute.flag and any(re.search(word, label, re.IGNORECASE) for word in attribute.labels)
            ]
            if len(named) == 1:
                found.setdefault(named[0], control)
    return found
