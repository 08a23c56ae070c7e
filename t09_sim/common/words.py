"""States that travel as text, in messages and files."""

from enum import StrEnum


class Word(StrEnum):
    """It is the plain text to whoever compares, prints or stores it."""

    __repr__ = str.__repr__


def split_names(text: str) -> list[str]:
    """A list as users type one, with commas or spaces."""
    return text.replace(",", " ").split()
