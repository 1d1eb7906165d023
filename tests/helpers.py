"""Running vidrec as a user does, and waiting for things."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import contextmanager

import pytest

from samples.render import SAMPLES

HALLWAY = SAMPLES / "hallway.mp4"
PEOPLE = SAMPLES / "people"
COLLINS, HOPPER = (SAMPLES / "portraits" / f"{name}.jpg" for name in ("collins", "hopper"))
EILEEN = "Eileen Collins"
VIDREC = (sys.executable, "-m", "vidrec")


def need(what, present):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
    return present


def program(name):
    return need(name, shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"))


def cli(*arguments, status=0, **options):
    command = [*VIDREC, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def who(sightings):
    return [one.name or one.verdict for one in sightings]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def running(watch):
    """A watch in the background. Gives the list that its sightings go to."""
    seen = []
    thread = threading.Thread(target=lambda: deque(map(seen.append, watch), maxlen=0))
    thread.start()
    try:
        yield seen
    finally:
        watch.stop()
        thread.join()


class Background:
    """A vidrec process that is stopped by Ctrl-C."""

    def __init__(self, *arguments):
        command, pipe = [*VIDREC, *map(str, arguments)], subprocess.PIPE
        self.process = subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True)
        self.output, self.messages = [], []
        streams = ((self.process.stdout, self.output), (self.process.stderr, self.messages))
        self._readers = [threading.Thread(target=self._read, args=pair) for pair in streams]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _read(stream, into):
        with stream:
            deque(map(into.append, stream), maxlen=0)

    @property
    def sightings(self):
        return [json.loads(line) for line in list(self.output)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        for reader in self._readers:
            reader.join()
        assert "Traceback" not in "".join(self.messages), "".join(self.messages)
