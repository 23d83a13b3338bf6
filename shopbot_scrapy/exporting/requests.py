"""A way's requests as Python expressions.

The way is asked for sample requests, and the expressions are read off them. So an exported spider sends what ShopBot
sends, whatever the kind of way.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from scrapy.http import Request

from shopbot_scrapy.ways.parameters import with_parameters
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.way import Question

# Each has characters that every kind of escaping changes in its own way.
_QUESTION = Question('qqxx é/"zz')
_CURSOR = 'ccxx{} é/"zz'
_SAMPLE_MARK = re.compile("qqxx|ccxx")
_NUMBER = re.compile(r"(?<!%)(?<!%\d)(\d+)")


@dataclass(frozen=True)
class RequestCode:
    """Each part is Python source, in terms of `self.q`, `page` and `response`."""

    method: str
    url: str
    headers: str | None
    body: str | None


def first_request(way: RequestWay) -> RequestCode:
    """Raises ValueError if the words are written in it in an unknown way."""
    request = way.request(_QUESTION)
    return _code(request, request, {"self.q": _QUESTION.text}, _encoding(way))


def later_request(way: RequestWay) -> RequestCode | None:
    """None unless the way has a rule for further pages that takes no more than numbers and JSON cursors."""
    paging = way.paging
    if not paging or paging.tokens or any(at.xpath or at.header or at.after for at in paging.cursors.values()):
        return None
    cursors = {name: _CURSOR.format(name) for name in paging.cursors}
    values = {"self.q": _QUESTION.text} | {f"cursors[{name!r}]": sample for name, sample in cursors.items()}

    def sample(page: int) -> Request:
        if not paging.request:
            return way.request(_QUESTION, page)
        request = paging.request.filled(way.slot_values(_QUESTION, None) | cursors, page)
        return with_parameters(request, way.parameters, _QUESTION.words)

    return _code(sample(2), sample(3), values, _encoding(way))


def _encoding(way: RequestWay) -> str:
    return str(getattr(way, "encoding", "utf-8"))


def _code(request: Request, following: Request, values: Mapping[str, str], encoding: str) -> RequestCode:
    """A number that differs in the following request counts pages."""
    spellings = {text: code for name, value in values.items() for text, code in _spellings(name, value, encoding)}
    bodies = [one.body.decode(encoding) for one in (request, following)]
    if b"boundary=" in (request.headers.get("Content-Type") or b""):  # it is random, and counts nothing
        bodies[1] = bodies[0]
    headers = ", ".join(
        f"{name!r}: {_expression(value, value, spellings)}" for name, value in request.headers.to_unicode_dict().items()
    )
    return RequestCode(
        method=request.method,
        url=_expression(request.url, following.url, spellings),
        headers=f"{{{headers}}}" if headers else None,
        body=_expression(bodies[0], bodies[1], spellings) if request.body else None,
    )


def _spellings(name: str, value: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Each way in which a request may have the value, with the code that writes it so."""
    in_json, to_json = json.dumps(value)[1:-1], f"json.dumps({name})[1:-1]"
    legacy = "" if encoding == "utf-8" else f", encoding={encoding!r}, errors='xmlcharrefreplace'"
    quoted = quote(value, safe="", encoding=encoding, errors="xmlcharrefreplace")
    to_quoted = f"quote({name}, safe=''{legacy})"
    yield value.encode(encoding, "xmlcharrefreplace").decode(encoding), name
    yield in_json, to_json
    yield json.dumps(in_json)[1:-1], f"json.dumps({to_json})[1:-1]"
    yield quote(in_json, safe=""), f"quote({to_json}, safe='')"
    yield quoted, to_quoted
    for space in "+-_":
        yield quoted.replace("%20", space), f"{to_quoted}.replace('%20', {space!r})"


def _expression(text: str, following: str, spellings: Mapping[str, str]) -> str:
    values = re.compile(f"({'|'.join(map(re.escape, spellings))})")
    parts: list[str] = []
    for piece, next_piece in zip(values.split(text), values.split(following), strict=True):
        parts += [spellings[piece]] if piece in spellings else _with_counters(piece, next_piece)
    return " + ".join(parts) or "''"


def _with_counters(second: str, third: str) -> Iterator[str]:
    if _SAMPLE_MARK.search(second):
        raise ValueError("its request has the words in a form that cannot be written out")
    literal = ""
    for piece, next_piece in zip(_NUMBER.split(second), _NUMBER.split(third), strict=True):
        if piece == next_piece:
            literal += piece
            continue
        step = int(next_piece) - int(piece)
        start = int(piece) - 2 * step
        times, plus = f" * {step}" * (step != 1), f" {'-' if start < 0 else '+'} {abs(start)}" * bool(start)
        yield from (repr(literal), f"str(page{times}{plus})")
        literal = ""
    if literal:
        yield repr(literal)
