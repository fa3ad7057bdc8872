import pytest

from perturb.transfer import web
from tests.transfer.mirror import running_mirror


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(web, "PAUSES", (0, 0, 0))


@pytest.fixture
def mirror():
    with running_mirror() as server:
        yield server
