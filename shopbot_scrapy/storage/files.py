"""Where state is kept, and writing a file so that it is never half there."""

import os
import shutil
from io import BytesIO
from pathlib import Path
from typing import IO
from uuid import uuid4

from platformdirs import user_data_path

from shopbot_scrapy import CHECKOUT
from shopbot_scrapy.errors import StorageError


def learned_dir(configured: str | Path | None = None) -> Path:
    """The folder named by SHOPBOT_LEARNED_DIR, else learned/ in a checkout, else the user's data folder."""
    if configured := configured or os.environ.get("SHOPBOT_LEARNED_DIR"):
        return Path(configured).expanduser().absolute()
    return CHECKOUT / "learned" if CHECKOUT else user_data_path("shopbot", appauthor=False)


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None


def write_atomically(path: Path, content: bytes | IO[bytes]) -> None:
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                _copy(content, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None


def write_output(path: Path, content: bytes | IO[bytes], append: bool = False) -> None:
    """For a path that a person named. A plain file is replaced atomically; a link, pipe or device is written to."""
    try:
        is_replaceable = not path.is_symlink() and (path.is_file() or not path.exists())
        if is_replaceable and not append:
            write_atomically(path, content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if append else "wb") as file:
            _copy(content, file)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None


def is_writable(path: Path) -> bool:
    """Whether a file could be written there, making any missing folders, without touching what is there now."""
    path = path.absolute()
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))  # noqa: PTH110 (never raises)
    return nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)


def _copy(content: bytes | IO[bytes], file: IO[bytes]) -> None:
    shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, file)
