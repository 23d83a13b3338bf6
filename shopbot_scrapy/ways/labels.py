"""The words that name a form's field for a person."""

from collections.abc import Iterator
from typing import cast

from lxml import etree

from shopbot_scrapy.reading.pages.page import Element, elements_at, squeeze, text_of

_CONTROLS = ("input", "select", "textarea", "button")
_NAMING_ATTRIBUTES = ("aria-label", "placeholder", "title")
_LEVELS_TO_CLIMB = 4
_LONGEST_CAPTION = 80

_LABELS_FOR = etree.XPath("descendant::label[@for = $id]")
_WRAPPING_OR_CITED = etree.XPath("ancestor::label | id(@aria-labelledby)")


def label_of(field: Element) -> str:
    """Everything that the markup says the field is called, or else the text just before it; "" if there is none."""
    labels = [*_labels_for(field), *elements_at(_WRAPPING_OR_CITED, field)]
    names = [*map(text_of, labels), *(field.get(attribute, "") for attribute in _NAMING_ATTRIBUTES)]
    stated = " ".join(dict.fromkeys(filter(None, map(_tidy, names))))
    return stated or next(filter(_has_letters, map(_tidy, _texts_before(field))), "")[-_LONGEST_CAPTION:]


def _labels_for(field: Element) -> list[Element]:
    if not (identifier := field.get("id")):
        return []
    scope = next(field.iterancestors("form"), field.getroottree().getroot())
    return cast(list[Element], _LABELS_FOR(scope, id=identifier))


def _texts_before(field: Element) -> Iterator[str]:
    """Nearest first, and no further back than the previous control or link, or the start of the form."""
    node = field
    for _ in range(_LEVELS_TO_CLIMB):
        for sibling in node.itersiblings(preceding=True):
            yield sibling.tail or ""
            if any(control.get("type") != "hidden" for control in sibling.iter(*_CONTROLS)):
                return
            if any(link.get("href") for link in sibling.iter("a")):
                return
            if isinstance(sibling.tag, str):
                yield text_of(sibling)
        if (parent := node.getparent()) is None:
            return
        yield parent.text or ""
        if parent.tag == "form":
            return
        node = parent


def _tidy(text: str) -> str:
    return squeeze(text).strip(" :：*")


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
