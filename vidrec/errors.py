"""The errors that vidrec raises on purpose. Each message gives the cause and the remedy."""


class VidrecError(Exception):
    """Something could not be read or done."""


class UsageError(VidrecError):
    """An argument or a setting is wrong."""


class SourceError(VidrecError):
    """A file, photo, camera or stream cannot be read."""


class ModelError(VidrecError):
    """A network is missing, damaged or cannot run here."""


class StoreError(VidrecError):
    """The data folder cannot be read or written."""
