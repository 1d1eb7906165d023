"""Finding the photos and recordings in what a user points at."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from vidrec.errors import SourceError
from vidrec.names import name_key
from vidrec.video.photos import is_photo

_SUFFIXES = """
    .264 .265 .3g2 .3gp .asf .av1 .avi .dav .dv .f4v .flv .h264 .h265 .hevc .ifv .m1v .m2t .m2ts
    .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .ps .ts .vob .webm .wmv
    .y4m
"""
VIDEO_SUFFIXES = frozenset(_SUFFIXES.split())
# How MP4, Matroska, AVI, ASF, Dahua, Hikvision, program and raw streams begin, and where.
VIDEO_MARKS = (
    (4, (b"ftypisom", b"ftypmp4", b"ftypqt", b"ftypavc1")),
    (8, (b"AVI ",)),
    (0, (b"\x1aE\xdf\xa3", b"0&\xb2u", b"DHAV", b"DAHUA", b"IMKH", b"\0\0\1\xba")),
    (0, (b"\0\0\0\1\x67", b"\0\0\0\1\x40\1")),
)
SYSTEM_FOLDERS = frozenset({"$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir"})


@dataclass(slots=True)
class Listing:
    files: list[Path] = field(default_factory=list)
    passed_over: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)


def is_video(path: Path) -> bool:
    """By name or, since recorders invent their own endings, by the first bytes."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            head = file.read(16)
    except OSError:
        return True  # so that it is reported, not passed over
    return any(head.startswith(marks, offset) for offset, marks in VIDEO_MARKS)


def is_media(path: Path) -> bool:
    return is_photo(path) or is_video(path)


def list_files(paths: Iterable[Path], wanted: Callable[[Path], bool]) -> Listing:
    """A file that is named is always taken. Folders are searched to any depth."""
    listing = Listing()
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (the method raises where it may not look)
            listing.files.append(path)
            continue
        for file in _walk(path, listing):
            if not file.name.startswith(".") and file.is_file() and wanted(file):
                listing.files.append(file)
            else:
                listing.passed_over += 1
    listing.files = list(dict.fromkeys(listing.files))
    return listing


def _walk(top: Path, listing: Listing) -> Iterator[Path]:
    def report(error: OSError) -> None:
        listing.problems.append((Path(error.filename), f"{error.strerror}; check the folder"))

    visited: set[Path] = set()
    for folder, folders, files in os.walk(top, onerror=report, followlinks=True):
        if (real := Path(folder).resolve()) in visited:  # links can form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_users, folders))
        yield from (Path(folder, name) for name in sorted(files))


def _is_users(name: str) -> bool:
    return not name.startswith(".") and name not in SYSTEM_FOLDERS and name != "__MACOSX"


def people_in(folder: Path) -> dict[str, list[Path]]:
    """From a folder for each person, or files called NAME.jpg, or both."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if _is_users(entry.name))
    except OSError as error:
        raise SourceError(f"{folder}: {error.strerror}; give a folder of people") from None
    people: dict[str, list[Path]] = {}
    spellings: dict[str, str] = {}
    for entry in entries:
        if entry.is_dir() or (entry.is_file() and is_media(entry)):
            name = entry.name if entry.is_dir() else entry.stem
            people.setdefault(spellings.setdefault(name_key(name), name), []).append(entry)
    if not people:
        raise SourceError(f"{folder}: no people in it; add NAME.jpg, or a folder for each person")
    return people
