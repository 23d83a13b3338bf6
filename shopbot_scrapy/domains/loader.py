"""Finds and reads domain descriptions."""

from pathlib import Path

import msgspec

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import WrongCallError


def load_domain(name: str = "general", folder: Path | None = None) -> Domain:
    """The domain of that name, from `folder` (a person's own) or else from those that ship with ShopBot."""
    for place in filter(None, (folder, Path(__file__).parent)):
        if (path := place / f"{name}.toml").is_file():
            return msgspec.toml.decode(path.read_bytes(), type=Domain)
    raise WrongCallError(f"there is no domain named {name!r}")
