"""Photos to upright images, and images to and from JPEG."""

import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from vidrec.errors import SourceError
from vidrec.records import Image
from vidrec.video.picture import resize

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".pgm", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")
MAX_PIXELS = 120_000_000  # above a 108-megapixel phone
LONGEST_SIDE_PX = 3200  # more adds nothing to a face that is worth enrolling


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def read_photo(file: Path | BinaryIO) -> Image:
    """Read by content, not by name, and turn the photo the way its metadata says."""
    import PIL.Image
    import PIL.ImageOps
    import pillow_heif

    warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)  # the limit is ours
    pillow_heif.register_heif_opener()
    too_large = SourceError(f"larger than {MAX_PIXELS // 10**6} megapixels; shrink it")
    try:
        with PIL.Image.open(file, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            if min(opened.size) < 2:
                raise SourceError("only one pixel across; use a photo of a face")
            opened.draft("RGB", (LONGEST_SIDE_PX // 2, LONGEST_SIDE_PX // 2))
            photo = PIL.ImageOps.exif_transpose(opened)
            if photo.mode.startswith("I"):  # converting would clip 16 bits to white
                photo = PIL.Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
            photo = photo.convert("RGB")
            photo.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
            return np.ascontiguousarray(np.asarray(photo)[..., ::-1])
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except PIL.UnidentifiedImageError:
        raise SourceError("not a photo; use JPEG, PNG, HEIC or another common format") from None
    except (OSError, ValueError, EOFError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or f"damaged ({error})"
        raise SourceError(f"{cause}; check the file") from None


def to_jpeg(image: Image, quality: int = 92) -> bytes:
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def portrait(crop: bytes, side_px: int = 96) -> bytes:
    """A small square JPEG of the middle of a face's crop."""
    image = from_jpeg(crop)
    side = max(min(image.shape[:2]) * 3 // 4, 1)
    top, left = ((length - side) // 2 for length in image.shape[:2])
    return to_jpeg(resize(image[top : top + side, left : left + side], side_px, side_px), 80)


def from_jpeg(jpeg: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)
