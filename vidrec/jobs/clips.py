"""Cutting a sighting out of its recording."""

from pathlib import Path

from vidrec.errors import SourceError, VidrecError
from vidrec.jobs.workspace import Workspace
from vidrec.store.files import fingerprint
from vidrec.video.recording import Recording
from vidrec.video.writing import cut, suffix_for

MARGIN_S = 2.0


def clip(workspace: Workspace, sighting_id: int, target: Path | None, margin_s: float) -> Path:
    sighting = workspace.history.get(sighting_id)
    scanned, path = workspace.files.fingerprint_behind(sighting_id), Path(sighting.source)
    if scanned is None:
        raise VidrecError(f"sighting {sighting_id} was seen live, and vidrec records no video")
    if not path.is_file() or fingerprint(path) != scanned:
        raise SourceError(f"{path} has moved or changed; scan it where it is now, which is quick")
    try:
        with Recording(path) as recording:
            target = target or Path(f"sighting-{sighting_id}{suffix_for(recording)}")
            cut(recording, max(sighting.start - margin_s, 0), sighting.end + margin_s, target)
    except SourceError as error:
        raise SourceError(f"{path}: {error}") from None
    return target
