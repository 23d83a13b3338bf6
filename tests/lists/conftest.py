import shutil

import pytest

from tests.lists.rivals import Rival
from tests.support import Bot, serving


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    teacher = Bot(tmp_path_factory.mktemp("rivals"))
    with serving(Rival()) as ann, serving(Rival()) as bob:
        teacher.learn(ann, bob)
        for shop, name in ((ann, "ann"), (bob, "bob")):
            (teacher.learned / f"{shop.name}.json").rename(teacher.learned / f"{name}.json")
        yield teacher.learned, ann, bob


@pytest.fixture
def rivals(learned, bot):
    folder, *shops = learned
    shutil.copytree(folder, bot.learned)
    for shop in shops:
        shop.reset()
    return shops
