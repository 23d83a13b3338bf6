import pytest

from tests.web.support import running_server


@pytest.fixture
def server(bot):
    with running_server(bot) as server:
        yield server
