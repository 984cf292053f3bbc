import pytest

from servers import running_server


@pytest.fixture(scope="session")
def server():
    with running_server("--workers", "2") as client:
        yield client
