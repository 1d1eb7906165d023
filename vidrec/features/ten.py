"""Kong et al.'s ten features of a grey face (their section IV)."""

import cv2
import numpy as np

from vidrec.records import Floats, Image

FOURIER_CUTOFF = 8  # cycles across the face
# Their edge thresholds are set by hand for each data set. Ours are the share of pixels that count
# as edges, which suits any light. The lower shares leave only the major edges.
SOBEL_SHARES = (0.35, 0.35, 0.15)
CANNY_SHARES = (0.45, 0.45, 0.2)
CANNY_SIGMAS = (0.5, 0.5, 1.0)


def ten_features(grey: Image) -> Floats:
    """(10, height, width), in the paper's order."""
    plain, equalised = grey.astype(np.float32), cv2.equalizeHist(grey).astype(np.float32)
    return np.stack(
        [
            plain,
            equalised,
            _low_frequencies(plain),
            _low_frequencies(equalised),
            _sobel(plain, SOBEL_SHARES[0]),
            _sobel(equalised, SOBEL_SHARES[1]),
            _canny(plain, CANNY_SHARES[0], CANNY_SIGMAS[0]),
            _canny(equalised, CANNY_SHARES[1], CANNY_SIGMAS[1]),
            _canny(plain, CANNY_SHARES[2], CANNY_SIGMAS[2]),
            _sobel(plain, SOBEL_SHARES[2]),
        ]
    )


def standardised(maps: Floats) -> Floats:
    """(..., height, width) to vectors with mean 0 and length 1, so that features can be mixed."""
    vectors = maps.reshape(*maps.shape[:-2], -1)
    vectors = vectors - vectors.mean(axis=-1, keepdims=True)
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)


def _low_frequencies(image: Floats) -> Floats:
    rows, columns = image.shape
    radius = np.hypot(np.fft.fftfreq(rows, 1 / rows)[:, None], np.arange(columns // 2 + 1))
    return np.fft.irfft2(np.fft.rfft2(image) * (radius <= FOURIER_CUTOFF), image.shape)


def _gradient(image: Floats, share: float) -> tuple[Floats, Floats, float]:
    """The slopes across and down, and the steepness that `share` of the pixels exceed."""
    across, down = (
        np.asarray(cv2.Sobel(image, cv2.CV_32F, *order), np.float32) for order in ((1, 0), (0, 1))
    )
    rank = int((1 - share) * image.size)
    return across, down, float(np.partition(np.hypot(across, down), rank, axis=None)[rank])


def _sobel(image: Floats, share: float) -> Floats:
    across, down, threshold = _gradient(image, share)
    return _smoothed(np.hypot(across, down) > threshold)


def _canny(image: Floats, share: float, sigma: float) -> Floats:
    blurred = np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)
    across, down, threshold = _gradient(blurred, share)
    gain = 16  # Canny takes whole numbers, and a dark face has slopes of less than 1
    slopes = ((gain * slope).astype(np.int16) for slope in (across, down))
    edges = cv2.Canny(
        next(slopes), next(slopes), 0.4 * gain * threshold, gain * threshold, L2gradient=True
    )
    return _smoothed(edges > 0)


def _smoothed(edges: np.ndarray) -> Floats:
    return np.asarray(cv2.blur(edges.astype(np.float32), (3, 3)), np.float32)
