"""Tells session tokens, which are fetched fresh and never stored, from a request's lasting parts."""

import re
from urllib.parse import unquote_plus, urlsplit

_TOKEN_NAME = re.compile(
    r"csrf|xsrf|token|nonce|form_?key|form_?id|build_id|viewstate|eventvalidation|sess(ion)?_?id|^(zen|osc|ce)?s?id$(?<!^id)",
    re.IGNORECASE,
)
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=:-]{24,}")


def is_token(name: str, value: str) -> bool:
    return bool(value) and bool(
        _TOKEN_NAME.search(name) or _RANDOM_VALUE.fullmatch(value) or _RANDOM_VALUE.fullmatch(name)
    )


def without_tokens(url: str) -> str:
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if not is_token(*map(unquote_plus, pair.partition("=")[::2]))]
    path = re.sub(r";j?sessionid=[^/]*", "", parts.path, flags=re.IGNORECASE)
    return parts._replace(path=path, query="&".join(kept)).geturl()
