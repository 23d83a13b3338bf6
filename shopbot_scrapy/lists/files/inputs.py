"""Opens a file that a person hands over."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shopbot_scrapy.errors import WrongCallError


@contextmanager
def content_of(path: Path, max_megabytes: int) -> Iterator[bytes]:
    """Whatever the block finds wrong with the content is said of this file."""
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(max_megabytes * 2**20 + 1)
    except OSError as error:
        raise WrongCallError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > max_megabytes * 2**20:
        raise WrongCallError(f"{path} is larger than {max_megabytes} MB")
    try:
        yield content
    except WrongCallError as error:
        raise WrongCallError(f"{path}: {error}") from None
