"""Names and paths, which may hold anything and must stay text."""

import unicodedata

from vidrec.errors import UsageError

MAX_NAME_LENGTH = 100
# Control characters, lone surrogates, and the marks that reorder the text around them.
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def is_unsafe(character: str) -> bool:
    return unicodedata.category(character) in _UNSAFE_CATEGORIES or character in _REORDERING


def tidy_name(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UsageError(f"a name has 1 to {MAX_NAME_LENGTH} characters, not {len(name)}")
    if any(map(is_unsafe, name)):
        raise UsageError(f"the name {name!a} has a control character; leave it out")
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return unicodedata.normalize("NFKC", " ".join(folded.split()))


def storable(text: str) -> str:
    """A path may hold bytes that are no character, and SQLite takes only characters."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """With nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join("\ufffd" if is_unsafe(character) else character for character in text)
