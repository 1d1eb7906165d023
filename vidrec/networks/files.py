"""The two published networks: where they are kept, fetching them, and checking them."""

import hashlib
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from vidrec.errors import ModelError

HUB_PATIENCE_S = 4.0  # a camera network often has no way out; do not keep its user waiting
DOWNLOAD_PATIENCE_S = 300.0


@dataclass(frozen=True, slots=True)
class ModelFile:
    repository: str
    name: str
    sha256: str

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/main/{self.name}"

    def read(self, folder: Path) -> bytes:
        path = folder / self.name
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}; `vidrec models` fetches it") from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise ModelError(f"{path}: wrong SHA-256; delete it and run `vidrec models`")
        return content


DETECTOR = ModelFile(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
EMBEDDER = ModelFile(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODEL_FILES = (DETECTOR, EMBEDDER)
CUSTOM_EMBEDDER_FILE = "embedder.toml"


def needed(folder: Path) -> tuple[ModelFile, ...]:
    return (DETECTOR,) if (folder / CUSTOM_EMBEDDER_FILE).exists() else MODEL_FILES


def missing(folder: Path) -> list[ModelFile]:
    return [file for file in needed(folder) if not (folder / file.name).is_file()]


def fetch(file: ModelFile, folder: Path) -> None:
    """Download a file from the hub. It appears in the folder whole and checked, or not at all."""
    reached = threading.Event()
    failures: list[Exception] = []

    def download() -> None:
        import huggingface_hub as hub

        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(file.repository, file.name), token=False)
            reached.set()
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as scratch:
                hub.hf_hub_download(file.repository, file.name, local_dir=scratch, token=False)
                file.read(Path(scratch))
                (Path(scratch) / file.name).replace(folder / file.name)
        except Exception as error:  # the hub's client raises those of several libraries
            failures.append(error)
            reached.set()

    # In a thread, because the client's own timeouts cover neither name look-ups nor retries.
    thread = threading.Thread(target=download, daemon=True)
    deadline = time.monotonic() + DOWNLOAD_PATIENCE_S
    thread.start()
    if reached.wait(HUB_PATIENCE_S):
        thread.join(deadline - time.monotonic())
    if failures or not (folder / file.name).is_file():
        raise ModelError(
            f"cannot fetch {file.name} ({_cause(failures)}); save {file.url} in {folder}"
        )


def _cause(failures: list[Exception]) -> str:
    if not failures:
        return "the hub does not answer"
    if isinstance(failures[0], ModelError):
        return "the download has the wrong SHA-256"
    return getattr(failures[0], "strerror", None) or "the hub is out of reach, or refuses"
