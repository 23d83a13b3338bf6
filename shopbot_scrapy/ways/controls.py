"""What a browser would send for a form, by the HTML standard's rules for building its entry list."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, text_of, tree_of

_NEVER_SENT = frozenset({"submit", "image", "button", "reset", "file"})
_BUTTON_REACH = 4


@dataclass(frozen=True, slots=True)
class Submission:
    action: str
    method: Literal["GET", "POST"]
    multipart: bool
    encoding: str
    entries: tuple[tuple[str, str], ...]


def submission(response: TextResponse, form: Element, box: Element) -> Submission | None:
    """What pressing Enter in `box` sends, with nothing typed. None if the form's action is a script."""
    controls = controls_of(response, form)
    button = _search_button(controls, box)

    def stated(attribute: str) -> str:
        override = None if button is None else button.get(f"form{attribute}")
        return (override or form.get(attribute, "")).strip()

    target = stated("action").partition("#")[0]
    action = absolute_url(base_url_of(response), target) if target else response.url
    if action is None:
        return None
    posts = stated("method").lower() == "post"
    encoding = _encoding(form, response)
    entries = [entry for control in controls for entry in _entries(control, control is button, encoding)]
    return Submission(
        action=action if posts else action.partition("?")[0],
        method="POST" if posts else "GET",
        multipart=posts and stated("enctype").lower() == "multipart/form-data",
        encoding=encoding,
        entries=tuple(entries),
    )


def controls_of(response: TextResponse, form: Element) -> list[Element]:
    """The form's controls in document order, including those elsewhere that name it with `form=`."""
    return [
        control
        for control in tree_of(response).iter("input", "select", "textarea", "button")
        if (control.get("form") == form.get("id") if control.get("form") else form in control.iterancestors("form"))
    ]


def kind_of(control: Element) -> str:
    default = {"input": "text", "button": "submit"}.get(control.tag)
    return control.get("type", default).strip().lower() if default else control.tag


def options_of(select: Element) -> dict[str, str]:
    """From each option's value to its text."""
    return {option.get("value", text_of(option)): text_of(option) for option in select.iter("option")}


def _search_button(controls: list[Element], box: Element) -> Element | None:
    """The button nearest the box: where one form wraps the whole page, its first button may well sign in."""
    buttons = [control for control in controls if kind_of(control) in ("submit", "image")]
    for _, ancestor in zip(range(_BUTTON_REACH), box.iterancestors(), strict=False):
        if near := [button for button in buttons if ancestor in button.iterancestors()]:
            return near[0]
    return buttons[0] if len(buttons) == 1 else None


def _encoding(form: Element, response: TextResponse) -> str:
    for label in form.get("accept-charset", "").replace(",", " ").split():
        with suppress(LookupError):
            return codecs.lookup(label).name
    return "utf-8" if response.encoding.startswith(("utf", "ascii")) else response.encoding


def _entries(control: Element, is_pressed: bool, encoding: str) -> Iterator[tuple[str, str]]:
    name, kind = control.get("name", ""), kind_of(control)
    if any("disabled" in node.attrib for node in (control, *control.iterancestors("fieldset"))):
        return
    if is_pressed and kind == "image":
        yield from ((f"{name}.{axis}".lstrip("."), "0") for axis in "xy")
    elif name and (is_pressed or kind not in _NEVER_SENT):
        yield from ((name, encoding if name == "_charset_" else value) for value in _values(control, kind))


def _values(control: Element, kind: str) -> list[str]:
    if kind in ("checkbox", "radio"):
        return [control.get("value", "on")] if "checked" in control.attrib else []
    if kind == "textarea":
        return [control.text or ""]
    if kind != "select":
        return [control.get("value", "")]
    options = list(control.iter("option"))
    chosen = [option for option in options if "selected" in option.attrib]
    if "multiple" not in control.attrib:
        chosen = chosen[-1:] or [option for option in options if "disabled" not in option.attrib][:1]
    return [option.get("value", text_of(option)) for option in chosen if "disabled" not in option.attrib]
