"""The settings module at the top of an egg. It unpacks the egg, since ShopBot reads its data files by path."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

_egg = Path(__file__).parent
if _egg.is_file():
    _unpacked = TemporaryDirectory(prefix="shopbot-")  # removed when the job's process exits
    with ZipFile(_egg) as _archive:
        _archive.extractall(_unpacked.name)
    sys.path.insert(0, _unpacked.name)  # ahead of any ShopBot that is installed on the node
    os.environ["SHOPBOT_LEARNED_DIR"] = str(Path(_unpacked.name, "learned"))

from shopbot_scrapy.settings import *  # noqa: E402, F403
