from tests.web.support import server, shared_server  # noqa: F401 (fixtures)
