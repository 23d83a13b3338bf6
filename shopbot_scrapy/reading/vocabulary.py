"""Word lists kept as data, and the plain spelling that they are matched against."""

import re
import tomllib
from functools import cache
from pathlib import Path

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


@cache
def load_vocabulary(path: Path) -> dict[str, re.Pattern[str]]:
    """One pattern for each list of regular expressions in a TOML file."""
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: re.compile("|".join(patterns)) for name, patterns in lists.items()}


def plain_words(*texts: str | None) -> str:
    """Prose and identifiers alike as lower-case words: `ctl00$txtSearch_box` is `ctl00 txt search box`."""
    return _WORD_BREAK.sub(" ", " ".join(filter(None, texts))).strip().lower()
