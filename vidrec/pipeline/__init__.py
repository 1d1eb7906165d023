"""One source's pictures to judged visits, in one thread, with no clock and no I/O."""
