"""What a scene can suffer: night, and four things that defeat a motion gate."""

import cv2
import numpy as np

RAIN_STREAKS = 900
LIGHTS_S = 3.0


def before_visitors(kind: str | None, backdrop: np.ndarray, time_s: float) -> np.ndarray:
    """A new frame of the backdrop, moved by wind or by the camera."""
    height, width = backdrop.shape[:2]
    if kind == "pan":
        turned = np.float32([(1.3, 0, -0.15 * width * (1 + np.sin(time_s / 2))), (0, 1.3, -40)])
        return cv2.warpAffine(backdrop, turned, (width, height))
    frame = backdrop.copy()
    if kind == "leaves":
        for x, y, phase, shade in np.random.default_rng(0).random((700, 4)):
            sway = 30 * np.sin(3 * time_s + 6 * phase)
            centre = (int(x * width + sway), int(y**2 * 0.7 * height + sway / 3))
            green = (20, int(60 + 120 * shade), int(70 * shade))
            cv2.ellipse(frame, centre, (26, 11), 360 * phase + sway, 0, 360, green, -1)
    return frame


def after_visitors(kind: str | None, frame: np.ndarray, time_s: float) -> np.ndarray:
    """The frame with what lies over the visitors too."""
    rng = np.random.default_rng(round(1000 * time_s))
    if kind == "rain":
        streaks = np.zeros_like(frame)
        for x, y in (rng.random((RAIN_STREAKS, 2)) * frame.shape[1::-1]).astype(int).tolist():
            cv2.line(streaks, (x, y), (x + 8, y + 50), (45, 45, 45), 2)
        return cv2.add(frame, streaks)
    if kind == "lights":
        return cv2.convertScaleAbs(frame, alpha=0.55 if time_s // LIGHTS_S % 2 else 1)
    if kind == "night":
        grey = 0.45 * cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(np.float32) + 12
        grey += 3 * rng.standard_normal(grey.shape, np.float32)
        return cv2.cvtColor(grey.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return frame
