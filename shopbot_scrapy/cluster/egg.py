"""Packs the running ShopBot, from a checkout or an installation, with the files that one job needs."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from shopbot_scrapy import __version__

# In a checkout the last two stand beside the first.
_PACKAGES = ("shopbot_scrapy", "shopbot_scrapy.spiders", "shopbot_scrapy.pipelines")
_SETTINGS_MODULE = "shopbot_egg_settings"


def build_egg(learned_files: Mapping[str, bytes]) -> bytes:
    """The files, named by relative paths, become the job's SHOPBOT_LEARNED_DIR."""
    egg = BytesIO(_code())
    with ZipFile(egg, "a", ZIP_DEFLATED) as archive:
        for name, content in learned_files.items():
            archive.writestr(f"learned/{name}", content)
    return egg.getvalue()


@cache
def _code() -> bytes:
    egg = BytesIO()
    with ZipFile(egg, "w", ZIP_DEFLATED) as archive:
        archive.writestr("EGG-INFO/PKG-INFO", f"Metadata-Version: 1.0\nName: shopbot\nVersion: {__version__}\n")
        archive.writestr("EGG-INFO/entry_points.txt", f"[scrapy]\nsettings = {_SETTINGS_MODULE}\n")
        archive.writestr(f"{_SETTINGS_MODULE}.py", Path(__file__).with_name("egg_settings.py").read_bytes())
        for name, path in dict(_package_files()).items():
            archive.writestr(name, path.read_bytes())
    return egg.getvalue()


def _package_files() -> Iterator[tuple[str, Path]]:
    for package in _PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for path in folder.rglob("[!.]*"):
            if path.is_file() and path.parent.name != "__pycache__":
                yield "/".join([*package.split("."), *path.relative_to(folder).parts]), path
