import logging

import pytest

from samples.render import Walk, render
from tests.fetch_models import models_folder
from tests.helpers import EILEEN, PEOPLE, need
from tests.servers import free_port
from vidrec import Vidrec
from vidrec.networks import files

MODELS = models_folder()


@pytest.fixture(scope="session", autouse=True)
def _own_world():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")  # a hub that is down
        patch.setenv("VIDREC_MODELS", str(MODELS))
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.delenv("VIDREC_TOKEN", raising=False)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDREC_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _no_logged_errors(caplog):
    yield
    records = caplog.get_records("call")
    assert not [
        r.getMessage() for r in records if r.levelno >= logging.ERROR and r.name == "vidrec"
    ]


@pytest.fixture(scope="session")
def models():
    need("a network (`python -m tests.fetch_models`)", not files.missing(MODELS))
    return MODELS


@pytest.fixture
def empty(models):
    with Vidrec() as app:
        yield app


@pytest.fixture
def app(empty):
    """With Eileen Collins enrolled. Grace Hopper is the stranger."""
    assert not empty.enroll(EILEEN, PEOPLE)[0].refused
    return empty


@pytest.fixture(scope="session")
def both(tmp_path_factory):
    """Four seconds in which both walk by at once."""
    walks = [Walk("collins", 0.5, 3.5, 0.2, 0.3), Walk("hopper", 0.7, 3.5, 0.8, 0.7)]
    return render(tmp_path_factory.mktemp("media") / "both.mp4", walks, 4)


@pytest.fixture(scope="session")
def comings(tmp_path_factory):
    """48 seconds in which the two take turns, eight visits in all."""
    walks = [Walk(("collins", "hopper")[i % 2], 1 + 6 * i, 4.5 + 6 * i) for i in range(8)]
    return render(tmp_path_factory.mktemp("media") / "ch2_20260314093000.mp4", walks, 48)
