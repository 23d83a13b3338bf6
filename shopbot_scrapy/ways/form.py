"""Asking through an HTML form."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy.http import FormRequest, Request, TextResponse

from shopbot_scrapy.reading.pages.page import tree_of
from shopbot_scrapy.ways.controls import Submission, controls_of, submission
from shopbot_scrapy.ways.request_way import Endpoint, RequestWay, check_encoding
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.tokens import is_token, without_tokens
from shopbot_scrapy.ways.way import Question, WebAddress, was_redirected


class FormSearch(RequestWay, frozen=True, kw_only=True, tag="form"):
    action: WebAddress
    method: Literal["GET", "POST"] = "GET"
    multipart: bool = False
    encoding: str = "utf-8"
    query_field: str
    attribute_fields: dict[str, str] = {}
    """From a domain's attribute to the field that takes it."""
    choices: dict[str, dict[str, str]] = {}
    """For an attribute's field that is a list: from each choice's text, in lower case, to its value."""
    fixed: tuple[tuple[str, str], ...] = ()
    """The form's other fields and their values. Tokens are not among them."""
    tokens: tuple[str, ...] = ()
    """Hidden fields that were seen to change, though they look like no token."""

    def __post_init__(self) -> None:
        check_encoding(self.encoding)

    def build_request(self, question: Question, page: int, session: TextResponse | None) -> Request:
        typed = self._typed(question)
        action, entries = self.action, [entry for entry in self.fixed if entry[0] not in typed]
        if session and (live := self._live_form(session)):
            action = live.action
            entries += [entry for entry in live.entries if is_token(*entry) or entry[0] in self.tokens]
        entries += typed.items()
        # Like a browser, send characters that the page's charset lacks as character references.
        encoded = [(self._bytes(name), self._bytes(value)) for name, value in entries]
        request = (
            _multipart(action, encoded, self.encoding)
            if self.multipart
            else FormRequest(action, method=self.method, formdata=encoded, encoding=self.encoding)  # type: ignore[arg-type]
        )
        if session:
            request.headers["Referer"] = session.url
        return request

    def goods_key(self) -> object:
        return self.endpoint, self.fixed

    def found_on(self, page: str) -> Self:
        return replace(self, key_page=without_tokens(page)) if self.fixed or self.method == "POST" else self

    def updated(self, key_page: TextResponse) -> Self:
        """A hidden field that is new, or has a new value, is from now on fetched before each search."""
        hidden = set(key_page.xpath("//input[translate(@type, 'HIDEN', 'hiden') = 'hidden']/@name").getall())
        live = self._live_form(key_page)
        changed = [entry for entry in (live.entries if live else ()) if entry[0] in hidden and entry not in self.fixed]
        if not changed:
            return self
        names = tuple(name for name, value in changed if not is_token(name, value))
        fixed = tuple(entry for entry in self.fixed if entry[0] not in dict(changed))
        return replace(self, fixed=fixed, tokens=names, session_page=self.key_page, key_page=None)

    def at(self, url: str) -> Self:
        return replace(self, action=url)

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.method, self.action, self.query_field, tuple(self.attribute_fields))

    def cheaper_variants(self, samples: Sequence[tuple[str, TextResponse]], home: str) -> Iterator[RequestWay]:
        words, answer = samples[0]
        # With one sample there is nothing to check the address against: it could be one product's.
        if not self.attribute_fields and was_redirected(answer) and len(samples) > 1:
            yield from filter(None, [UrlTemplate.from_example(answer.url, words, self.encoding)])
        yield from super().cheaper_variants(samples, home)

    def describe(self) -> str:
        fields = ", ".join(
            [f"words in {self.query_field!r}", *(f"{a} in {f!r}" for a, f in self.attribute_fields.items())]
        )
        return f"the form {self.method} {self.action} ({fields})"

    def _typed(self, question: Question) -> dict[str, str]:
        typed, homeless = {}, []
        for attribute, value in question.attributes.items():
            name = self.attribute_fields.get(attribute)
            entered = self.choices[name].get(value.lower()) if name in self.choices else value
            if name and name != self.query_field and entered is not None:
                typed[name] = entered
            else:
                homeless.append(value)
        return {self.query_field: question.text or " ".join(homeless), **typed}

    def _live_form(self, session: TextResponse) -> Submission | None:
        """This form as the page shows it now, with its tokens."""
        for form in tree_of(session).iter("form"):
            for control in controls_of(session, form):
                live = submission(session, form, control) if control.get("name") == self.query_field else None
                if live and urlsplit(without_tokens(live.action)).path == urlsplit(self.action).path:
                    return live
        return None

    def _bytes(self, text: str) -> bytes:
        return text.encode(self.encoding, "xmlcharrefreplace")


def _multipart(action: str, entries: list[tuple[bytes, bytes]], encoding: str) -> Request:
    from urllib3 import encode_multipart_formdata

    body, content_type = encode_multipart_formdata([(name.decode(encoding), value) for name, value in entries])
    return FormRequest(action, method="POST", body=body, headers={"Content-Type": content_type})
