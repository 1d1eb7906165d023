"""Running an ONNX file on a chosen device."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import onnxruntime
import platformdirs

from vidrec.errors import ModelError, UsageError
from vidrec.networks.files import ModelFile
from vidrec.records import Floats

PREPARATION = 2  # raise it when graphs.py changes, to renew the cached graphs
PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
    "directml": "DmlExecutionProvider",
}


def provider_for(device: str) -> str:
    present = [name for name, p in PROVIDERS.items() if p in onnxruntime.get_available_providers()]
    if device.lower() not in present:
        raise UsageError(f"device {device!r} is not on this machine; present: {', '.join(present)}")
    return PROVIDERS[device.lower()]


class Network:
    """A graph that is loaded when it is first needed. Threads may share it."""

    def __init__(self, graph: Callable[[], Path | bytes], device: str = "cpu") -> None:
        self._graph, self._provider = graph, provider_for(device)
        self._lock = threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None
        self._input = ""

    def __call__(self, batch: Floats) -> list[Floats]:
        with self._lock:
            if self._session is None:
                self._session = self._load()
                self._input = self._session.get_inputs()[0].name
        return self._session.run(None, {self._input: batch})

    def _load(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # cores go to pieces and cameras, which scales better
        options.enable_mem_pattern = False  # it would keep a plan for every size it has seen
        options.log_severity_level = 4
        graph, settings = self._graph(), {}
        if self._provider == PROVIDERS["cuda"]:
            onnxruntime.preload_dlls()  # finds NVIDIA's libraries where pip has put them
            settings = {"cudnn_conv_algo_search": "HEURISTIC"}  # each region has a size of its own
        try:
            session = onnxruntime.InferenceSession(
                graph, options, providers=[(self._provider, settings)]
            )
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"onnxruntime cannot load a network: {error}") from None
        if self._provider not in session.get_providers():
            raise ModelError(f"{self._provider} did not start; check its driver and libraries")
        return session


def published(file: ModelFile, folder: Path, device: str, any_size: bool = False) -> Network:
    """Check one of our two files now, and prepare it once for each user."""
    file.read(folder)

    def graph() -> Path | bytes:
        cached = platformdirs.user_cache_path("vidrec") / f"{file.sha256}-{PREPARATION}.onnx"
        if cached.is_file():
            return cached
        from vidrec.networks.graphs import prepare

        prepared = prepare(file.read(folder), any_size)
        with suppress(OSError):  # with no cache the next start is slower, and that is all
            cached.parent.mkdir(parents=True, exist_ok=True)
            scratch = cached.with_suffix(f".{os.getpid()}")
            scratch.write_bytes(prepared)
            scratch.replace(cached)
        return prepared

    return Network(graph, device)
