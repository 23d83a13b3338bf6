"""The words that name a form's field for a person."""

from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

_CONTROLS = ("input", "select", "textarea", "button")
_NAMING_ATTRIBUTES = ("aria-label", "placeholder", "title")
_LEVELS_TO_CLIMB = 4
_LONGEST_CAPTION = 80

_LABELS = etree.XPath("ancestor::label | //label[@for = $id]")
_BY_ID = etree.XPath("id($ids)")
_SHOWN_TEXT = etree.XPath(
    "descendant-or-self::*[not(self::option or self::textarea or self::script or self::style)]/text()"
)


def label_of(field: HtmlElement) -> str:
    """Everything that the markup says the field is called, or else the text just before it; "" if there is none."""
    labels = _LABELS(field, id=field.get("id") or " ") + _BY_ID(field, ids=field.get("aria-labelledby", ""))
    names = [*map(_text, labels), *(field.get(attribute, "") for attribute in _NAMING_ATTRIBUTES)]
    stated = " ".join(dict.fromkeys(filter(None, map(_tidy, names))))
    return stated or next(filter(_has_letters, map(_tidy, _texts_before(field))), "")[-_LONGEST_CAPTION:]


def _texts_before(field: HtmlElement) -> Iterator[str]:
    """Nearest first, and no further back than the previous control or the start of the form."""
    node = field
    for _ in range(_LEVELS_TO_CLIMB):
        for sibling in node.itersiblings(preceding=True):
            yield sibling.tail or ""
            if any(control.get("type") != "hidden" for control in sibling.iter(*_CONTROLS)):
                return
            if isinstance(sibling.tag, str):
                yield _text(sibling)
        if (parent := node.getparent()) is None:
            return
        yield parent.text or ""
        if parent.tag == "form":
            return
        node = parent


def _text(element: HtmlElement) -> str:
    return " ".join(_SHOWN_TEXT(element))


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip(" :：*")


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
