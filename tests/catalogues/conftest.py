from contextlib import ExitStack

import pytest

from tests.plumbing import describe
from tests.support import Bot, serving


@pytest.fixture
def bot(tmp_path):
    return Bot(tmp_path)


@pytest.fixture
def known(bot):
    with ExitStack() as stack:

        def serve(shop, **changes):
            vars(shop).update(changes)
            describe(bot, stack.enter_context(serving(shop)))
            return shop

        yield serve
