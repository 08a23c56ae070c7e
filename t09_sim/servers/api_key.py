"""The key that a policy server may ask for. It comes from the environment, and is never shown."""

import os

from t09_sim.common.errors import InputError

KEY_VARIABLE = "T09_API_KEY"


def read_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} holds a line break, or a character that is not ASCII")
    return key


def without_key(text: object) -> str:
    """For a server's own words, which may repeat the key."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    return str(text).replace(key, f"[{KEY_VARIABLE}]") if key else str(text)


def refusal(address: str) -> InputError:
    cure = f"does not take the key in {KEY_VARIABLE}"
    if not read_key():
        cure = f"asks for a key; put it in {KEY_VARIABLE}"
    return InputError(f"the policy server at {address} {cure}")
