"""aiortc peers as sources and sinks of pictures."""
