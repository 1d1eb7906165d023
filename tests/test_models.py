import hashlib
import shutil
import time

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.helpers import EILEEN, HALLWAY, PEOPLE, cli, lines
from tests.servers import HttpServer, reply
from vidrec.networks import files, graphs


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDREC_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub cache"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    return tmp_path / "models"


def hub(content_of):
    def respond(request):
        body = content_of(request.path.rsplit("/", 1)[1])
        reply(request, body=body, ETag=hashlib.sha256(body).hexdigest(), X_Repo_Commit="0" * 40)

    return HttpServer(respond)


def test_the_files_come_from_the_hub(models, folder, monkeypatch):
    with hub(lambda name: (models / name).read_bytes()) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        assert cli("models").stdout.count("SHA-256 checked") == 2
    assert {path.name for path in folder.iterdir()} == {file.name for file in files.MODEL_FILES}


def test_a_wrong_download_is_not_kept(folder, monkeypatch):
    with hub(lambda name: b"something else") as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        assert "wrong SHA-256" in cli("models", status=1).stderr
    assert not list(folder.iterdir())


def test_a_hub_that_never_answers_leaves_classic(folder, monkeypatch):
    with HttpServer(lambda request: time.sleep(200)) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        done = cli("scan", HALLWAY, "--people", PEOPLE, "--json")
    assert done.stderr.count("Using the classic engine") == 1
    assert [one["name"] for one in lines(done)] == [EILEEN, None]


def test_a_gallery_moves_up_by_itself_and_never_back(models, folder):
    assert "classic" in cli("enroll", "--people", PEOPLE).stderr
    assert "Using the classic" not in cli("scan", HALLWAY).stderr
    shutil.copytree(models, folder, dirs_exist_ok=True)
    assert [one["name"] for one in lines(cli("scan", HALLWAY, "--json"))] == [EILEEN, None]
    assert "neural" in cli("doctor").stdout
    (folder / files.EMBEDDER.name).write_bytes(b"damaged")
    assert "wrong SHA-256" in cli("scan", HALLWAY, status=1).stderr
    shutil.rmtree(folder)
    assert "cannot fetch" in cli("scan", HALLWAY, status=1).stderr
    cli("forget", EILEEN, "--yes")


def test_the_faster_graph_computes_what_the_published_one_does(models):
    published = onnx.load(models / files.EMBEDDER.name)
    del published.graph.input[1:]
    face = {"data": np.random.default_rng(0).uniform(0, 255, (1, 3, 112, 112)).astype("f")}
    theirs, ours = (
        onnxruntime.InferenceSession(graph).run(None, face)[0]
        for graph in (
            published.SerializeToString(),
            graphs.prepare(files.EMBEDDER.read(models), False),
        )
    )
    assert np.allclose(theirs, ours, atol=1e-3)
