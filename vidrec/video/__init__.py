"""Files, devices and streams to upright pictures with true times; photos to pictures."""
