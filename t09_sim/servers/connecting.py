"""From an address to a link."""

import time

from t09_sim.common.console import say
from t09_sim.servers.link import Link, NotListeningError

_RETRY_TIME = 0.5  # s


def open_link(address: str, patience: float = 0.0) -> Link:
    """Waits for up to `patience` seconds for a server that is loading. Raises NoServerError."""
    deadline, has_said = time.monotonic() + patience, False
    while True:
        try:
            return _connect(address)
        except NotListeningError:
            if time.monotonic() >= deadline:
                raise
        if not has_said:
            say(f"Waiting up to {patience:g} s for a policy server at {address} (--server-wait)")
            has_said = True
        time.sleep(_RETRY_TIME)


def _connect(address: str) -> Link:
    if address.startswith("groot:"):
        from t09_sim.servers.groot import GrootLink

        return GrootLink(address)
    from t09_sim.servers.openpi import OpenpiLink

    return OpenpiLink(address)
