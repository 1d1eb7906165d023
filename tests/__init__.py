"""vidrec's tests. They make their own media from samples/, and keep their traffic on loopback."""
