"""The errors that vidrec raises on purpose. Each message gives the cause and the remedy."""


class VidrecError(Exception):
    """Something could not be read or done."""


class UsageError(VidrecError, ValueError):
    """An argument or a setting is wrong."""


class NotFoundError(VidrecError):
    """There is no such person, sighting, photo or camera."""


class SourceError(VidrecError):
    """A file, photo, camera or stream cannot be read."""


class LoginError(SourceError):
    """A camera refuses the user name or the password."""

    def __init__(self) -> None:
        super().__init__("login refused; check the user name and password")


class ModelError(VidrecError):
    """A network is missing, damaged or cannot run here."""


class StoreError(VidrecError):
    """The data folder cannot be read or written."""


class DamagedStoreError(StoreError):
    """The store is not a sound SQLite file."""
