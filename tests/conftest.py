from contextlib import ExitStack

import pytest

from tests.support import Bot, serving


@pytest.fixture
def bot(tmp_path):
    return Bot(tmp_path)


@pytest.fixture
def serve():
    """Call it with a shop to have that served until the test ends."""
    with ExitStack() as servers:
        yield lambda shop: servers.enter_context(serving(shop))
