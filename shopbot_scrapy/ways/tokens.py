"""Tells session tokens, which are fetched fresh and never stored, from a request's lasting parts."""

import re
from urllib.parse import unquote_plus, urlsplit

from shopbot_scrapy.vocabulary import markup_pattern

_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=:-]{24,}")


def is_token(name: str, value: str) -> bool:
    return bool(value) and bool(
        markup_pattern("forms.token").search(name.lower())
        or _RANDOM_VALUE.fullmatch(value)
        or _RANDOM_VALUE.fullmatch(name)
    )


def without_tokens(url: str) -> str:
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if not is_token(*map(unquote_plus, pair.partition("=")[::2]))]
    path = re.sub(r";j?sessionid=[^/]*", "", parts.path, flags=re.IGNORECASE)
    return parts._replace(path=path, query="&".join(kept)).geturl()
