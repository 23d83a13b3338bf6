"""A request's named values, wherever it keeps them: in the address, in a form's body or in JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlsplit

from scrapy.http import Request

from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.vocabulary import markup_pattern

_PAIR = re.compile(r'(?<![^?&"\n])([\w.\[\]-]+)=([^&"\n]*)')
_MEMBER = re.compile(r'"([\w.-]+)\\?"\s*:\s*\\?"((?:[^"\\]|\\/)*)')
_SCALAR = r'(?:"(?:[^"\\]|\\.)*"|[\w.-]+)'


def parameters_in(text: str) -> Iterator[tuple[str, str]]:
    """The names and text values in a request's address and body.

    >>> list(parameters_in('/find?key=k7&v=%7B%22sort%22%3A%22new%22%7D'))[::2]
    [('key', 'k7'), ('sort', 'new')]
    """
    for name, value in _PAIR.findall(text.replace("%5B", "[").replace("%5D", "]")):
        yield name, unquote(value)
    yield from _MEMBER.findall(unquote(text))


def with_parameters(request: Request, parameters: Mapping[str, str | int], words: str) -> Request:
    """Each replaces its namesake, or else goes beside the words. For a name with slashes, see `values_in`."""
    if not parameters:
        return request
    # Not parsed and rebuilt, which would spoil words in a legacy charset.
    address, _, query = request.url.partition("?")
    pairs, body = [pair for pair in query.split("&") if pair], request.body.decode("latin-1")
    is_form = b"urlencoded" in (request.headers.get("Content-Type") or b"")
    for name, value in parameters.items():
        name, is_in_json, path = name.partition("/")
        if not name:
            body = _with_member(body.encode("latin-1"), path, str(value)) or body
            continue
        if is_in_json:
            held = dict(parse_qsl("&".join([*pairs, body]))).get(name, "")
            value = _with_member(held, path, str(value)) or held
        pair = f"{quote(name)}={quote(str(value), safe='')}"
        namesake = re.compile(rf'(?<![^&"]){re.escape(quote(name))}=[^&"]*')
        is_in_address = any(map(namesake.match, pairs))
        if not is_in_address and (changed := _in_json(body, name, value, words)):
            body = changed
            continue
        if not is_in_address and (in_query := _in_json_parameter(pairs, name, value, words)) is not None:
            pairs = in_query
            continue
        pairs = [*(other for other in pairs if not namesake.match(other)), pair]
        if namesake.search(body):
            body = namesake.sub(pair, body)
        elif is_form and not body.startswith(("{", "[")):
            body += f"&{pair}"
    return request.replace(url=f"{address}?{'&'.join(pairs)}" if pairs else address, body=body.encode("latin-1"))


def values_in(request: Request) -> dict[str, str]:
    """Its parameters. A member of JSON is named by its path, after the parameter that holds it if any, and is JSON.

    >>> values_in(Request('https://shop.example/?v={"n":2}', method="POST", body='[{"by":["price"]}]'))
    {'v/n': '2', '/0': '{"by": ["price"]}', '/0/by': '["price"]', '/0/by/0': '"price"'}
    """
    body, values = request.body.decode(errors="replace"), dict[str, str]()
    for name, text in parse_qsl(urlsplit(request.url).query) + ([("", body)] if _parsed(body) else parse_qsl(body)):
        values.update(_members(name, data) if (data := _parsed(text)) else [(name, text)])
    return values


def _parsed(text: str | bytes) -> Any:
    """None unless it is a JSON object or list."""
    with suppress(ValueError, RecursionError):
        return data if isinstance(data := json.loads(text), dict | list) else None
    return None


def _members(path: str, data: Any) -> Iterator[tuple[str, str]]:
    for key, item in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield f"{path}/{key}", json.dumps(item)
        yield from _members(f"{path}/{key}", item)


def _with_member(text: str | bytes, path: str, value: str) -> str:
    """Empty if the text is no JSON with such a place."""
    holder = data = _parsed(text)
    *steps, last = (int(step) if step.isdecimal() else step for step in path.split("/"))
    with suppress(LookupError, TypeError, ValueError):
        for step in steps:
            holder = holder[step]
        holder[last] = json.loads(value)
        return json.dumps(data, separators=(",", ":"))
    return ""


def _in_json(text: str, name: str, value: str | int, words: str) -> str | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    member = f"{json.dumps(name)}:{json.dumps(value)}"
    if old := re.search(rf"{re.escape(json.dumps(name))}\s*:\s*{_SCALAR}", text):
        return text[: old.start()] + member + text[old.end() :]
    if beside := re.search(rf'"\w+"\s*:\s*{re.escape(json.dumps(words))}', text):
        return f"{text[: beside.start()]}{member},{text[beside.start() :]}"
    return None


def _in_json_parameter(pairs: list[str], name: str, value: str | int, words: str) -> list[str] | None:
    """As GraphQL's variables are, in a GET request."""
    for place, (holder, _, text) in enumerate(pair.partition("=") for pair in pairs):
        if changed := _in_json(unquote_plus(text), name, value, words):
            return [*pairs[:place], f"{holder}={quote(changed, safe='')}", *pairs[place + 1 :]]
    return None


def without_context(url: str, has_body: bool = False) -> str:
    """A search's address without the parameters that only say whose goods and which prices are meant.

    By itself such a parameter is a switch, and stays for the check on links to see.

    >>> without_context("https://shop.example/find?q=mug&currency=EUR&account_id=7")
    'https://shop.example/find?q=mug'
    >>> without_context("https://shop.example/?currency=EUR")
    'https://shop.example/?currency=EUR'
    """
    context = markup_pattern("requests.context")
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if not context.fullmatch(plain_words(pair.partition("=")[0]))]
    return parts._replace(query="&".join(kept)).geturl() if kept or has_body else url
